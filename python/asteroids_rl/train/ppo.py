"""Proximal policy optimisation, from top to bottom."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray

from .. import AsteroidsVectorEnv
from . import credit
from .hyperparameters import Hyperparameters
from .networks import Layer, Network

# Asynchronous dispatch would put playing and learning in one queue, on one core.
jax.config.update("jax_cpu_enable_async_dispatch", False)  # type: ignore[no-untyped-call, unused-ignore]

Floats = NDArray[np.float32]


class Learner(NamedTuple):
    """Everything that has been learnt, which is what a checkpoint keeps."""

    layers: list[Layer]
    optimiser: Any

    def after(self, gradients: list[Layer], rate: float, input_rate: float = 1) -> "Learner":
        """One step of descent. The first layer's is ``input_rate`` times as long."""
        changes, state = optimiser().update(gradients, self.optimiser, self.layers)
        changes[0] = tuple(input_rate * change for change in changes[0])
        layers = jax.tree.map(lambda old, change: old + rate * change, self.layers, changes)
        return Learner(layers, state)


class Batch(NamedTuple):
    """Sequences of steps, as (length, sequences, ...). Without a memory, each is one step long."""

    inputs: Any
    actions: Any
    log_probabilities: Any
    advantages: Any
    returns: Any
    is_real: Any
    """0 for the step after an episode's end, which only resets the env."""
    first: Any
    """Whether the step begins an episode."""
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


class Update(NamedTuple):
    learner: Learner
    episodes: list[Episode]
    """Those that ended during it."""
    mean_reward: float
    entropy: float
    value_loss: float
    multiplier: float = 0.0
    """The reward that the learner gives up to avoid a whole limit's worth of cost."""


def optimiser() -> optax.GradientTransformation:
    """Muon, which learns faster here than Adam does. ``Learner.after`` applies the rate."""
    return optax.chain(optax.clip_by_global_norm(1.0), optax.contrib.muon(1.0, beta=0.9))


def new_learner(network: Network, rng: np.random.Generator) -> Learner:
    layers = network.initial(rng)
    return Learner(layers, optimiser().init(layers))


def minibatches(
    batch: Batch, settings: Hyperparameters, rng: np.random.Generator
) -> tuple[NDArray[np.int32], Floats]:
    """The sequences of each minibatch, and their weights in the loss."""
    length, count = batch.advantages.shape
    width = settings.minibatch // length
    wanted = width * max(1, int(settings.passes * count / width))
    if settings.passes >= 1:
        order = np.concatenate([rng.permutation(count) for _ in range(0, wanted, count)])[:wanted]
        weights = np.ones(wanted)
    else:
        # Most of the gradient comes from the few steps with large advantages. Those are drawn more
        # often and weighted less, which keeps the gradient's mean.
        priorities = np.sqrt(np.mean(batch.advantages**2, 0, np.float64)) + 0.3
        bounds = np.cumsum(priorities)
        points = (np.arange(wanted) + rng.random()) / wanted * bounds[-1]
        order = rng.permutation(np.searchsorted(bounds[:-1], points))
        weights = priorities.mean() / priorities[order]
    return order.astype(np.int32).reshape(-1, width), weights.astype(np.float32).reshape(-1, width)


def act(
    network: Network, layers: list[Layer], inputs: Any, noise: Any, memory: Any, first: Any
) -> tuple[jax.Array, Any]:
    """Each env's value, log probability and action as one row, and the next memory."""
    outputs, values, memory = network.outputs(layers, inputs[None], memory, first[None])
    actions = network.actions.sample(outputs[0], noise)
    log_probabilities = network.actions.log_probability(outputs[0], actions)
    return jnp.column_stack([values[0], log_probabilities, actions]), memory


def estimate_advantages(
    settings: Hyperparameters, rewards: Floats, values: Floats, goes_on: Floats, is_real: Floats
) -> Floats:
    """Generalised advantage estimation. ``values`` has one more step than the others."""
    # After a truncation the next value is the last observation's, as it should be, and the reset
    # step that follows cuts the sum off from the next episode.
    advantages, running = np.empty_like(rewards), np.zeros_like(rewards[0])
    for t in reversed(range(len(rewards))):
        td_error = rewards[t] + settings.discount * goes_on[t] * values[t + 1] - values[t]
        running = is_real[t] * (td_error + settings.discount * settings.gae_lambda * running)
        advantages[t] = running
    return advantages


