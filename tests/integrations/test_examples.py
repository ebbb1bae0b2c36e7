"""Runs each example on its real library."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
import torch
from helpers import each_version_of
from stable_baselines3.common.monitor import load_results
from stable_baselines3.common.torch_layers import NatureCNN

from asteroids_rl import AsteroidsVectorEnv, Policy, Replay, evaluate, suite


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs an example in an empty folder, and returns its variables."""

    def run(path, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [path.name, *arguments])
        return runpy.run_path(str(path), run_name="__main__")

    return run


@each_version_of("sb3_state.py")
def test_sb3_trains_on_state_and_saves_a_policy_that_thinks_as_its_network_does(path, run):
    example = run(path, "--steps", "100000")
    assert 0 < example["mean"] <= 2080
    assert len(load_results("runs/sb3")) == example["envs"].episode_count > 0

    observations = example["unseen"].reset()
    theirs = example["model"].policy.get_distribution(torch.tensor(observations)).distribution
    ours = torch.tensor(Policy.load("runs/sb3/policy.npz").logits(observations)).softmax(-1)
    torch.testing.assert_close(ours, theirs.probs)
    assert ours.std() > 0.005, "it is still the uniform policy that training began with"


@each_version_of("sb3_pixels.py")
def test_sb3_trains_its_cnn_on_the_frames_as_they_come(path, run):
    example = run(path, "--steps", "256", "--episodes", "2")
    model = example["model"]
    assert isinstance(model.policy.features_extractor, NatureCNN)
    assert model.observation_space.shape == (4, 84, 84)
    assert np.isfinite(model.logger.name_to_value["train/loss"])
    assert example["mean"] > 0


@each_version_of("sb3_suite.py")
def test_sb3_plays_the_whole_suite(path, run):
    run(path, "ppo", "--steps", "1", "--episodes", "2", "-o", "result")
    assert suite.score("result")["tasks"]["Stick-v0"]["agents"] == ["__main__:Agent"]


@each_version_of("sb3_suite.py")
def test_sac_takes_stick_with_no_wrapper(path, run, capsys):
    run(path, "sac", "--steps", "300", "--episodes", "20")
    assert int(re.search(r"mean score (\d+)", capsys.readouterr().out)[1]) > 0


@each_version_of("sb3_speed.py")
def test_the_native_vec_env_is_timed_as_faster_than_sb3s_own(path, run):
    example = run(path, "--steps", "20")
    assert 0 < example["native"] < example["dummy"]


@each_version_of("torchrl_rollouts.py")
def test_torchrl_rollouts_equal_the_replays(path, run):
    example = run(path)
    episode, steps = example["episode"], example["env"].unwrapped.replay().transitions()
    assert steps.options["frameskip"] == 4
    np.testing.assert_array_equal(episode["next", "observation"], steps.observations[1:])
    np.testing.assert_array_equal(episode["next", "terminated"][:, 0], steps.terminations)

    batch = example["batch"]
    assert len(example["scores"]) > 0
    for slot in range(32):
        steps = example["native"].replay(slot).transitions()
        if count := len(steps.actions):
            last = batch[slot, -count:]
            np.testing.assert_array_equal(last["observation"], steps.observations[:-1])
            assert last["next", "episode_reward"][-1] == steps.rewards.sum()


@each_version_of("torchrl_duel.py")
def test_torchrl_trains_one_policy_on_both_seats_of_a_duel(path, run):
    example = run(path, "--iterations", "2", "--steps", "150", "--seconds", "8")
    batch, replay = example["batch"], example["duel"].replay()
    assert len(example["optimiser"].state) == len(list(example["loss"].parameters()))
    assert batch["next", "done"].any() and batch["next", "player", "info", "ticks"].max() > 0
    for player in range(2):
        steps = replay.transitions(player=player)
        seen = batch["next", "player", "observation"][:, player]
        np.testing.assert_array_equal(seen[-len(steps.actions) :], steps.observations[1:])

    # PPO makes the actions that turned out better than expected more likely.
    taken = batch["player", "action"]
    gain = example["actor"].get_dist(batch.clone()).log_prob(taken)
    gain = (gain - batch["player", "action_log_prob"]).detach().ravel()
    assert np.corrcoef(gain, batch["advantage"].ravel())[0, 1] > 0.1


@each_version_of("gymnasium_wrappers.py")
def test_gymnasiums_wrappers_count_film_and_normalise(path, run):
    example = run(path)
    info = example["info"]
    assert (info["episode"]["r"], info["episode"]["l"]) == (info["score"], 150)
    [video] = Path("runs/videos").glob("*.mp4")
    frames, seconds = imageio_ffmpeg.count_frames_and_secs(video)
    assert (frames, seconds) == (pytest.approx(151, abs=1), pytest.approx(10, abs=0.2))
    assert len(example["returns"]) > 0 and min(example["returns"]) >= 0
    assert np.abs(example["observations"]).max() > 1, "raw observations stay within [-1, 1]"


@each_version_of("rllib_ppo.py")
def test_rllibs_workers_play_different_games_on_the_native_vector_env(path, tmp_path):
    command = [sys.executable, path, "--iterations=1", "--record-dir=games"]
    environment = {**os.environ, "HOME": str(tmp_path)}  # RLlib makes ~/ray_results.
    output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True, timeout=200)
    assert re.search(r"^4\d{3} steps: mean return \d", output, re.MULTILINE)

    seeds = [Replay.load(file).seed for file in Replay.find(tmp_path / "games")]
    assert len(set(seeds)) == len(seeds)
    for worker in (1, 2):
        first_games = AsteroidsVectorEnv(8).reset(seed=worker)[1]["seed"].tolist()
        assert set(first_games) & set(seeds)


@each_version_of("torch_ppo.py")
def test_torch_ppo_trains_a_tanh_network_evaluates_it_and_exports_its_best_game(path, run):
    example = run(path, "--steps", "400000")
    untrained = evaluate(example["Agent"](), example["ENV"])
    assert example["result"].compare(untrained).ci95[0] > 0
    assert len(Replay.find("runs/torch/eval")) == 100
    assert example["best"].score == example["result"].scores.max()
    assert Path("runs/torch/best.gif").read_bytes().startswith(b"GIF89a")
