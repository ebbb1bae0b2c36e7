"""asteroids suite train. tests/integrations has it on Ray."""

import shutil
import subprocess
import sys
import time
import zipfile

import pytest
from helpers import SCRIPTS, asteroids
from test_learning import TINY

from asteroids_rl import suite
from asteroids_rl.train import baseline, checkpoint, folders
from asteroids_rl.train.log import Log

SETTINGS = ",".join(f"{name}={value}" for name, value in TINY.items())
BRIEF = {"steps": 600, "episodes": 2, "tasks": ["Ice-v0"], "hyperparameters": TINY}


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_it_keeps_within_its_budget_and_goes_on_where_it_stopped(tmp_path):
    keywords = BRIEF
    baseline.train(tmp_path, **keywords)
    run, result = tmp_path / "training" / "seed-0" / "Ice-v0", tmp_path / "seed-0" / "Ice-v0"
    assert checkpoint.load(run)[0].steps == 512 and (tmp_path / "curves.png").exists()
    before = files(result)
    result.rename(run / "unfinished-evaluation")
    baseline.train(tmp_path, **keywords)
    assert len(before) == 3 and before == files(result)
    assert before["curve.csv"].startswith(b"steps,measure\n")
    assert list(suite.score(tmp_path)["tasks"]) == ["Ice-v0"]
    with pytest.raises(ValueError, match="was begun with steps = 600"):
        baseline.train(tmp_path, **keywords | {"steps": 700})
    with pytest.raises(FileExistsError, match="is not empty"):
        baseline.train(tmp_path / "training", **keywords)


def test_its_results_may_go_into_a_zip(tmp_path):
    path, keywords = tmp_path / "a.zip", BRIEF
    assert baseline.train(path, **keywords) == path
    with zipfile.ZipFile(path) as archive:
        names = ["curve.csv", "episode-000000.replay", "episode-000001.replay"]
        assert archive.namelist() == [*(f"seed-0/Ice-v0/{it}" for it in names), "seed-0/suite.json"]
    assert not list((tmp_path / "a-training").rglob("*.replay"))
    before = path.read_bytes()
    baseline.train(path, **keywords)
    assert path.read_bytes() == before
    shutil.rmtree(tmp_path / "a-training")
    with pytest.raises(FileExistsError, match="name another zip"):
        baseline.train(path, **keywords)
    assert "needs a folder" in asteroids("train", "--steps", 1, "-o", tmp_path / "b.zip").stderr


def test_it_never_shapes_the_sparse_reward(tmp_path, monkeypatch):
    jobs = []
    monkeypatch.setattr(baseline, "_run_all", lambda left, _: jobs.extend(left))
    monkeypatch.setattr(baseline, "_plot", lambda *_: None)
    baseline.train(tmp_path, reward={"points": 1})
    assert [job.run.reward for job in jobs] == [{"points": 1}] * 7 + [{"waves_cleared": 1}]


def test_fewer_seeds_after_a_stop_are_scored_and_the_rest_are_named(tmp_path, monkeypatch):
    def stopped_in_the_second_seed(*_):
        suite.evaluate("spin", tmp_path / "seed-0", 1)
        shutil.copytree(tmp_path / "seed-0" / "Fog-v0", tmp_path / "seed-1" / "Fog-v0")
        for task in suite.TASKS:
            (run := tmp_path / "training" / "seed-0" / task).mkdir(parents=True)
            Log(run, tensorboard=False)
        raise KeyboardInterrupt

    monkeypatch.setattr(baseline, "_run_all", stopped_in_the_second_seed)
    with pytest.raises(KeyboardInterrupt):
        baseline.train(tmp_path, seeds=2, episodes=1)
    result = asteroids("suite", "train", "--seeds=1", "--episodes=1", "-o", tmp_path)
    assert result.returncode == 0 and "seed-1: left out by --seeds 1" in result.stderr
    assert result.stdout.endswith(asteroids("suite", "score", tmp_path / "seed-0").stdout)


@pytest.mark.skipif(sys.platform == "win32", reason="the command there is a launcher's child")
def test_worker_ends_with_a_killed_command_and_frees_its_folder(tmp_path):
    command = [SCRIPTS / "asteroids", "suite", "train", "--set", SETTINGS]
    run = tmp_path / "training" / "seed-0" / "Fog-v0"
    with subprocess.Popen([*command, "-o", tmp_path], stdout=subprocess.PIPE) as process:
        try:
            while not (run / "log.csv").exists():
                assert process.poll() is None
                time.sleep(0.02)
        finally:
            process.kill()
        # The worker has this pipe too, so it closes only when that has ended.
        process.communicate(timeout=30)
    with folders.locked(run):
        assert checkpoint.load(run)[0].steps == 0
