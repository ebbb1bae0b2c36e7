"""Plays the games that PPO learns from, and makes batches of their steps."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from .. import AsteroidsVectorEnv
from .credit import Backdating
from .hyperparameters import Hyperparameters
from .networks import Layer, Network

Floats = NDArray[np.float32]
HELD_SHARE = 3 / 8
"""The share of a horizon that is held over to the next batch."""


class Steps(NamedTuple):
    """What was played, as (steps, envs, ...)."""

    inputs: Any
    memory: Any
    """Before the step."""
    first: Any
    """Whether the step begins an episode."""
    is_real: Any
    """False for the step after an episode's end, which only resets the env."""
    values: Any
    log_probabilities: Any
    actions: Any
    rewards: Any
    costs: Any
    goes_on: Any
    """False after a termination."""


class Batch(NamedTuple):
    """Sequences of steps, as (length, sequences, ...). Without a memory, each is one step long."""

    inputs: Any
    actions: Any
    log_probabilities: Any
    advantages: Any
    returns: Any
    is_real: Any
    first: Any
    memory: Any
    """Before each sequence's first step, as (1, sequences, size)."""

    def take(self, sequences: Any) -> "Batch":
        return Batch(*(part[:, sequences] for part in self))


class Episode(NamedTuple):
    score: float
    learnt_return: float
    cost: float
    measure: float
    """Its return under the task's own reward, within any limit on cost."""


def act(
    network: Network, layers: list[Layer], inputs: Any, noise: Any, memory: Any, first: Any
) -> tuple[jax.Array, Any]:
    """Each env's value, log probability and action as one row, and the next memory."""
    outputs, values, memory = network.outputs(layers, inputs[None], memory, first[None])
    actions = network.actions.sample(outputs[0], noise)
    log_probabilities = network.actions.log_probability(outputs[0], actions)
    return jnp.column_stack([values[0], log_probabilities, actions]), memory


def estimate_advantages(
    settings: Hyperparameters, steps: Steps, last_values: Floats, price: float
) -> Floats:
    """Generalised advantage estimation. Each cost is taken from the reward at this price."""
    # After a truncation the next value is the last observation's, as it should be, and the reset
    # step that follows cuts the sum off from the next episode.
    later = settings.discount * steps.goes_on * np.vstack([steps.values[1:], last_values])
    errors = steps.rewards - price * steps.costs + later - steps.values
    advantages: Floats = np.empty_like(steps.values)
    running = np.zeros_like(last_values)
    for t in reversed(range(len(errors))):
        running = steps.is_real[t] * (errors[t] + settings.discount * settings.gae_lambda * running)
        advantages[t] = running
    return advantages


class Actor:
    """Plays batches. ``envs`` must use next-step autoreset.

    ``measure`` gives the measure of the episode that has just ended in a slot, where that is not
    its score.
    """

    def __init__(
        self,
        envs: AsteroidsVectorEnv,
        network: Network,
        settings: Hyperparameters,
        measure: Callable[[int], float] | None,
        backdating: Backdating | None,
    ) -> None:
        self.envs, self.network, self.settings = envs, network, settings
        self._measure, self._backdating = measure, backdating
        self._act = jax.jit(partial(act, network))

    def reset(self, seed: int) -> None:
        count = self.settings.num_envs
        self._observations = self.envs.reset(seed=seed)[0]
        self._memory: Any = np.zeros((count, self.network.memory), np.float32)
        self._begins: Any = np.ones(count, np.bool_)
        self._ended: Any = ~self._begins
        self._sums = np.zeros((2, count))  # Of each running episode's rewards and costs.
        self._held: list[Steps] = []

    def play(self, layers: list[Layer], noise: Floats, price: float) -> tuple[Batch, Any, float]:
        """A batch, the episodes that ended meanwhile, and their steps' mean reward.

        The latest steps are held over to the next batch, by when their shots have hit or missed.
        """
        episodes: list[Episode] = []
        played, shot_lives = [], []
        for draws in noise:
            shot_lives.append(self._shot_lives())
            played.append(self._step(layers, draws, episodes))
        steps = Steps(*map(np.array, zip(*self._held, *played, strict=True)))
        mean_reward = float(steps.rewards[len(self._held) :].mean())
        if self._backdating:
            self._backdating.move(steps.rewards, np.array([*shot_lives, self._shot_lives()]))
        held = range(len(steps.rewards) - int(HELD_SHARE * len(noise)), len(steps.rewards))
        self._held = [Steps(*(part[t] for part in steps)) for t in held]

        seen = self.network.inputs(self._observations)
        last = np.asarray(self._act(layers, seen, noise[0], self._memory, self._begins)[0])
        advantages = estimate_advantages(self.settings, steps, last[:, 0], price)
        return self._batch(steps, advantages), episodes, mean_reward

    def _shot_lives(self) -> Any:
        return self._backdating and self._backdating.lives(self._observations)

    def _step(self, layers: list[Layer], noise: Floats, episodes: list[Episode]) -> Steps:
        """One step of every env. Episodes that end are added to ``episodes``."""
        before = self.network.inputs(self._observations), self._memory, self._begins, ~self._ended
        chosen, memory = map(np.asarray, self._act(layers, before[0], noise, *before[1:3]))
        actions = self.network.actions.for_env(chosen[:, 2:])
        self._observations, rewards, terminated, truncated, info = self.envs.step(actions)
        self._memory, self._begins, self._ended = memory, self._ended, terminated | truncated
        outcome = np.empty((2, len(rewards)), np.float32)
        outcome[0], outcome[1] = rewards, info.get("cost", 0)
        self._sums += outcome
        for slot in self._ended.nonzero()[0].tolist():
            score, (total_reward, total_cost) = info["score"][slot], self._sums[:, slot]
            measure = self._measure(slot) if self._measure else score
            episodes.append(Episode(score, total_reward, total_cost, measure))
            self._sums[:, slot] = 0
        values, log_probabilities = chosen[:, 0], chosen[:, 1]
        return Steps(
            *before, values, log_probabilities, chosen[:, 2:], outcome[0], outcome[1], ~terminated
        )

    def _batch(self, steps: Steps, advantages: Floats) -> Batch:
        """Of the oldest ``horizon`` steps."""
        normalised = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        returns, size = advantages + steps.values, self.settings.batch_steps
        parts = [steps.inputs, steps.actions, steps.log_probabilities, normalised, returns]
        parts = [part[: self.settings.horizon] for part in (*parts, steps.is_real, steps.first)]
        if self.network.memory:
            return Batch._make([*parts, steps.memory[:1]])
        parts = [part.reshape(1, size, *part.shape[2:]) for part in parts]
        return Batch._make([*parts, np.empty((1, size, 0), np.float32)])
