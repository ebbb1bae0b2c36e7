"""``asteroids suite train``: the trainer on every task of the suite, a process for each run."""

import contextlib
import json
import multiprocessing
import os
import shutil
import signal
from collections.abc import Mapping, MutableSequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from tqdm import tqdm

from _asteroids_rl.text import printable

from .. import Policy, _native, evaluate, suite
from . import checkpoint, curves, folders, options
from .hyperparameters import Hyperparameters
from .log import Log
from .stopping import deferred_signals
from .terminal import say
from .trainer import Trainer

SMALL_BUDGET_BELOW = 10_000_000
FOR_SMALL_BUDGETS = {"num_envs": 128, "minibatch": 512, "passes": 4, "learning_rate": 0.005}
"""Steps are scarce, so updates are frequent, and each step is used several times."""
FOR_LARGE_BUDGETS = {"passes": 0.5}
"""Time is scarce, and a fresh step is cheaper to play than an old one is to learn from."""
TRAINING = "training"
CURVES = "curves.png"


@dataclass(frozen=True)
class _Job:
    run: checkpoint.Run
    task: str
    steps: int
    episodes: int
    output: Path

    @property
    def folder(self) -> Path:
        return self.output / TRAINING / f"seed-{self.run.seed}" / self.task

    @property
    def result(self) -> Path:
        return self.output / f"seed-{self.run.seed}" / self.task


