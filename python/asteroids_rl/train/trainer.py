"""A run with its learner and envs: the loop around ``ppo.learn``, which logs and saves."""

import contextlib
import dataclasses
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np

from .. import AsteroidsVectorEnv, Policy, Rules
from .._signals import Stop
from . import allocator, checkpoint, credit, networks, ppo, schedule, selection, self_play
from .actor import Actor
from .hyperparameters import Hyperparameters
from .log import Log
from .options import POINTS, Budget, Run
from .progress import LOG_UPDATES, Progress

CHECKPOINT_SECONDS = 30
YARDSTICK_GAMES = 2
"""Against the autopilot, after each update. Self-play's own games come out even at any strength."""


class Trainer:
    def __init__(self, run: Run, arrays: list[Any] | None = None) -> None:
        self.run, self.rules = run, Rules(run.rules)
        self.settings = Hyperparameters(**run.hyperparameters)
        keywords: dict[str, Any] = run.options | {"reward": run.reward, "obs_type": run.obs_type}
        self.envs = AsteroidsVectorEnv(self.settings.num_envs, rules=self.rules, **keywords)
        self.network = networks.for_envs(self.envs, run.rules, self.settings)
        backdating = credit.backdating(run.rules, self.envs.options)
        measure = None
        if run.measure_name != "score" and not run.has_opponents:
            own = {"reward": run.options.get("reward", POINTS)}
            measure = partial(self.envs._batch.measure, own)
        self.actor = Actor(self.envs, self.network, self.settings, measure, backdating)
        # A resumed run must not play the games of its beginning again.
        self.rng = np.random.default_rng([run.seed, run.steps])
        self.learner = ppo.new_learner(self.network, self.rng)
        if arrays is not None:
            self.learner = checkpoint.restored(arrays, self.learner)

    def learn(
        self,
        folder: Path,
        budget: Budget,
        stop: Stop,
        best: selection.BestPolicy | None = None,
        tensorboard: bool = False,
    ) -> Iterator[int]:
        """Yields the run's steps after each update, until the budget is spent or a signal comes.

        With ``best``, it shows a progress bar, and offers policies along the way.
        """
        allocator.keep_freed_memory()
        run, saved = self.run, time.monotonic()
        if not (folder / checkpoint.NAME).exists():
            checkpoint.begin(folder, run, self.learner)
        with (
            contextlib.closing(Log(folder, tensorboard, run.steps)) as log,
            contextlib.closing(Progress(run, log, has_bar=best is not None)) as progress,
        ):
            for update, share_done in self._updates(budget):
                is_last = share_done >= 1 or stop.received is not None
                is_logged = run.steps % (LOG_UPDATES * self.settings.batch_steps) == 0
                progress.add(update, self._measures(update), is_logged or is_last)
                progress.show(share_done, is_last)
                must_validate = best is not None and not is_last and best.is_due()
                if is_last or must_validate or time.monotonic() - saved >= CHECKPOINT_SECONDS:
                    policy, saved = self.save(folder), time.monotonic()
                    log.publish()
                    if best and must_validate:
                        best.offer(policy)
                yield run.steps
                if is_last:
                    return

    def _updates(self, budget: Budget) -> Iterator[tuple[ppo.Update, float]]:
        """Each update, once it is counted in the run, with the share of the budget then spent."""
        run, before, start = self.run, dataclasses.replace(self.run), time.monotonic()
        pool = self_play.Pool(self.envs)

        def share_done() -> float:
            return budget.share(run.steps - before.steps, time.monotonic() - start)

        def rate_scale() -> float:
            earlier = budget.share(before.steps, before.seconds)
            run.rate_scale = schedule.rate_scale(share_done(), earlier, before.rate_scale)
            return run.rate_scale

        def seat_earlier_selves(layers: list[networks.Layer]) -> None:
            if self.envs.players > 1:
                pool.follow(lambda: self.policy(layers))

        for update in ppo.learn(
            self.actor, self.learner, self.rng, rate_scale, run.multiplier, seat_earlier_selves
        ):
            self.learner, run.multiplier = update.learner, update.multiplier
            run.steps += self.settings.batch_steps
            run.seconds = before.seconds + time.monotonic() - start
            yield update, share_done()

    def _measures(self, update: ppo.Update) -> list[float]:
        if not self.run.has_opponents:
            return [episode.measure for episode in update.episodes]
        salt = f"step {self.run.steps}"
        return list(selection.play(self.policy(), self.run, YARDSTICK_GAMES, salt).measures)

    def policy(self, layers: list[networks.Layer] | None = None) -> Policy:
        """These layers or else the latest, with the task that they are for."""
        layers = jax.device_get(layers or self.learner.layers)
        return self.network.policy(layers, rules=self.rules, **self.run.options)

    def save(self, folder: Path) -> Policy:
        """Writes the checkpoint, and returns the policy that it holds."""
        # First, since it refuses weights that have become NaN.
        policy = self.policy()
        checkpoint.save(folder, self.run, self.learner)
        return policy
