"""asteroids_rl.jax with the real libraries that requirements.txt lists."""

import json
import runpy
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from gymnax.wrappers.purerl import FlattenObservationWrapper, LogWrapper
from helpers import ROOT, SHORT, asteroids
from jaxmarl.wrappers import baselines

from asteroids_rl import Replay
from asteroids_rl.jax import make

KEY = jax.random.key(0)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs an example in an empty folder, and returns its variables."""

    def run(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        return runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")

    return run


def test_rejax_learns(run):
    scores = run("rejax_ppo.py", "--steps", "500000")["scores"]
    assert scores[-1] > scores[0] + 100


def test_seeds_learn_under_vmap_and_the_best_game_is_a_replay(run):
    example = run("jax_seeds.py", "--seeds", "3", "--steps", "500000")
    before, after = example["before"].mean(1), example["after"].mean(1)
    assert (after - before).mean() > 40 and len(set(after.tolist())) > 1
    replay = Replay.load("runs/jax-best.replay")
    replay.verify()
    assert replay.score == example["after"].max()


def test_gymnaxs_wrappers_flatten_and_log():
    env, params = make(rules=SHORT, obs_type="objects")
    env = LogWrapper(FlattenObservationWrapper(env))

    def step(state, _):
        observation, state, *_, info = env.step(KEY, state, 9, params)
        return state, (observation, info)

    observations, info = jax.lax.scan(step, env.reset(KEY, params)[1], length=300)[1]
    assert observations.shape[1:] == env.observation_space(params).shape == (656,)
    ended = np.asarray(info["returned_episode"])
    assert ended.sum() > 1 and info["score"][ended].any()
    np.testing.assert_array_equal(info["returned_episode_returns"][ended], info["score"][ended])


def test_jaxmarls_wrappers_log_and_batch():
    env, _ = make("Coop-v0", max_episode_steps=60, reward={"points": 1}, teammate_weight=0)
    manager = baselines.CTRolloutManager(baselines.LogWrapper(env), batch_size=4)

    def step(state, key):
        actions = {agent: jnp.full(4, 9) for agent in env.agents}
        _, state, _, dones, info = manager.batch_step(key, state, actions)
        return state, (dones["__all__"], info)

    ended, info = jax.lax.scan(step, manager.batch_reset(KEY)[1], jax.random.split(KEY, 60))[1]
    # Its baselines reshape every item of info to a row for each agent.
    assert {it.shape for it in jax.tree.leaves(info)} == {(60, 4, env.num_agents)}
    assert ended.any(0).all() and info["score"][ended].any()
    np.testing.assert_array_equal(info["returned_episode_returns"][ended], info["score"][ended])


def test_bench_times_minatar_beside_ours():
    result = asteroids("bench", "--only", "Breakout", "--rounds", 1, "--seconds", 0.01, "--json")
    rows = {row["name"]: row for row in json.loads(result.stdout)["cases"]}
    theirs = rows["JAX, gymnax's Breakout-MinAtar, 256 envs"]
    assert theirs["yardstick"] == "JAX, state, 256 envs" and theirs["ratio"] > 0
