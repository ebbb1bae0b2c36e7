"""The main jobs, on any platform, for a package that was installed by any route.

It needs only pytest, and works in a folder whose name has a space and an accent.
"""

import csv
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from asteroids_rl import Dataset, Replay

GOLDENS = Path(__file__).parents[2] / "replays"
AIMING_BOT = """
from asteroids_rl import Input, bot

@bot
def agent(view):
    if not view.rocks:
        return Input(0)
    return Input.FIRE | (Input.RIGHT if view.rocks[0].bearing > 0 else Input.LEFT)
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    (folder := tmp_path / "Zoë's work").mkdir()
    monkeypatch.chdir(folder)


def asteroids(*words):
    command = [sys.executable, "-m", "asteroids_rl", *map(str, words)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_goldens_verify():
    asteroids("verify", shutil.copytree(GOLDENS, "goldens"))


def test_env_plays_a_game_that_its_replay_repeats():
    env = gym.make("AsteroidsRL/Classic-v0")
    env.reset(seed=42)
    rewards = [env.step(step % 14)[1] for step in range(300)]
    env.unwrapped.replay().save("game.replay")
    assert Replay.load("game.replay").transitions().rewards.tolist() == rewards
    assert sum(rewards) > 0


def test_threads_give_the_same_pictures():
    def pictures(threads):
        envs = gym.make_vec("AsteroidsRL/Classic-v0", 64, obs_type="pixels", num_threads=threads)
        envs.reset(seed=0)
        return np.array([envs.step(np.arange(64) % 14)[0] for _ in range(10)])

    assert np.array_equal(alone := pictures(1), pictures(2))
    assert alone.any()


def test_tournament_grades_python_bots():
    bots = {
        "Chloé Roy": AIMING_BOT,
        "idle": "def agent(observation): return 0",
        "misnamed": "def my_agent(observation): return 0",
        "stuck": "def agent(observation):\n    while True: pass",
    }
    for name, code in bots.items():
        Path(name).mkdir()
        Path(name, "bot.py").write_text(code, "utf-8")
    options = ["--env", "Classic-v0", "--games", 1, "--max-ticks", 1200, "-o", "marks", "--csv"]
    rows = list(csv.DictReader(io.StringIO(asteroids("tournament", *bots, *options))))
    forfeits = {row["agent"]: int(row["forfeits"]) for row in rows}
    assert forfeits == {"Chloé Roy": 0, "idle": 0, "misnamed": 1, "stuck": 1}
    assert rows[0]["agent"] == "Chloé Roy"


def test_exports_are_written():
    asteroids("record", "--agent", "autopilot", "--max-ticks", 120, "-o", "game.replay")
    for name, start in {"game.gif": b"GIF89a", "game.html": b"<!", "game.npz": b"PK"}.items():
        asteroids("export", "game.replay", "-o", name)
        assert Path(name).read_bytes().startswith(start)


def test_dataset_samples_a_collected_zip():
    asteroids("collect", "--agent", "random", "--steps", 2000, "-o", "lessons.zip")
    data = Dataset("lessons.zip", seed=0)
    batch = data.sample(1)
    steps = data.replay(batch.episodes[0]).transitions()
    assert np.array_equal(batch.observations[0, 0], steps.observations[batch.steps[0]])


def test_shipped_policy_scores_as_it_does_everywhere():
    words = ["--agent", "pretrained", "--episodes", 2, "--max-ticks", 3600, "--json"]
    assert json.loads(asteroids("eval", *words))["mean"] == 5940
