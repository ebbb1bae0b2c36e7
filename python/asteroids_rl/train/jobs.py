"""One run of ``suite train``, and the processes that do such runs on this machine."""

import multiprocessing
import os
import shutil
import signal
import threading
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from .. import Policy, _native, _signals, evaluate
from . import checkpoint, curves, folders
from .options import Budget, Run
from .trainer import Trainer

TRAINING = "training"


@dataclass(frozen=True)
class Job:
    run: Run
    task: str
    steps: int
    episodes: int
    output: Path
    results: Path
    """``output``, or a zip."""

    def __str__(self) -> str:
        return f"{self.task}, seed {self.run.seed}"

    @property
    def folder(self) -> Path:
        return self.output / TRAINING / f"seed-{self.run.seed}" / self.task

    @property
    def draft(self) -> Path:
        """Where the result is until it is whole."""
        return self.folder / "unfinished-evaluation"

    @property
    def result(self) -> Path:
        return self.results / f"seed-{self.run.seed}" / self.task

    @property
    def is_done(self) -> bool:
        return _native.is_folder(self.result) and not self.draft.exists()

    def train(self, stop: _signals.Stop) -> Iterator[int]:
        """Yields its steps after each update, and leaves the last policy.

        Choosing among earlier ones would take steps beyond the budget.
        """
        is_new = not (self.folder / checkpoint.NAME).exists()
        trainer = Trainer(self.run) if is_new else Trainer(*checkpoint.load(self.folder))
        if left := self.steps - trainer.run.steps:
            yield from trainer.learn(self.folder, Budget(left, is_steps=True), stop)
        trainer.policy().save(self.folder / folders.POLICY)

    def evaluate(self) -> None:
        shutil.rmtree(self.draft, ignore_errors=True)
        evaluate(Policy.load(self.folder), self.task, self.episodes, output=self.draft)

    def publish(self) -> None:
        curves.hand_in(self.folder, self.draft)
        _native.move_folder(self.draft, self.result)


Steps = Generator[tuple[Job, int | None], None, None]
"""How far each job has come, and then None once its result is in its draft."""


def run_here(jobs: list[Job]) -> Steps:
    """A run on a core of its own does more for that core than one that is spread over several."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = sorted(os.sched_getaffinity(0)) if has_affinity else list(range(os.cpu_count() or 1))
    count = min(len(cores), len(jobs))
    free, waiting = [cores[first::count] for first in range(count)], list(jobs)
    context = multiprocessing.get_context("spawn")
    running: dict[Any, tuple[BaseProcess, Job, list[int]]] = {}
    try:
        while waiting or running:
            while waiting and free:
                job, share = waiting.pop(0), free.pop()
                ours, theirs = context.Pipe(duplex=False)
                worker = context.Process(target=_work, args=(job, share, theirs))
                worker.start()
                theirs.close()
                running[ours] = (worker, job, share)
            for pipe in wait(running):
                process, job, share = running[pipe]
                steps = _receive(pipe, job)
                if steps is None:
                    process.join()
                    free.append(running.pop(pipe)[2])
                yield job, steps
    finally:
        for process, _, _ in running.values():
            process.terminate()
        for process, _, _ in running.values():
            process.join()


def _receive(pipe: Any, job: Job) -> int | None:
    try:
        message: int | str | None = pipe.recv()
    except EOFError:
        message = "its process was stopped"
    if isinstance(message, str):
        raise RuntimeError(f"{job}: {message}")
    return message


def _work(job: Job, cores: list[int], pipe: Connection) -> None:
    """Sends its steps, and last of all None or an error's message."""
    # The parent hears Ctrl-C too, and then sends SIGTERM.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, cores)
    # The runs share any GPU.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    try:
        job.folder.mkdir(parents=True, exist_ok=True)
        with folders.locked(job.folder):
            with _signals.deferred() as stop:
                for steps in job.train(stop):
                    pipe.send(steps)
            job.evaluate()
    except Exception as error:
        pipe.send(str(error))
    else:
        pipe.send(None)


def _end_with_parent() -> None:
    """A killed parent stops nobody, and this process holds the lock that a resume needs."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
