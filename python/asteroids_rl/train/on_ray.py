"""The runs of ``suite train`` on a Ray cluster. Each checkpoint comes back to the driver's disk."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import NodeDiedError, ObjectLostError, WorkerCrashedError

from .. import _cluster, _native, _signals
from . import checkpoint, folders, log
from .jobs import Job, Steps

Files = dict[str, bytes]
"""Contents, by their paths within a job's folder."""
# A checkpoint that is ahead of its log would leave a gap there, so it is written last.
RESUMED_FROM = (checkpoint.SETTINGS, log.NAME, checkpoint.NAME)


def run(address: str, jobs: list[Job]) -> Steps:
    with _cluster.connected(address):
        # Ray would try a lost task again from its first arguments, and not from the latest files.
        # A process for each run gives JAX's memory back.
        task = ray.remote(num_cpus=1, max_retries=0, max_calls=1)(_work)

        def start(job: Job) -> Any:
            return task.remote(_native.VERSION, job, _read(job, RESUMED_FROM))

        running = {start(job): (job, 0) for job in jobs}
        while running:
            for stream in ray.wait(list(running), timeout=1)[0]:
                job, losses = running[stream]
                try:
                    steps, files = ray.get(next(stream))
                except (NodeDiedError, ObjectLostError, WorkerCrashedError):
                    if losses == _cluster.RETRIES:
                        raise
                    del running[stream]
                    running[start(job)] = (job, losses + 1)
                    continue
                _write(job, files)
                if steps is None:
                    del running[stream]
                yield job, steps


def _work(version: str, job: Job, files: Files) -> Iterator[tuple[int | None, Files]]:
    """Gives the run's files at each checkpoint, and at the end its policy and replays too."""
    _cluster.require_version(version)
    # The task has one of the node's CPUs, and XLA would start a thread for each.
    os.environ["PJRT_NPROC"] = "1"
    with tempfile.TemporaryDirectory() as output:
        job, sent = replace(job, output=Path(output)), None
        _write(job, files)
        for steps in job.train(_signals.Stop()):
            if sent != (saved := (job.folder / checkpoint.NAME).stat().st_mtime_ns):
                sent = saved
                yield steps, _read(job, RESUMED_FROM)
        job.evaluate()
        replays = [f"{job.draft.name}/{path.name}" for path in job.draft.iterdir()]
        yield None, _read(job, [folders.POLICY, *replays])


def _read(job: Job, names: Iterable[str]) -> Files:
    return {name: path.read_bytes() for name in names if (path := job.folder / name).exists()}


def _write(job: Job, files: Files) -> None:
    job.folder.mkdir(parents=True, exist_ok=True)
    with folders.locked(job.folder):
        shutil.rmtree(job.draft, ignore_errors=True)
        for name, data in files.items():
            (job.folder / name).parent.mkdir(exist_ok=True)
            _native.write_file(job.folder / name, data)
