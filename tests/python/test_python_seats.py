"""A Python agent in another seat than the first."""

import json
import pickle
import zlib

import gymnasium as gym
import numpy as np
import pytest
from helpers import asteroids

from asteroids_rl import Replay, evaluate, make_multi_vec

DUEL = "AsteroidsRL/Duel-v0"


class Rememberer:
    """Each move depends on every observation so far."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.digest = 0

    def __call__(self, observation):
        self.digest = zlib.crc32(observation.tobytes(), self.digest)
        return self.digest % 5


class Rememberers:
    """The same, as a batch. A row that was idle in mid-episode would go astray."""

    def reset(self):
        self.digests = None

    def act_batch(self, observations, first):
        old = self.digests or [0] * len(first)
        rows = zip(observations, first, old, strict=True)
        self.digests = [zlib.crc32(it.tobytes(), 0 if new else last) for it, new, last in rows]
        return np.array(self.digests) % 5


HOSTED = f"{__file__}:Rememberer"
KINDS = {"class": Rememberer, "object": Rememberer(), "batch": Rememberers(), "path": HOSTED}
each_kind = pytest.mark.parametrize("agent", KINDS.values(), ids=KINDS)


def assert_plays_as_alone(replay, player, **options):
    steps, agent = replay.transitions(player=player, **options), Rememberer()
    assert [agent(it) for it in steps.observations[:-1]] == steps.actions.tolist() != []


@each_kind
def test_each_seat_of_each_env_has_its_own_memory(agent, tmp_path):
    options = {"opponents": agent, "max_episode_ticks": 40, "record_dir": tmp_path}
    envs = gym.make_vec("AsteroidsRL/Teams-v0", 3, **options)
    envs.reset(seed=0)
    for step in range(25):
        envs.step(np.zeros(3, int))
        if step == 3:
            envs.reset(options={"reset_mask": np.array([False, True, False])})
    envs.close()
    replays = [Replay.load(path) for path in Replay.find(tmp_path)]
    assert len(replays) >= 9
    for replay in replays:
        for player in (1, 2, 3):
            assert_plays_as_alone(replay, player)


@each_kind
def test_one_agent_is_the_subject_and_its_opponents(agent):
    result = evaluate(agent, "Teams-v0", 3, opponents=agent, max_episode_ticks=60)
    for replay in result.replays:
        for player in range(4):
            assert_plays_as_alone(replay, player)


@each_kind
def test_restored_and_pickled_envs_go_on_identically(agent):
    envs = gym.make_vec(DUEL, 2, opponents=agent)
    envs.reset(seed=0)

    def play(envs, steps):
        return np.array([envs.step(np.array([2, 3]))[0] for _ in range(steps)])

    play(envs, 3)
    envs.reset(options={"reset_mask": np.array([False, True])})
    play(envs, 4)
    state, twin = envs.clone_state(), pickle.loads(pickle.dumps(envs))
    future = play(envs, 9)
    envs.restore_state(state)
    assert (play(envs, 9) == future).all() and (play(twin, 9) == future).all()


def test_true_rollout_meets_the_opponents_memory():
    env = gym.make(DUEL, opponents=Rememberer()).unwrapped
    env.reset(seed=0)
    for _ in range(5):
        env.step(0)
    foreseen = env.rollouts([[2] * 12] * 2, reseed=False).observations
    assert (foreseen == [env.step(2)[0] for _ in range(12)][-1]).all()


@pytest.mark.parametrize("opponent", ["random", "duellist"])
def test_rollout_does_not_foresee_the_opponents_choices(opponent):
    foreseen = {False: 0, None: 0}
    for seed in range(10):
        env = gym.make(DUEL, opponents=opponent).unwrapped
        env.reset(seed=seed)
        tried = {it: env.rollouts([[0] * 12], reseed=it).observations[0] for it in foreseen}
        real = [env.step(0)[0] for _ in range(12)][-1]
        for reseed, observation in tried.items():
            foreseen[reseed] += (observation == real).all()
    assert foreseen[False] == 10 and foreseen[None] < 5


def test_opponent_keeps_its_own_observations_and_step():
    class Slow(Rememberers):
        options = {"obs_type": "pixels", "screen_size": 32, "frameskip": 8}  # noqa: RUF012

    envs = gym.make_vec(DUEL, 2, opponents=Slow)
    envs.reset(seed=0)
    envs.step(np.zeros(2, int))
    envs.reset(options={"reset_mask": np.array([False, True])})
    for _ in range(9):
        envs.step(np.zeros(2, int))
    assert_plays_as_alone(envs.replay(0), 1, **Slow.options)


def test_opponent_is_not_given_what_the_subject_chose():
    def subject(observation):
        return 0

    subject.options, shapes = {"obs_type": "pixels"}, set()
    evaluate(subject, "Duel-v0", 1, opponents=lambda it: shapes.add(it.shape) or 0)
    assert shapes == {make_multi_vec("Duel-v0").player_observation_space.shape}


def test_opponents_exception_comes_out_and_no_env_has_moved():
    env = gym.make(DUEL, opponents=lambda _: 1 // 0)
    env.reset(seed=0)
    with pytest.raises(ZeroDivisionError):
        env.step(0)
    assert env.unwrapped.game.tick == 0


def test_eval_and_record_take_python_opponents_and_teammates(tmp_path):
    seats = [
        "--agent=spin",
        "--env=Teams-v0",
        "--max-ticks=60",
        f"--opponent={HOSTED}",
        f"--teammate={HOSTED}",
    ]
    report = json.loads(
        asteroids("eval", *seats, "--episodes=1", "-o.", "--json", cwd=tmp_path).stdout
    )
    assert report["results"][0]["other_agents"] == ["test_python_seats.py:Rememberer"] * 3
    asteroids("record", *seats, "-o", "recorded.replay", cwd=tmp_path)
    for name in ("episode-000000", "recorded"):
        for player in (1, 2, 3):
            assert_plays_as_alone(Replay.load(tmp_path / f"{name}.replay"), player)


@pytest.mark.parametrize("opponents", ["duellist", ["duellist", "pretrained", "random"]])
def test_policies_play_in_a_batch_as_they_do_one_by_one(opponents):
    envs = gym.make_vec("AsteroidsRL/Duel-v0", 19, opponents=opponents)
    seeds = envs.reset(seed=0)[1]["seed"]
    actions = np.random.default_rng(0).integers(0, 14, (100, len(seeds)))
    together = [envs.step(row)[0] for row in actions]
    env = gym.make("AsteroidsRL/Duel-v0", opponents=opponents)
    for index, seed in enumerate(seeds):
        env.reset(seed=int(seed))
        # Rollouts ask each seat by itself.
        alone = env.unwrapped.rollouts(actions.T[[index]], reseed=False)
        assert alone.observations[0].tobytes() == together[-1][index].tobytes()
