"""The calls that people make of other environments, on the real libraries."""

import pickle

import gymnasium as gym
import minari
import numpy as np
import pygame
import pytest
import torch
from gymnasium.utils.play import play
from helpers import ID, SHORT
from omegaconf import OmegaConf
from stable_baselines3.common.atari_wrappers import AtariWrapper

from asteroids_rl import Agent, Dataset, Input, Rules, evaluate


def test_omegaconf_gives_the_options():
    config = OmegaConf.create(
        {"reward": {"points": "${weight}"}, "rules": {"rocks": [{"x": 1, "y": 2}]}, "weight": 3}
    )
    env = gym.make(ID, reward=config.reward, rules=config.rules)
    env.reset(seed=0)
    assert env.options["reward"]["points"] == 3
    assert env.game.rules == Rules(rocks=[{"x": 1, "y": 2}])
    assert pickle.loads(pickle.dumps(env)).spec.to_json() == env.spec.to_json()
    assert gym.make(ID, **OmegaConf.create({"reward": {"points": 1}})).options["reward"]["points"]


class Batches(torch.utils.data.IterableDataset):
    def __init__(self, data):
        self.data = data

    def __iter__(self):
        return (self.data.sample(16) for _ in range(2))


def test_data_loaders_workers_sample_differently_and_repeatably():
    data = Dataset(Agent("spin").record(1, max_ticks=1000), seed=0)
    loader = torch.utils.data.DataLoader(Batches(data), batch_size=None, num_workers=2)

    def epochs():
        torch.manual_seed(0)
        return [tuple(batch.steps.tolist()) for _ in range(2) for batch in loader]

    assert len(set(epochs())) == 8 and epochs() == epochs()
    shuffled = torch.utils.data.DataLoader(data, batch_size=64, shuffle=True, num_workers=2)
    assert sorted(torch.cat([batch.steps for batch in shuffled]).tolist()) == list(range(len(data)))


def test_step_into_writes_into_a_tensor():
    ours, theirs = gym.make_vec(ID, 4), gym.make_vec(ID, 4)
    ours.reset(seed=0)
    theirs.reset(seed=0)
    rollout, actions = torch.zeros(2, 4, 160).share_memory_(), torch.ones(4, dtype=torch.int64)
    with pytest.raises(ValueError, match="contiguous"):
        ours.step_into(actions, torch.zeros(160, 4).T)
    with pytest.raises(TypeError, match="memory of this Tensor"):
        ours.step_into(actions, torch.zeros(4, 160, requires_grad=True))
    ours.step_into(actions, rollout[1])
    assert rollout[1].equal(torch.from_numpy(theirs.step(actions)[0]))
    assert not rollout[0].any()


@pytest.mark.parametrize(("action_set", "noop"), [("ale", 0), ("buttons", np.zeros(5, np.int8))])
def test_gymnasiums_play_flies_the_ship(action_set, noop, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    keys = [pygame.K_w, pygame.K_SPACE, pygame.K_a, pygame.K_ESCAPE]

    def press_the_next_key(*_):
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=keys.pop(0)))

    env = gym.make(ID, render_mode="rgb_array", action_set=action_set, frameskip=1)
    play(env, callback=press_the_next_key, noop=noop, seed=0)
    thrust, fire, left = Input.THRUST, Input.FIRE, Input.LEFT
    assert env.replay().inputs.tolist() == [0, thrust, thrust | fire, thrust | fire | left]


@pytest.mark.parametrize("wrapper", [gym.wrappers.AtariPreprocessing, AtariWrapper])
def test_atari_wrappers_point_to_pixels(wrapper):
    with pytest.raises(AttributeError, match='obs_type="pixels"'):
        wrapper(gym.make(ID, obs_type="rgb")).reset(seed=0)


def test_minaris_collector_records_infos_with_and_without_its_own_seeds(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env = minari.DataCollector(gym.make(ID, rules=SHORT, info="full"), record_infos=True)
    for keywords in [{"seed": 2**64 - 1}, {}, {"options": {"minari_autoseed": False}}]:
        env.reset(**keywords)
        while not env.step(9)[2]:
            pass
    with pytest.warns(UserWarning):
        dataset = env.create_dataset("collected-v0")
    assert dataset.total_episodes == 3 and dataset[0].infos["seed"][0] == 2**64 - 1
    for episode in dataset:
        assert (episode.infos["points"][1:] == episode.rewards).all()
        assert sum(counts[-1] for counts in episode.infos["deaths"].values()) == 1


def test_lstm_plays_the_same_as_a_class_and_as_a_batch():
    torch.manual_seed(0)
    # In doubles, since PyTorch sums a batch in another order than one row.
    cell, head = torch.nn.LSTMCell(160, 16).double(), torch.nn.Linear(16, 14, bias=False).double()

    class One:
        state = None

        @torch.no_grad()
        def __call__(self, observation):
            self.state = cell(torch.from_numpy(observation).double(), self.state)
            return head(self.state[0]).argmax()

    class Many:
        state = None

        @torch.no_grad()
        def act_batch(self, observations, first):
            kept = self.state and [it * torch.from_numpy(~first)[:, None] for it in self.state]
            self.state = cell(torch.from_numpy(observations).double(), kept and tuple(kept))
            return head(self.state[0]).argmax(1)

    one, many = (evaluate(it, "Classic-v0", 270, rules=SHORT) for it in (One, Many()))
    assert [a.diff(b) for a, b in zip(one.replays, many.replays, strict=True)] == [None] * 270
    assert len(set(np.concatenate([replay.inputs for replay in one.replays]))) > 4
