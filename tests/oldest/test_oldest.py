"""Uses each extra once. `make oldest` runs this on the oldest versions that are allowed."""

import json

from helpers import asteroids


def test_trainer_trains_resumes_and_reports(tmp_path):
    for start in (["-o", tmp_path], ["--resume", tmp_path]):
        result = asteroids("train", "--steps", 1, "--tensorboard", *start)
        assert result.returncode == 0, result.stderr
    assert (tmp_path / "curve.png").exists() and any(tmp_path.rglob("events.*"))
    assert asteroids("verify", tmp_path / "best.replay").returncode == 0


def test_bench_times_ale():
    result = asteroids("bench", "--rounds", 1, "--seconds", 0.01, "--json")
    rates = {row["name"]: row["per_second"] for row in json.loads(result.stdout)["cases"]}
    assert rates["ALE-vector"] > 0 and rates["ALE-single"] > 0
