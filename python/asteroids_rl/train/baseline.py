"""``asteroids suite train``: the trainer on every task of the suite."""

import contextlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from tqdm import tqdm

from _asteroids_rl.text import printable

from .. import _native, suite
from . import checkpoint, curves, folders, options
from .hyperparameters import Hyperparameters, number
from .jobs import TRAINING, Job, Steps, run_here
from .terminal import say

CURVES = "curves.png"


def train(
    output: str | os.PathLike[str],
    *,
    steps: int = 10_000_000,
    seeds: int = 1,
    episodes: int = suite.EPISODES,
    tasks: Sequence[str] | None = None,
    version: int | None = None,
    obs_type: str | None = None,
    hyperparameters: Mapping[str, float] | None = None,
    reward: Mapping[str, float] | None = None,
    ray: str | None = None,
) -> Path:
    """Trains and evaluates the baseline, or goes on with it, and returns the folder to score.

    ``ray`` is a cluster's address. Without one it spawns processes, so a script must call it under
    ``if __name__ == "__main__":``.
    """
    results, steps = folders.named("output", output), number("steps", steps, int, 1)
    folder = results.with_name(f"{results.stem}-training") if folders.is_zip(results) else results
    episodes = number("episodes", episodes, int, 1, 1_000_000)
    tasks, version = _native.select_suite(suite._selection(tasks, version))
    runner: Callable[[list[Job]], Steps] = run_here
    if ray is not None:
        from . import on_ray

        runner = partial(on_ray.run, ray)
    changes = dict(hyperparameters or {})
    jobs = []
    for seed in options.seeds(0, seeds):
        for task in tasks:
            # The protocol allows no other reward on the task of exploration.
            learnt = None if task.startswith("Sparse-") else reward
            run = options.new_run(seed, task, None, obs_type, None, changes, learnt, steps)
            # Whole updates, and no more steps than the budget has.
            batch = Hyperparameters(**run.hyperparameters).batch_steps
            jobs.append(Job(run, task, max(1, steps // batch) * batch, episodes, folder, results))
    asked = {"steps": steps, "episodes": episodes, "obs_type": obs_type, "reward": reward}
    if results.exists() and not folder.exists():
        raise FileExistsError(f"{printable(results)} already exists: name another zip")
    folder.mkdir(parents=True, exist_ok=True)
    with folders.locked(folder):
        _claim(folder, json.loads(json.dumps(asked | {"hyperparameters": changes}, default=dict)))
        say(f"Training {len(jobs)} runs into {folder}. After Ctrl-C, the same command goes on.")
        if left := [job for job in jobs if not job.is_done]:
            _run_all(left, runner)
        for result in {job.result.parent for job in jobs}:
            _native.write_suite_manifest(result, (tasks, version))
        if left or not (folder / CURVES).exists():
            _plot(folder / CURVES, jobs, {task: suite.VERSIONS[version][task] for task in tasks})
    return results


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


def _run_all(jobs: list[Job], run: Callable[[list[Job]], Steps]) -> None:
    # The slowest start first, so that no core waits for them at the end.
    jobs = sorted(jobs, key=lambda job: -job.run.hyperparameters["memory"])
    done, total = dict.fromkeys(map(str, jobs), 0), sum(job.steps for job in jobs)
    bar = tqdm(total=total, unit=" steps", unit_scale=True, smoothing=0, leave=False, disable=None)
    with bar, contextlib.closing(run(jobs)) as progress:
        for job, steps in progress:
            if steps is None:
                job.publish()
                with bar.external_write_mode():
                    say(f"{job}: trained and evaluated")
            earlier, done[str(job)] = done[str(job)], steps or job.steps
            bar.update(done[str(job)] - earlier)


def _plot(path: Path, jobs: list[Job], tasks: dict[str, suite.References]) -> None:
    figure = Figure(figsize=(12, 5.2), layout="constrained")
    figure.suptitle("The latest training episodes, from random (0) to the planner (1)")
    grid = figure.subplots(-(-len(tasks) // 4), min(4, len(tasks)), sharey=True, squeeze=False)
    for axes, task in zip(grid.flat, tasks, strict=False):
        runs = [job for job in jobs if job.task == task]
        column, scale = curves.measure_column(runs[0].run), tasks[task].normalised
        curves.draw(axes, [job.folder for job in runs], column, scale)
        axes.set_title(
            task + ", on its training rules" * ("evaluation_rules" in runs[0].run.options)
        )
    curves.save(figure, path)
