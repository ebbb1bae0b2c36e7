"""``train``: one run or several, from the options to the report."""

import contextlib
import importlib
import os
import signal
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jax

from .. import _signals
from . import checkpoint, curves, folders, options, report
from .selection import BestPolicy
from .terminal import say
from .trainer import Trainer


def train(
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    seeds: int | None = None,
    env: str | os.PathLike[str] | None = None,
    rules: options.RulesLike | None = None,
    obs_type: str | None = None,
    env_options: Mapping[str, Any] | None = None,
    hyperparameters: Mapping[str, float] | None = None,
    reward: Mapping[str, float] | None = None,
    output: str | os.PathLike[str] | None = None,
    resume: str | os.PathLike[str] | None = None,
    tensorboard: bool = False,
) -> Path:
    """Does what ``asteroids train`` does, and returns the run's folder.

    It trains for ``minutes`` (5 by default) or for ``steps``. A new run has ``seed=0`` and
    ``env="Classic-v0"`` unless told otherwise. A mapping as ``rules`` changes the env's rules, and
    ``env_options`` its options. ``reward`` is what is learnt, and changes no score. With ``seeds``,
    the folder has that many runs, and a plot of them all. ``resume`` goes only with a length.
    """
    budget = options.budget(minutes, steps)
    if tensorboard:
        # Its absence must not leave a folder that holds half a run.
        importlib.import_module("tensorboardX")
    task: dict[str, Any] = {"env": env, "rules": rules, "obs_type": obs_type}
    task |= {"env_options": env_options, "hyperparameters": hyperparameters, "reward": reward}
    if resume is not None:
        settings = {"seed": seed, "seeds": seeds, **task, "output": output}
        if given := [name for name, value in settings.items() if value is not None]:
            raise ValueError(
                f"resume cannot be used with {', '.join(given)}: "
                "a resumed run keeps its own folder and settings"
            )
        with folders.locked(folders.named("resume", resume)) as folder:
            _run(Trainer(*checkpoint.load(folder)), folder, budget, tensorboard)
        return folder

    each = options.seeds(seed, seeds)
    trainer = Trainer(options.new_run(each[0], **task, steps=steps))
    with folders.new(output) as folder:
        if seeds is None:
            _run(trainer, folder, budget, tensorboard)
            return folder
        runs = [folder / f"seed-{number}" for number in each]
        for run in runs:
            folders.require_unused(run)
        for number, run in zip(each, runs, strict=True):
            if number != trainer.run.seed:
                trainer = Trainer(options.new_run(number, **task, steps=steps))
            with folders.new(run):
                random = _run(trainer, run, budget, tensorboard)
        curves.plot(folder / folders.CURVE, runs, trainer.run, random)
        say(f"{folder / folders.CURVE} has the curves of all {seeds} runs.")
    return folder


def _run(trainer: Trainer, folder: Path, budget: options.Budget, tensorboard: bool) -> float:
    """Trains, saves and reports. Returns the mean measure of random play."""
    run, best = trainer.run, BestPolicy(folder, trainer.run)
    with _signals.deferred() as stop:
        device = jax.default_backend()
        say(f"Training on {run.env} ({device}) into {folder}. Ctrl-C stops and saves.")
        try:
            for _ in trainer.learn(folder, budget, stop, best, tensorboard):
                pass
        except OSError:
            # A log that cannot be written must not cost what has been learnt.
            with contextlib.suppress(OSError):
                best.offer(trainer.save(folder))
            raise
        is_best = best.offer(trainer.policy())
        # All is saved, so Ctrl-C need not wait for the report.
        stop.interrupting = [signal.SIGINT]

        # A signal often ends the terminal or the `tee` that reads this, and the files still count.
        with contextlib.suppress(OSError):
            if is_best:
                say(f"Saved {folder / folders.POLICY}. Playing it...")
            else:
                say(f"Kept {folder / folders.POLICY}, which beats the latest policy. Playing it...")
        lines, random_measure = report.write(folder, run)
        with contextlib.suppress(OSError) if stop.received else contextlib.nullcontext():
            for line in lines:
                say(line)
    return random_measure