class Actor:
    """Plays batches. ``envs`` must use next-step autoreset.

    ``measure`` gives the measure of the episode that has just ended in a slot, where that is not
    its score. ``shot_steps`` is a shot's life: with one, a hit is rewarded at the step that fired.
    """

    def __init__(
        self,
        envs: AsteroidsVectorEnv,
        network: Network,
        settings: Hyperparameters,
        measure: Callable[[int], float] | None,
        shot_steps: float,
    ) -> None:
        self.envs, self.network, self.settings = envs, network, settings
        self._measure, self._shot_steps = measure, shot_steps
        self._act = jax.jit(partial(act, network))

    def reset(self, seed: int) -> None:
        count = self.settings.num_envs
        self._observations = self.envs.reset(seed=seed)[0]
        self._memory: Any = np.zeros((count, self.network.memory), np.float32)
        self._begins: Any = np.ones(count, np.bool_)
        self._ended: Any = ~self._begins
        self._sums = np.zeros((2, count))  # Of each running episode's rewards and costs.

    def play(self, layers: list[Layer], noise: Floats, price: float) -> tuple[Batch, Any, float]:
        """A batch, the episodes that ended in it, and its mean reward. Each cost has this price."""
        network, (horizon, count) = self.network, noise.shape[:2]
        seen, first_memory = network.inputs(self._observations), self._memory
        inputs, actions = np.empty((horizon, *seen.shape), seen.dtype), np.empty_like(noise)
        log_probabilities, rewards, is_real, goes_on = np.empty((4, horizon, count), np.float32)
        values = np.empty((horizon + 1, count), np.float32)
        first = np.empty((horizon, count), np.bool_)
        episodes: list[Episode] = []
        total_reward = 0.0
        shot_lives = [credit.shot_lives(self._observations)] if self._shot_steps else []
        for t in range(horizon):
            inputs[t], first[t], is_real[t] = seen, self._begins, ~self._ended
            chosen, self._memory = self._act(layers, seen, noise[t], self._memory, self._begins)
            chosen = np.asarray(chosen)
            values[t], log_probabilities[t], actions[t] = chosen[:, 0], chosen[:, 1], chosen[:, 2:]
            reward, cost, terminated = self._step(network.actions.for_env(actions[t]), episodes)
            rewards[t], goes_on[t] = reward - price * cost, ~terminated
            seen = network.inputs(self._observations)
            total_reward += reward.sum()
            if self._shot_steps:
                shot_lives.append(credit.shot_lives(self._observations))
        last = self._act(layers, seen, noise[0], self._memory, self._begins)[0]
        values[-1] = np.asarray(last)[:, 0]
        if self._shot_steps:
            rewards = credit.backdated(rewards, np.array(shot_lives), self._shot_steps)

        advantages = estimate_advantages(self.settings, rewards, values, goes_on, is_real)
        returns = advantages + values[:-1]
        normalised = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        parts = [inputs, actions, log_probabilities, normalised, returns, is_real, first]
        if not network.memory:
            parts = [part.reshape(1, rewards.size, *part.shape[2:]) for part in parts]
            first_memory = np.empty((rewards.size, 0), np.float32)
        parts.append(np.asarray(first_memory)[None])
        return Batch(*parts), episodes, total_reward / rewards.size

    def _step(self, actions: NDArray[Any], episodes: list[Episode]) -> tuple[Any, Any, Any]:
        """The rewards, costs and terminations. Episodes that end are added to ``episodes``."""
        self._observations, reward, terminated, truncated, info = self.envs.step(actions)
        self._begins, self._ended = self._ended, terminated | truncated
        cost = info.get("cost", 0)
        self._sums[0] += reward
        self._sums[1] += cost
        for slot in self._ended.nonzero()[0].tolist():
            score, (total_reward, total_cost) = info["score"][slot], self._sums[:, slot]
            measure = self._measure(slot) if self._measure else score
            episodes.append(Episode(score, total_reward, total_cost, measure))
            self._sums[:, slot] = 0
        return reward, cost, terminated


