"""What each release stored must open, whole, in every later one. Never write these files again."""

import hashlib
import json
import pickle
import tempfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, ROOT, asteroids, cells

from asteroids_rl import Dataset, Policy, Replay, Rules, evaluate, suite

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


def read_replay_of_several(path):
    replay = Replay.load(path)
    replay.verify()
    seats = [replay.transitions(player=player) for player in range(replay.rules.players)]
    played = [digest(it.observations, it.actions, it.rewards) for it in seats]
    return [replay.scores, replay.ticks, replay.metadata["agents"], played]


def read_task(path):
    env = gym.make(ID, task=path)
    env.reset(seed=1)
    return [going_on(env), env.game.hash(), env.options["cost_limit"]]


def read_played_policy(path):
    """By what it plays, which takes its memory and its task."""
    replay = evaluate(path, episodes=1, max_episode_ticks=400).replays[0]
    return [Policy.load(path).options, replay.game_at(replay.ticks).hash()]


def read_evaluation(path):
    result = pickle.loads(path.read_bytes())
    return [result.mean, result.deaths, [replay.score for replay in result.replays]]


def read_suite_result(path):
    score = suite.score(path)
    assert score["version"] == 0
    # That version's headline was the interquartile mean.
    return [round(score["iqm"], 9), score["seeds"], suite.score(path, salt="frozen")["seeds"]]


def read_tournament(path):
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "page.html")
        assert asteroids("export", path, "-o", page).returncode == 0
        return cells(page.read_text(encoding="utf-8"))


def read_archive(path):
    data = Dataset(path)
    return [len(data), [data.replay(episode).score for episode in data.episodes]]


def read_dataset(path):
    """It goes on with the samples that it would have given."""
    data = pickle.loads(path.read_bytes())
    return [len(data), list(data.episodes), digest(*data.sample(8, length=2))]


def read_zipped_suite_result(path):
    measures = suite.measures(path)
    [task] = measures["tasks"]
    score = round(suite.score(path)["score"], 9)
    return [measures["version"], task["id"], task["measures"], task["curves"], score]


READERS = {
    "game.replay": read_replay,
    "rules.toml": read_rules,
    "policy.npz": read_policy,
    "state.pickle": read_state,
    "envs.pickle": read_envs,
    "values.pickle": read_values,
    "analogue.replay": read_replay,
    "teams.replay": read_replay_of_several,
    "task.toml": read_task,
    "memory.npz": read_played_policy,
    "pixels.npz": read_played_policy,
    "duel-envs.pickle": read_envs,
    "evaluation.pickle": read_evaluation,
    "suite": read_suite_result,
    "tournament": read_tournament,
    "lessons.zip": read_archive,
    "dataset.pickle": read_dataset,
    "suite.zip": read_zipped_suite_result,
    "careful.npz": read_played_policy,
}


EXPECTED = {
    f"{release.name}/{name}": expected
    for release in RELEASES
    for name, expected in json.loads((release / "expected.json").read_bytes()).items()
}


@pytest.mark.parametrize("stored", EXPECTED)
def test_stored_file_gives_what_it_gave(stored):
    if stored.endswith("envs.pickle") and np.__version__.startswith("1."):
        pytest.skip("numpy 1 cannot read numpy 2's random generators")
    path = ROOT / "tests" / "released" / stored
    assert READERS[path.name](path) == EXPECTED[stored]


def test_every_release_and_kind_of_file_is_among_them():
    assert [release.name for release in RELEASES] == ["0.1.0", "0.2.0", "0.3.0"]
    assert {stored.partition("/")[2] for stored in EXPECTED} == set(READERS)
