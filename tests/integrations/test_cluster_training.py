"""`suite train --ray`, on clusters that these tests start on loopback."""

import os
from pathlib import Path

import pytest
from test_cluster import add_node, asteroids, cluster_with_head, files

from asteroids_rl import _native, _signals
from asteroids_rl.train import baseline, checkpoint, log

TINY = {"num_envs": 32, "horizon": 8, "minibatch": 128, "hidden": 16}
RUN = Path("training", "seed-0", "Ice-v0")


def test_it_gives_the_local_policy_and_result(tmp_path, monkeypatch):
    keywords = {"steps": 2048, "episodes": 3, "tasks": ["Ice-v0"], "hyperparameters": TINY}
    with cluster_with_head(1) as cluster:
        # The workers stay in another folder, so they cannot write to "there".
        monkeypatch.chdir(tmp_path)
        baseline.train("there", ray=cluster.address, **keywords)
    monkeypatch.setattr(
        os, "sched_getaffinity", lambda _, real=os.sched_getaffinity: {min(real(0))}
    )
    baseline.train("here", **keywords)
    assert files(tmp_path / "there/seed-0/Ice-v0") == files(tmp_path / "here/seed-0/Ice-v0")
    ours, theirs = files(tmp_path / "here" / RUN), files(tmp_path / "there" / RUN)
    assert ours.keys() == theirs.keys()
    assert ours[Path("policy.npz")] == theirs[Path("policy.npz")]


def test_it_resumes_from_the_drivers_files_and_outlives_a_node(tmp_path, monkeypatch):
    keywords = {"steps": 102_400, "episodes": 2, "tasks": ["Ice-v0"], "hyperparameters": TINY}

    def stopped_early(jobs):
        (job,) = jobs
        job.folder.mkdir(parents=True)
        stop = _signals.Stop()
        for steps in job.train(stop):
            stop.received = 15 if steps >= 2048 else None
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(baseline, "run_here", stopped_early)
        baseline.train(tmp_path, **keywords)
    before = log.read(tmp_path / RUN / log.NAME)

    write_file, replacements = _native.write_file, []
    with cluster_with_head(0) as cluster:
        doomed = add_node(cluster, 1)

        def write_and_kill(path, data):
            write_file(path, data)
            if path.name == checkpoint.NAME and not replacements:
                cluster.remove_node(doomed, allow_graceful=False)
                replacements.append(add_node(cluster, 1))

        monkeypatch.setattr(_native, "write_file", write_and_kill)
        baseline.train(tmp_path, ray=cluster.address, **keywords)

    after = log.read(tmp_path / RUN / log.NAME)
    steps = [int(row["steps"]) for row in after]
    assert replacements and len(before) > 1 and after[: len(before)] == before
    assert steps == sorted(set(steps)) and steps[-1] == 102_400
    assert checkpoint.load(tmp_path / RUN)[0].steps == 102_400
    assert len(list(tmp_path.glob("seed-0/Ice-v0/*.replay"))) == 2


def test_command_takes_the_address(tmp_path):
    result = asteroids("suite", "train", "-o", "out", "--ray", "localhost", cwd=tmp_path)
    assert result.returncode == 2 and "a Ray address is HOST:PORT" in result.stderr