def loss(
    layers: list[Layer], network: Network, settings: Hyperparameters, batch: Batch, weights: Any
) -> tuple[jax.Array, jax.Array]:
    """The clipped objective, and beside it the mean entropy and value loss."""
    outputs, values, _ = network.outputs(layers, batch.inputs, batch.memory[0], batch.first)
    log_probabilities = network.actions.log_probability(outputs, batch.actions)
    # A narrow Gaussian can make a ratio overflow.
    ratio = jnp.exp(jnp.minimum(log_probabilities - batch.log_probabilities, 5))
    clipped = jnp.clip(ratio, 1 - settings.clip, 1 + settings.clip)
    gain = jnp.minimum(ratio * batch.advantages, clipped * batch.advantages)
    entropy, value_error = network.actions.entropy(outputs), (values - batch.returns) ** 2
    total = settings.value_weight * value_error - settings.entropy_weight * entropy - gain
    figures = (jnp.stack([entropy, value_error]) * weights).mean((1, 2))
    return (total * batch.is_real * weights).mean(), figures


def descend(
    network: Network, settings: Hyperparameters, learner: Learner, *minibatch: Any, rate: float
) -> tuple[Learner, jax.Array]:
    """One gradient step, on a minibatch and its weights."""
    gradients, figures = jax.grad(loss, has_aux=True)(learner.layers, network, settings, *minibatch)
    return learner.after(network.tied(gradients), rate, settings.input_rate), figures


def improve_by_scan(step: Any, learner: Learner, batch: Batch, chosen: Any, rate: float) -> Any:
    """``step`` on each of the ``chosen`` minibatches, in a loop that can be compiled."""
    learner, figures = jax.lax.scan(
        lambda state, one: step(state, batch.take(one[0]), one[1], rate=rate), learner, chosen
    )
    return learner, figures.mean(0)


def improve_by_loop(step: Any, learner: Learner, batch: Batch, chosen: Any, rate: float) -> Any:
    """The same, in a Python loop."""
    each = []
    for order, weights in zip(*chosen, strict=True):
        learner, figures = step(learner, batch.take(order), weights, rate=rate)
        each.append(figures)
    return learner, np.mean(each, 0)


def learn(
    actor: Actor,
    learner: Learner,
    rng: np.random.Generator,
    rate_scale: Callable[[], float],
    multiplier: float = 0.0,
    before_playing: Callable[[list[Layer]], None] = lambda _: None,
) -> Iterator[Update]:
    """Yields after each update, without end.

    ``before_playing`` is given the layers that are about to play, while the envs are at rest.
    """
    network, settings = actor.network, actor.settings
    step = partial(descend, network, settings)
    improve: Callable[..., Any] = partial(improve_by_loop, jax.jit(step))
    if network.COMPILES_LOOP:
        improve = jax.jit(partial(improve_by_scan, step))
    limit = actor.envs.options.get("cost_limit")

    before_playing(learner.layers)
    actor.reset(int(rng.integers(2**63)))
    learner = jax.device_put(learner)
    # The next batch is played while this one is learnt from. It is always exactly one update
    # behind, so a run repeats.
    with ThreadPoolExecutor(1) as thread:
        playing = start_playing(thread, actor, learner, rng, multiplier / (limit or 1))
        while True:
            batch, episodes, mean_reward = playing.result()
            if limit is not None and episodes:
                # The Lagrange multiplier rises while episodes cost too much, and otherwise falls.
                cost = np.mean([episode.cost for episode in episodes])
                excess = float(cost - settings.cost_target * limit) / (limit or 1)
                multiplier = max(0.0, multiplier + settings.cost_rate * min(excess, 1))
            before_playing(learner.layers)
            playing = start_playing(thread, actor, learner, rng, multiplier / (limit or 1))
            rate = settings.learning_rate * rate_scale()
            learner, figures = improve(learner, batch, minibatches(batch, settings, rng), rate)
            entropy, value_loss = np.asarray(figures).tolist()
            yield Update(learner, episodes, mean_reward, entropy, value_loss, multiplier)


def start_playing(
    thread: Executor, actor: Actor, learner: Learner, rng: np.random.Generator, price: float
) -> Future[tuple[Batch, Any, float]]:
    layers = jax.device_put(learner.layers, actor.network.playing_device())
    noise = actor.network.actions.noise(rng, (actor.settings.horizon, actor.settings.num_envs))
    return thread.submit(actor.play, layers, noise, price)
