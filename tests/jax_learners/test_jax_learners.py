"""asteroids_rl.jax with the real libraries that requirements.txt lists."""

import json
import runpy
import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import serialization
from gymnax.wrappers.purerl import FlattenObservationWrapper, LogWrapper
from helpers import SHORT, asteroids, each_version_of, python
from jaxmarl.wrappers import baselines

from asteroids_rl import Replay
from asteroids_rl.jax import EnvParams, make

KEY = jax.random.key(0)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs an example in an empty folder, and returns its variables."""

    def run(path, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [path.name, *arguments])
        return runpy.run_path(str(path), run_name="__main__")

    return run


@each_version_of("rejax_ppo.py")
def test_rejax_learns(path, run):
    scores = run(path, "--steps", "500000")["scores"]
    assert scores[-1] > scores[0] + 100


@each_version_of("jax_seeds.py")
def test_seeds_learn_under_vmap_and_the_best_game_is_a_replay(path, run):
    example = run(path, "--seeds", "3", "--steps", "500000")
    before, after = example["before"].mean(1), example["after"].mean(1)
    assert (after - before).mean() > 40 and len(set(after.tolist())) > 1
    replay = Replay.load("runs/jax-best.replay")
    replay.verify()
    assert replay.score == example["after"].max()


@each_version_of("jax_sharded_ppo.py")
def test_data_parallel_ppo_learns_with_the_gradients_of_one_device(path, run):
    example = run(path, "--steps", "600000")
    assert example["curve"][-1] > 1.5 * example["curve"][0]
    for one, two in zip(*(example["train"](devices, 2)[1] for devices in (1, 2)), strict=True):
        assert np.abs(one).max() > 1e-4
        np.testing.assert_allclose(two, one, atol=1e-3 * np.abs(one).max())


def test_flax_stores_states_and_params():
    env, params = make()
    kept = {"state": env.step(None, env.reset(KEY)[1], 9)[1], "params": params}
    blank = {"state": env.reset(jax.random.key(1))[1], "params": EnvParams(1)}
    loaded = serialization.from_bytes(blank, serialization.to_bytes(kept))
    np.testing.assert_array_equal(env.get_obs(loaded["state"]), env.get_obs(kept["state"]))
    assert loaded["params"] == params


def test_devices_can_be_chosen_after_the_import():
    script = "import jax, asteroids_rl.jax; jax.config.update('jax_num_cpu_devices', 3)"
    assert python("-c", script + "; print(jax.device_count())").stdout == "3\n"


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