def train(
    output: str | os.PathLike[str],
    *,
    steps: int = 100_000_000,
    seeds: int = 1,
    episodes: int = suite.EPISODES,
    obs_type: str | None = None,
    hyperparameters: Mapping[str, float] | None = None,
    reward: Mapping[str, float] | None = None,
) -> Path:
    """Trains and evaluates the baseline, or goes on with it, and returns the folder to score.

    It spawns processes, so a script must call it under ``if __name__ == "__main__":``.
    """
    folder, steps = folders.named("output", output), int(options.budget(None, steps).amount)
    episodes = options.whole("episodes", episodes, 1, 1_000_000)
    suited = FOR_SMALL_BUDGETS if steps < SMALL_BUDGET_BELOW else FOR_LARGE_BUDGETS
    changes = {**({} if obs_type == "pixels" else suited), **(hyperparameters or {})}
    jobs = []
    for seed in options.seeds(0, seeds):
        for task in suite.TASKS:
            # The protocol allows no other reward on the task of exploration.
            learnt = None if task == "Sparse-v0" else reward
            run = options.new_run(seed, task, None, obs_type, None, changes, learnt, is_tuned=False)
            # Whole updates, and no more steps than the budget has.
            batch = Hyperparameters(**run.hyperparameters).batch_steps
            jobs.append(_Job(run, task, max(1, steps // batch) * batch, episodes, folder))
    asked = {"steps": steps, "episodes": episodes, "obs_type": obs_type, "reward": reward}
    folder.mkdir(parents=True, exist_ok=True)
    with folders.locked(folder):
        _claim(folder, json.loads(json.dumps(asked | {"hyperparameters": changes}, default=dict)))
        say(f"Training {len(jobs)} runs into {folder}. After Ctrl-C, the same command goes on.")
        _run_all([job for job in jobs if not job.result.exists()])
        _plot(folder / CURVES, jobs)
    return folder


def _claim(folder: Path, settings: dict[str, Any]) -> None:
    """Makes sure that ``folder`` is empty, or holds work with these same settings."""
    path = folder / TRAINING / checkpoint.SETTINGS
    if not path.exists():
        if any(it.name != ".lock" for it in folder.iterdir()):
            raise FileExistsError(f"{printable(folder)} is not empty: name another folder")
        path.parent.mkdir()
        _native.write_file(path, json.dumps(settings, indent=2).encode())
    for key, stored in json.loads(path.read_bytes()).items():
        if settings.get(key) != stored:
            raise ValueError(
                f"{printable(folder)} was begun with {key} = {stored}, and not "
                f"{settings.get(key)}: name another folder"
            )


def _run_all(jobs: list[_Job]) -> None:
    """A run on a core of its own does more for that core than one that is spread over several."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = sorted(os.sched_getaffinity(0)) if has_affinity else list(range(os.cpu_count() or 1))
    count = min(len(cores), len(jobs))
    free = [cores[first::count] for first in range(count)]
    context = multiprocessing.get_context("spawn")
    done = context.RawArray("q", len(jobs))
    # The slowest start first, so that no core waits for them at the end.
    waiting = sorted(enumerate(jobs), key=lambda it: -it[1].run.hyperparameters["memory"])
    running: dict[Any, tuple[BaseProcess, _Job, list[int]]] = {}
    total = sum(job.steps for job in jobs)
    bar = tqdm(total=total, unit=" steps", unit_scale=True, smoothing=0, leave=False, disable=None)
    try:
        while waiting or running:
            while waiting and free:
                (index, job), share = waiting.pop(0), free.pop()
                ours, theirs = context.Pipe(duplex=False)
                worker = context.Process(target=_work, args=(job, share, done, index, theirs))
                worker.start()
                theirs.close()
                running[ours] = (worker, job, share)
            for pipe in wait(running, timeout=1):
                process, job, share = running.pop(pipe)
                _finish(pipe, process, job)
                free.append(share)
                with bar.external_write_mode():
                    say(f"{job.task}, seed {job.run.seed}: trained and evaluated")
            bar.update(sum(done) - bar.n)
    finally:
        bar.close()
        for process, _, _ in running.values():
            process.terminate()
        for process, _, _ in running.values():
            process.join()


def _finish(pipe: Any, process: BaseProcess, job: _Job) -> None:
    try:
        error = pipe.recv()
    except EOFError:
        error = "its process was stopped"
    process.join()
    if error is not None:
        raise RuntimeError(f"{job.task}, seed {job.run.seed}: {error}")


def _work(
    job: _Job, cores: list[int], done: MutableSequence[int], index: int, pipe: Connection
) -> None:
    # The parent hears Ctrl-C too, and then sends SIGTERM.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, cores)
    # The runs share any GPU.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    try:
        job.folder.mkdir(parents=True, exist_ok=True)
        with folders.locked(job.folder):
            _evaluate(job, _learn(job, lambda steps: done.__setitem__(index, steps)))
    except Exception as error:
        pipe.send(str(error))
    else:
        pipe.send(None)


def _learn(job: _Job, tell: Any) -> Policy:
    """The last policy counts: choosing among earlier ones would take steps beyond the budget."""
    is_new = not (job.folder / checkpoint.NAME).exists()
    trainer = Trainer(job.run) if is_new else Trainer(*checkpoint.load(job.folder))
    with deferred_signals() as stop:
        if is_new:
            checkpoint.begin(job.folder, trainer.run, trainer.learner)
        with contextlib.closing(Log(job.folder, False, trainer.run.steps)) as log:
            if left := job.steps - trainer.run.steps:
                trainer.learn(job.folder, options.budget(None, left), log, stop, None, tell)
            policy = trainer.save(job.folder, log)
        policy.save(job.folder / folders.POLICY)
    tell(job.steps)
    return policy


def _evaluate(job: _Job, policy: Policy) -> None:
    """The result appears only when it is whole."""
    draft = job.folder / "unfinished-evaluation"
    shutil.rmtree(draft, ignore_errors=True)
    evaluate(policy, job.task, job.episodes, output=draft)
    job.result.parent.mkdir(exist_ok=True)
    draft.rename(job.result)


def _plot(path: Path, jobs: list[_Job]) -> None:
    figure = Figure(figsize=(12, 5.2), layout="constrained")
    figure.suptitle("The latest training episodes, from random (0) to the planner (1)")
    for axes, task in zip(figure.subplots(2, 4, sharey=True).flat, suite.TASKS, strict=True):
        runs = [job for job in jobs if job.task == task]
        # The log has the return of the reward that was learnt, which may not be the task's.
        column = "return" if "reward" in runs[0].run.options else "score"
        if column == "score" or runs[0].run.reward == runs[0].run.options["reward"]:
            curves.draw(
                axes, [job.folder for job in runs], column, suite.REFERENCES[task].normalised
            )
        notes = {"cost_limit": ", with no limit", "evaluation_rules": ", on its training rules"}
        axes.set_title(task + "".join(notes.get(key, "") for key in runs[0].run.options))
    curves.save(figure, path)
