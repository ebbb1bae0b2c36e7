"""Proximal policy optimisation, from top to bottom."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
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


class Update(NamedTuple):
    learner: Learner
    steps: int
    episodes: NDArray[np.float64]
    """The score, return and cost of each episode that ended during it."""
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


def learn(
    envs: AsteroidsVectorEnv,
    network: Network,
    learner: Learner,
    settings: Hyperparameters,
    rng: np.random.Generator,
    rate_scale: Callable[[], float],
    multiplier: float = 0.0,
    before_playing: Callable[[list[Layer]], None] | None = None,
    shot_steps: float = 0.0,
) -> Iterator[Update]:
    """Yields after each update, without end. ``envs`` must use next-step autoreset.

    ``before_playing`` is given the layers that are about to play, while ``envs`` are at rest.
    ``shot_steps`` is a shot's life. With one, hits are rewarded at the step that fired them.
    """
    distribution = network.actions

    @jax.jit
    def act(layers: list[Layer], inputs: Any, noise: Any, memory: Any, first: Any) -> Any:
        outputs, values, memory = network.outputs(layers, inputs[None], memory, first[None])
        actions = distribution.sample(outputs[0], noise)
        log_probabilities = distribution.log_probability(outputs[0], actions)
        return jnp.column_stack([values[0], log_probabilities, actions]), memory

    def loss(layers: list[Layer], batch: Batch, weights: jax.Array) -> tuple[jax.Array, jax.Array]:
        outputs, values, _ = network.outputs(layers, batch.inputs, batch.memory[0], batch.first)
        log_probabilities = distribution.log_probability(outputs, batch.actions)
        # A narrow Gaussian can make a ratio overflow.
        ratio = jnp.exp(jnp.minimum(log_probabilities - batch.log_probabilities, 5))
        clipped = jnp.clip(ratio, 1 - settings.clip, 1 + settings.clip)
        gain = jnp.minimum(ratio * batch.advantages, clipped * batch.advantages)
        entropy, value_error = distribution.entropy(outputs), (values - batch.returns) ** 2
        total = settings.value_weight * value_error - settings.entropy_weight * entropy - gain
        figures = (jnp.stack([entropy, value_error]) * weights).mean((1, 2))
        return (total * batch.is_real * weights).mean(), figures

    def descend(learner: Learner, minibatch: Batch, weights: Any, rate: float) -> Any:
        gradients, figures = jax.grad(loss, has_aux=True)(learner.layers, minibatch, weights)
        return learner.after(network.tied(gradients), rate, settings.input_rate), figures

    def improve(learner: Learner, batch: Batch, chosen: Any, rate: float) -> tuple[Learner, Any]:
        def on_minibatch(learner: Learner, chosen: Any) -> Any:
            order, weights = chosen
            return descend(learner, Batch(*(part[:, order] for part in batch)), weights, rate)

        if network.COMPILES_LOOP:
            learner, figures = jax.lax.scan(on_minibatch, learner, chosen)
            return learner, figures.mean(0)
        each = []
        for one in zip(*chosen, strict=True):
            learner, figures = on_minibatch(learner, one)
            each.append(figures)
        return learner, np.mean(each, 0)

    if network.COMPILES_LOOP:
        improve = jax.jit(improve)
    else:
        descend = jax.jit(descend)

    shape, cost_limit = (settings.horizon, settings.num_envs), envs.options.get("cost_limit")
    if before_playing:
        before_playing(learner.layers)
    observations = envs.reset(seed=int(rng.integers(2**63)))[0]
    seen = network.inputs(observations)
    memory: Any = np.zeros((settings.num_envs, network.memory), np.float32)
    begins: Any = np.ones(settings.num_envs, np.bool_)
    ended: Any = ~begins
    sums = np.zeros((2, settings.num_envs))  # Of each running episode's rewards and costs.

    def play(layers: list[Layer], noise: Floats, price: float) -> tuple[Batch, Any, float]:
        """A batch, the episodes that ended in it, and its mean reward. Each cost has this price."""
        nonlocal observations, seen, memory, begins, ended
        inputs = np.empty((settings.horizon, *seen.shape), seen.dtype)
        actions, first, first_memory = np.empty_like(noise), np.empty(shape, np.bool_), memory
        log_probabilities, rewards, is_real, goes_on, advantages = np.empty((5, *shape), np.float32)
        values = np.empty((settings.horizon + 1, settings.num_envs), np.float32)
        episodes, total_reward = [np.empty((0, 3))], 0.0
        shot_lives = [credit.shot_lives(observations)] if shot_steps else []
        for t in range(settings.horizon):
            inputs[t], first[t], is_real[t] = seen, begins, ~ended
            chosen, memory = act(layers, seen, noise[t], memory, begins)
            chosen = np.asarray(chosen)
            values[t], log_probabilities[t], actions[t] = chosen[:, 0], chosen[:, 1], chosen[:, 2:]
            step = envs.step(distribution.for_env(actions[t]))
            observations, reward, terminated, truncated, info = step
            seen, cost = network.inputs(observations), info.get("cost", 0)
            rewards[t], goes_on[t] = reward - price * cost, ~terminated
            if shot_steps:
                shot_lives.append(credit.shot_lives(observations))
            begins, ended = ended, terminated | truncated
            sums[0] += reward
            sums[1] += cost
            total_reward += reward.sum()
            if ended.any():
                episodes.append(np.column_stack([info["score"][ended], sums.T[ended]]))
                sums[:, ended] = 0
        values[-1] = np.asarray(act(layers, seen, noise[0], memory, begins)[0])[:, 0]
        if shot_steps:
            rewards = credit.backdated(rewards, np.array(shot_lives), shot_steps)

        # After a truncation the next value is the last observation's, as it should be, and the
        # reset step that follows cuts the sum off from the next episode.
        running = np.zeros(settings.num_envs, np.float32)
        for t in reversed(range(settings.horizon)):
            td_error = rewards[t] + settings.discount * goes_on[t] * values[t + 1] - values[t]
            running = is_real[t] * (td_error + settings.discount * settings.gae_lambda * running)
            advantages[t] = running
        returns = advantages + values[:-1]
        normalised = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        parts = [inputs, actions, log_probabilities, normalised, returns, is_real, first]
        if network.memory:
            parts.append(np.asarray(first_memory)[None])
        else:
            parts = [part.reshape(1, rewards.size, *part.shape[2:]) for part in parts]
            parts.append(np.empty((1, rewards.size, 0), np.float32))
        return Batch(*parts), np.concatenate(episodes), total_reward / rewards.size

    # The next batch is played while this one is learnt from. It is always exactly one update
    # behind, so a run repeats.
    learner = jax.device_put(learner)
    with ThreadPoolExecutor(1) as player:

        def play_next() -> Any:
            price = multiplier / (cost_limit or 1)
            layers = jax.device_put(learner.layers, network.playing_device())
            return player.submit(play, layers, distribution.noise(rng, shape), price)

        playing = play_next()
        while True:
            batch, episodes, mean_reward = playing.result()
            if cost_limit is not None and len(episodes):
                # The Lagrange multiplier rises while episodes cost too much, and otherwise falls.
                excess = (episodes[:, 2].mean() - settings.cost_target * cost_limit) / (
                    cost_limit or 1
                )
                multiplier = max(0.0, multiplier + settings.cost_rate * min(float(excess), 1))
            if before_playing:
                before_playing(learner.layers)
            playing = play_next()
            rate = settings.learning_rate * rate_scale()
            learner, figures = improve(learner, batch, minibatches(batch, settings, rng), rate)
            entropy, value_loss = np.asarray(figures).tolist()
            steps = settings.batch_steps
            yield Update(learner, steps, episodes, mean_reward, entropy, value_loss, multiplier)
