"""A training run, from its options to its report."""

import contextlib
import dataclasses
import importlib
import os
import time
from pathlib import Path
from typing import Any

import jax
import numpy as np

from .. import AsteroidsVectorEnv, Policy, Rules
from . import checkpoint, folders, options, ppo, report, schedule
from .checkpoint import Run
from .log import Log
from .networks import Network, PixelNetwork, StateNetwork
from .progress import Progress
from .selection import BestPolicy
from .stopping import Stop, deferred_signals
from .terminal import say

SETUPS: dict[str, tuple[Network, ppo.Hyperparameters]] = {
    "state": (StateNetwork(), ppo.Hyperparameters()),
    "pixels": (
        PixelNetwork(),
        ppo.Hyperparameters(num_envs=64, minibatch=256, learning_rate=0.002, compile_loop=False),
    ),
}
# Points alone would favour the saucer fifty to one over a large rock, and say nothing of dying.
REWARD = {"points": 0.002, "rocks_hit": 0.4, "ships_lost": -8.0}
CHECKPOINT_SECONDS = 30
# Validation is spaced by steps, and not by the clock, so that a run of fixed steps repeats.
MIN_UPDATES_PER_VALIDATION = 100
STEPS_PER_VALIDATION_STEP = 30


def train(
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    env: str | os.PathLike[str] | None = None,
    rules: options.RulesLike | None = None,
    obs_type: str | None = None,
    output: str | os.PathLike[str] | None = None,
    resume: str | os.PathLike[str] | None = None,
    tensorboard: bool = False,
) -> Path:
    """Does what ``asteroids train`` does, and returns the run's folder.

    It trains for ``minutes`` (5 by default) or for ``steps``. A new run has ``seed=0``,
    ``env="Classic-v0"`` and ``obs_type="state"`` unless told otherwise, and a mapping as ``rules``
    changes the env's rules. ``resume`` goes with none of those four, nor with ``output``.
    """
    budget = options.budget(minutes, steps)
    if tensorboard:
        # Its absence must not leave a folder that holds half a run.
        importlib.import_module("tensorboardX")
    with deferred_signals() as stop, contextlib.ExitStack() as stack:
        if resume is None:
            trainer = _Trainer(options.new_run(seed, env, rules, obs_type))
            folder = stack.enter_context(folders.new(output))
            # Before any other file, so that whatever a killed run leaves can be resumed.
            checkpoint.save(folder, trainer.run, trainer.learner)
        else:
            options.refuse_with_resume(
                seed=seed, env=env, rules=rules, obs_type=obs_type, output=output
            )
            folder = stack.enter_context(folders.locked(folders.named("resume", resume)))
            trainer = _Trainer(*checkpoint.load(folder))
        run = trainer.run
        best = BestPolicy(folder, run)
        log = stack.enter_context(contextlib.closing(Log(folder, tensorboard, run.steps)))

        device = jax.default_backend()
        say(f"Training on {run.env} ({device}) into {folder}. Ctrl-C stops and saves.")
        try:
            trainer.learn(folder, budget, log, best, stop)
        except OSError:
            # A log that cannot be written must not cost what has been learnt.
            with contextlib.suppress(OSError):
                best.offer(trainer.save(folder, log))
            raise
        is_best = best.offer(trainer.save(folder, log))
        stop.is_saved = True

        # A signal often ends the terminal or the `tee` that reads this, and the files still count.
        with contextlib.suppress(OSError):
            if is_best:
                say(f"Saved {folder / folders.POLICY}. Playing it...")
            else:
                say(f"Kept {folder / folders.POLICY}, which beats the latest policy. Playing it...")
        lines = report.write(folder, run, log)
        with contextlib.suppress(OSError) if stop.received else contextlib.nullcontext():
            for line in lines:
                say(line)
    return folder


class _Trainer:
    """A run, with its learner and envs."""

    def __init__(self, run: Run, arrays: list[Any] | None = None) -> None:
        if run.obs_type not in SETUPS:
            raise ValueError(f"obs_type must be one of {list(SETUPS)}, not {run.obs_type!r}")
        self.run, self.rules = run, Rules(run.rules)
        self.network, self.settings = SETUPS[run.obs_type]
        # A resumed run must not play the games of its beginning again.
        self.rng = np.random.default_rng([run.seed, run.steps])
        self.learner = ppo.new_learner(self.network, self.rng)
        if arrays is not None:
            self.learner = checkpoint.restored(arrays, self.learner)
        keywords: dict[str, Any] = {"reward": REWARD, **run.options, "obs_type": run.obs_type}
        self.envs = AsteroidsVectorEnv(self.settings.num_envs, rules=self.rules, **keywords)

    def learn(
        self, folder: Path, budget: options.Budget, log: Log, best: BestPolicy, stop: Stop
    ) -> None:
        """Until the budget is spent or a signal comes."""
        run, before = self.run, dataclasses.replace(self.run)
        start = saved = time.monotonic()
        validated_steps = run.steps

        def share_done() -> float:
            return budget.share(run.steps - before.steps, time.monotonic() - start)

        def rate_scale() -> float:
            earlier = budget.share(before.steps, before.seconds)
            run.rate_scale = schedule.rate_scale(share_done(), earlier, before.rate_scale)
            return run.rate_scale

        updates = ppo.learn(
            self.envs, self.network, self.learner, self.settings, self.rng, rate_scale
        )
        with contextlib.closing(Progress(run, log)) as progress:
            for update in updates:
                now = time.monotonic()
                self.learner = update.learner
                run.steps, run.seconds = run.steps + update.steps, before.seconds + now - start
                is_last = share_done() >= 1 or stop.received is not None
                progress.add(update, share_done(), is_last)
                if is_last:
                    return
                must_validate = run.steps - validated_steps >= max(
                    MIN_UPDATES_PER_VALIDATION * update.steps,
                    STEPS_PER_VALIDATION_STEP * best.validation_steps,
                )
                if must_validate or now - saved >= CHECKPOINT_SECONDS:
                    policy, saved = self.save(folder, log), now
                    if must_validate:
                        best.offer(policy)
                        validated_steps = run.steps

    def save(self, folder: Path, log: Log) -> Policy:
        """Writes the checkpoint, and returns the policy that it holds."""
        # First, since it refuses weights that have become NaN.
        layers, frameskip = jax.device_get(self.learner.layers), self.envs.options["frameskip"]
        policy = self.network.policy(layers, self.rules, frameskip=frameskip)
        checkpoint.save(folder, self.run, self.learner)
        log.publish()
        return policy
