"""A run with its learner and envs: the loop around ``ppo.learn``, which logs and saves."""

import contextlib
import dataclasses
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np

from .. import AsteroidsVectorEnv, Policy, Rules
from . import (
    allocator,
    checkpoint,
    distributions,
    hyperparameters,
    networks,
    ppo,
    schedule,
    self_play,
)
from .checkpoint import Run
from .log import Log
from .options import Budget, shaped_reward
from .progress import Progress
from .selection import BestPolicy
from .stopping import Stop

CHECKPOINT_SECONDS = 30
# Validation is spaced by steps, and not by the clock, so that a run of fixed steps repeats.
MIN_UPDATES_PER_VALIDATION = 100
STEPS_PER_VALIDATION_STEP = 30


class Trainer:
    def __init__(self, run: Run, arrays: list[Any] | None = None) -> None:
        self.run, self.rules = run, Rules(run.rules)
        usual = hyperparameters.defaults(run.obs_type, self.rules.to_dict(), run.options)
        self.settings = usual.changed(run.hyperparameters)
        reward = run.reward or run.options.get("reward", shaped_reward(self.rules))
        run.hyperparameters, run.reward = dataclasses.asdict(self.settings), reward
        keywords: dict[str, Any] = run.options | {"reward": reward, "obs_type": run.obs_type}
        self.envs = AsteroidsVectorEnv(self.settings.num_envs, rules=self.rules, **keywords)
        shot_ticks = round(60 * self.rules.shot_life)
        self.shot_steps = self.settings.backdate * shot_ticks / self.envs.options["frameskip"]
        actions = distributions.for_task(run.rules, run.options)
        self.network = networks.for_envs(self.envs, run.rules, self.settings, actions)
        # A resumed run must not play the games of its beginning again.
        self.rng = np.random.default_rng([run.seed, run.steps])
        self.learner = ppo.new_learner(self.network, self.rng)
        if arrays is not None:
            self.learner = checkpoint.restored(arrays, self.learner)

    def learn(
        self,
        folder: Path,
        budget: Budget,
        log: Log,
        stop: Stop,
        best: BestPolicy | None,
        tell: Callable[[int], None] | None = None,
    ) -> None:
        """Until the budget is spent or a signal comes. ``tell`` takes the progress bar's place."""
        allocator.keep_freed_memory()
        run, before = self.run, dataclasses.replace(self.run)
        start = saved = time.monotonic()
        validated_steps = run.steps

        def share_done() -> float:
            return budget.share(run.steps - before.steps, time.monotonic() - start)

        def rate_scale() -> float:
            earlier = budget.share(before.steps, before.seconds)
            run.rate_scale = schedule.rate_scale(share_done(), earlier, before.rate_scale)
            return run.rate_scale

        pool = self_play.Pool(self.envs)

        def seat_earlier_selves(layers: list[networks.Layer]) -> None:
            pool.follow(lambda: self._policy_of(layers))

        updates = ppo.learn(
            self.envs,
            self.network,
            self.learner,
            self.settings,
            self.rng,
            rate_scale,
            run.multiplier,
            seat_earlier_selves if self.envs.players > 1 else None,
            self.shot_steps,
        )
        with contextlib.closing(Progress(run, log, has_bar=tell is None)) as progress:
            for update in updates:
                now = time.monotonic()
                self.learner, run.multiplier = update.learner, update.multiplier
                run.steps, run.seconds = run.steps + update.steps, before.seconds + now - start
                is_last = share_done() >= 1 or stop.received is not None
                progress.add(update, share_done(), is_last)
                if tell:
                    tell(run.steps)
                if is_last:
                    return
                must_validate = best is not None and run.steps - validated_steps >= max(
                    MIN_UPDATES_PER_VALIDATION * update.steps,
                    STEPS_PER_VALIDATION_STEP * best.validation_steps,
                )
                if must_validate or now - saved >= CHECKPOINT_SECONDS:
                    policy, saved = self.save(folder, log), now
                    if best and must_validate:
                        best.offer(policy)
                        validated_steps = run.steps

    def policy(self) -> Policy:
        """The latest network, with the task that it is for."""
        return self._policy_of(self.learner.layers)

    def _policy_of(self, layers: list[networks.Layer]) -> Policy:
        return self.network.policy(jax.device_get(layers), rules=self.rules, **self.run.options)

    def save(self, folder: Path, log: Log) -> Policy:
        """Writes the checkpoint, and returns the policy that it holds."""
        # First, since it refuses weights that have become NaN.
        policy = self.policy()
        checkpoint.save(folder, self.run, self.learner)
        log.publish()
        return policy
