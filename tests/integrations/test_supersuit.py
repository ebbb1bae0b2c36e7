"""Our PettingZoo envs in SuperSuit's wrappers and vector envs, and in TorchRL."""

import numpy as np
import pettingzoo
import pytest
import supersuit
import torch
from players import AMBUSH, FIRE, NOOP
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecMonitor
from torchrl.envs import PettingZooWrapper, check_env_specs

from asteroids_rl import Replay
from asteroids_rl.pettingzoo import env as turn_based_env
from asteroids_rl.pettingzoo import parallel_env


def copies(env, count, processes=1):
    """SuperSuit's way to train on one env: it is reset once, and then copied."""
    env.reset(seed=0)
    seats = supersuit.pettingzoo_env_to_vec_env_v1(env)
    return supersuit.concat_vec_envs_v1(seats, count, processes, "stable_baselines3")


@pytest.mark.parametrize("processes", [1, 2])
def test_each_copy_plays_and_records_games_of_its_own(processes, tmp_path):
    envs = copies(parallel_env(max_cycles=5, record_dir=tmp_path), 4, processes)
    envs.reset()
    infos = [info for _ in range(15) for info in envs.step(np.full(8, FIRE))[3][::2]]
    envs.close()
    seeds = [info["seed"] for info in infos if "result" in info]
    assert len(set(seeds)) == 12
    assert sorted(Replay.load(path).seed for path in Replay.find(tmp_path)) == sorted(seeds)


@pytest.mark.parametrize("info", [None, "full"])
@pytest.mark.parametrize("wrapper", [lambda env: env, supersuit.black_death_v3])
def test_a_duels_last_info_is_of_that_duel(info, wrapper):
    envs, dones = copies(wrapper(parallel_env(rules=AMBUSH, info=info)), 1), [False]
    envs.reset()
    while not any(dones):
        *_, dones, infos = envs.step(np.array([FIRE, NOOP]))
    assert [info["result"] for info in infos] == [1, -1]
    assert infos[1]["lives"] == 0 and infos[1]["deaths_ship_shot"] == 1 and infos[0]["ticks"] > 0
    assert infos[0]["seed"] == envs.reset_infos[0]["seed"]


def test_pettingzoos_registry_makes_both_interfaces():
    for kind, interface in [("parallel", pettingzoo.ParallelEnv), ("aec", pettingzoo.AECEnv)]:
        env = pettingzoo.make(kind, "AsteroidsRL/Teams-v0", max_cycles=7)
        assert isinstance(env, interface) and len(env.possible_agents) == 4
        assert env.unwrapped.options["max_episode_steps"] == 7


def test_frame_skip_draws_from_the_seed():
    def ticks(seed):
        env = supersuit.frame_skip_v0(parallel_env(frameskip=1), (1, 9))
        env.reset(seed=seed)
        for _ in range(10):
            env.step(dict.fromkeys(env.agents, NOOP))
        return env.unwrapped.game.tick

    assert 10 < ticks(0) == ticks(0) != ticks(1)


@pytest.mark.parametrize("make", [parallel_env, turn_based_env])
def test_the_usual_wrappers_apply_to_both_interfaces(make):
    env = supersuit.frame_skip_v0(make(obs_type="rgb", screen_size=32, max_cycles=6), 2)
    env = supersuit.frame_stack_v1(supersuit.color_reduction_v0(env, "B"), 3)
    env.reset(seed=0)
    while env.agents and make is parallel_env:
        observation = env.step(dict.fromkeys(env.agents, FIRE))[0]["player_0"]
    while env.agents:
        observation, _, *ends, _ = env.last()
        env.step(None if any(ends) else FIRE)
    assert observation.shape == (32, 32, 3) and env.unwrapped.game.tick == 24


def test_ppo_learns_in_every_seat():
    torch.set_num_threads(1)
    reward = {"shots_fired": 1, "thrust": -0.25}
    envs = VecMonitor(copies(parallel_env("Coop-v0", max_cycles=32, reward=reward), 4))
    model = PPO("MlpPolicy", envs, 3e-3, n_steps=64, batch_size=128, n_epochs=4, device="cpu")
    before, after = (
        np.mean([it["r"] for it in model.learn(steps).ep_info_buffer][-16:]) for steps in (1, 8000)
    )
    assert after > before + 5


@pytest.mark.parametrize("seed", [2**62 + 12345, 2**64 - 1])
def test_torchrl_keeps_the_seed_and_the_result_even_of_an_env_that_has_played(seed):
    duel = parallel_env(rules=AMBUSH)
    duel.reset(seed=0)
    while duel.agents:
        duel.step({"player_0": FIRE, "player_1": NOOP})
    env = PettingZooWrapper(duel, categorical_actions=True, return_state=False)
    check_env_specs(env)

    def ambush(step):
        return step.set(("player", "action"), torch.tensor([FIRE, NOOP]))

    episode = env.rollout(1000, ambush, auto_reset=False, tensordict=env.reset(seed=seed))
    last = episode["next", "player", "info"][-1]
    assert last["result"].tolist() == [1, -1]
    assert last["seed"][0].tolist() == [seed >> shift & 0xFFFF for shift in (48, 32, 16, 0)]
