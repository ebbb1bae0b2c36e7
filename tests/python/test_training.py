"""asteroids train, and the policies that it saves."""

import csv
import io
import os
import signal
import subprocess
import sys
import time

import gymnasium as gym
import numpy as np
import pytest
from helpers import ID, RESULTS, asteroids, each_version_of, python

from asteroids_rl import FIRST_EVALUATION_SEED, Agent, Policy, Replay, Rules


def mean_score(agent):
    return np.mean([agent.record(FIRST_EVALUATION_SEED + k).score for k in range(30)])


def steps_logged(folder):
    with (folder / "log.csv").open() as file:
        return [int(row["steps"]) for row in csv.DictReader(file)]


def test_training_learns_and_leaves_its_results(tmp_path):
    result = asteroids("train", "--steps", 4_000_000, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    folder = tmp_path / "runs" / "train"
    assert "score" in result.stderr and "steps/s" in result.stderr
    assert {path.name for path in folder.iterdir()} == RESULTS
    assert asteroids("verify", folder / "best.replay").returncode == 0
    agent = Agent(folder / "policy.npz")
    assert mean_score(agent) > 2 * mean_score(Agent("random"))
    best = Replay.load(folder / "best.replay")
    assert agent.record(best.seed) == best


def test_fixed_steps_repeat_exactly_and_resume_goes_on(tmp_path):
    for name, shares_compiled_code in [("a", "true"), ("b", "false")]:
        asteroids(
            "train",
            "--steps",
            40_000,
            "--seed",
            5,
            "--env",
            "Clear-v0",
            "--rules",
            "arcade",
            "-o",
            tmp_path / name,
            env={**os.environ, "JAX_ENABLE_COMPILATION_CACHE": shares_compiled_code},
        )
    first, second = (dict(np.load(tmp_path / name / "policy.npz")) for name in "ab")
    assert all((first[key] == second[key]).all() for key in first)
    assert Policy.load(tmp_path / "a").rules == Rules("arcade")

    assert "already holds" in asteroids("train", "-o", tmp_path / "a").stderr
    assert (
        asteroids("train", "--resume", tmp_path / "a", "--steps", 1, "--tensorboard").returncode
        == 0
    )
    assert steps_logged(tmp_path / "a")[-2:] == [40_960, 45_056]
    assert list((tmp_path / "a").glob("events.out.tfevents.*"))


def test_ctrl_c_saves_what_it_has(tmp_path):
    command = [
        sys.executable,
        "-m",
        "asteroids_rl",
        "train",
        "--obs-type",
        "pixels",
        "-o",
        tmp_path,
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (
            (tmp_path / "log.csv").exists() and steps_logged(tmp_path)
        ):
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert {path.name for path in tmp_path.iterdir()} == RESULTS
    assert Policy.load(tmp_path).options["obs_type"] == "pixels"


def test_policy_runs_without_jax():
    script = f"""
import sys, gymnasium as gym, asteroids_rl
policy = asteroids_rl.Policy.load("pretrained")
env = gym.make("{ID}", **policy.options)
observation, info = env.reset(seed=1)
for _ in range(1000): observation, _, _, _, info = env.step(policy(observation))
print(info["score"] > 4000, "jax" in sys.modules)
"""
    assert python("-c", script).stdout == "True False\n"


def test_policy_samples_from_its_logits():
    biases = np.log([0.7, 0.2, 0.1] + [1e-30] * 11)
    layers = [(np.zeros((160, 14)), biases)]
    observations = np.zeros((10_000, 160), np.float32)
    np.testing.assert_allclose(
        np.bincount(Policy.from_layers(layers)(observations)) / 10_000, [0.7, 0.2, 0.1], atol=0.02
    )
    assert not Policy.from_layers(layers, greedy=True)(observations).any()


def test_policy_is_refused_by_an_env_that_it_does_not_fit():
    with pytest.raises(ValueError, match="needs frameskip=4, but the env has 2"):
        Policy.load("pretrained", env=gym.make(ID, frameskip=2))
    with pytest.raises(ValueError, match='sees obs_type="state"'):
        Policy.load("pretrained")(gym.make(ID, obs_type="pixels").reset()[0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weights_0": np.zeros((3, 3), "f4")}, "does not fit"),
        ({"biases_1": np.full(96, np.nan, "f4")}, "NaN"),
        ({"weights_0": np.array([{}])}, "weights_0"),
        ({"settings": np.array('{"format": 3}')}, "its format is 3"),
    ],
)
def test_bad_policy_file_is_refused(tmp_path, change, message):
    Policy.load("pretrained").save(tmp_path / "good.npz")
    file = io.BytesIO()
    np.savez_compressed(file, **{**np.load(tmp_path / "good.npz"), **change})
    with pytest.raises(ValueError, match=message):
        Policy.from_bytes(file.getvalue())


@each_version_of("dqn.py")
def test_dqn_example_learns_from_its_own_replays(path, tmp_path):
    result = python(path, tmp_path / "dqn.npz", "--steps", 600_000)
    assert result.returncode == 0, result.stderr
    assert mean_score(Agent(tmp_path / "dqn.npz")) > 1.3 * mean_score(Agent("random"))


@each_version_of("clone_behaviour.py")
def test_behaviour_cloning_example_learns_from_the_autopilot(path, tmp_path):
    asteroids("collect", "--agent", "autopilot", "--steps", 100_000, "-o", tmp_path / "lessons")
    result = python(path, tmp_path / "lessons", tmp_path / "clone.npz")
    assert result.returncode == 0, result.stderr
    assert mean_score(Agent(tmp_path / "clone.npz")) > 2 * mean_score(Agent("random"))
