"""What each release stored must open, whole, in every later one. Never write these files again."""

import hashlib
import json
import pickle

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, ROOT

from asteroids_rl import Policy, Replay, Rules

RELEASES = sorted(path.parent for path in ROOT.glob("tests/released/*/expected.json"))


def digest(*arrays):
    return hashlib.sha256(b"".join(np.asarray(it).tobytes() for it in arrays)).hexdigest()[:16]


def going_on(env):
    """What an env gives for some more steps."""
    steps = [env.step(np.full(env.action_space.shape, step % 5))[:4] for step in range(20)]
    return digest(*(part for step in steps for part in step))


def read_replay(path):
    replay = Replay.load(path)
    replay.verify()
    steps = replay.transitions()
    played = digest(steps.observations, steps.actions, steps.rewards)
    return [replay.seed, replay.score, replay.ticks, replay.metadata["note"], played]


def read_rules(path):
    rules = Rules(path)
    env = gym.make(ID, rules=rules)
    env.reset(seed=1)
    return [rules.ships, rules.shot_life, len(rules.rocks), going_on(env), env.game.hash()]


def read_policy(path):
    policy = Policy.load(path)
    observation, _ = gym.make(ID, **policy.options).reset(seed=1)
    return [policy.options, policy.rules.ships, digest(policy.logits(observation))]


def read_state(path):
    options, state = pickle.loads(path.read_bytes())
    env = gym.make(ID, **options)
    return [digest(env.restore_state(state)), going_on(env), env.replay().ticks]


def read_envs(path):
    return [going_on(env) for env in pickle.loads(path.read_bytes())]


def read_values(path):
    game, replay, rules, policy, agent = pickle.loads(path.read_bytes())
    played = agent.record(1, max_ticks=100)
    return [game.hash(), replay.score, rules.ships, policy.options, played.ticks]


READERS = {
    "game.replay": read_replay,
    "rules.toml": read_rules,
    "policy.npz": read_policy,
    "state.pickle": read_state,
    "envs.pickle": read_envs,
    "values.pickle": read_values,
}


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_stored_file_gives_what_it_gave(release, name):
    if name == "envs.pickle" and np.__version__.startswith("1."):
        pytest.skip("numpy 1 cannot read numpy 2's random generators")
    expected = json.loads((release / "expected.json").read_text(encoding="utf-8"))
    assert READERS[name](release / name) == expected[name]


def test_the_first_release_is_among_them():
    assert RELEASES[0].name == "0.1.0"
