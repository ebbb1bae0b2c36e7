"""Proximal policy optimisation, from top to bottom."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray

from .networks import ACTIONS, Layer, Network

# Asynchronous dispatch would put playing and learning in one queue, on one core.
jax.config.update("jax_cpu_enable_async_dispatch", False)  # type: ignore[no-untyped-call, unused-ignore]


@dataclass(frozen=True)
class Hyperparameters:
    num_envs: int = 512
    horizon: int = 32
    """Steps that each env takes between two updates."""
    minibatch: int = 2048
    learning_rate: float = 0.01
    """At its peak. ``schedule.py`` scales it."""
    discount: float = 0.99
    gae_lambda: float = 0.9
    clip: float = 0.2
    value_weight: float = 0.25
    entropy_weight: float = 0.01
    compile_loop: bool = True
    """Over an update's minibatches. On a CPU, convolutions are many times slower inside one."""


class Learner(NamedTuple):
    """Everything that has been learnt, which is what a checkpoint keeps."""

    layers: list[Layer]
    optimiser: Any

    def after(self, gradients: list[Layer], rate: float) -> "Learner":
        changes, state = optimiser().update(gradients, self.optimiser, self.layers)
        layers = jax.tree.map(lambda old, change: old + rate * change, self.layers, changes)
        return Learner(layers, state)


class Batch(NamedTuple):
    observations: Any
    actions: Any
    log_probabilities: Any
    advantages: Any
    returns: Any
    is_real: Any
    """0 for the step after an episode's end, which only resets the env."""


class Update(NamedTuple):
    learner: Learner
    steps: int
    scores: list[int]
    """Of the episodes that ended during it."""
    mean_reward: float
    entropy: float
    value_loss: float


def optimiser() -> optax.GradientTransformation:
    """Muon, which learns faster here than Adam does. ``Learner.after`` applies the rate."""
    return optax.chain(optax.clip_by_global_norm(1.0), optax.contrib.muon(1.0, beta=0.9))


def new_learner(network: Network, rng: np.random.Generator) -> Learner:
    layers = network.initial(rng)
    return Learner(layers, optimiser().init(layers))


def learn(
    envs: VectorEnv[Any, Any, Any],
    network: Network,
    learner: Learner,
    settings: Hyperparameters,
    rng: np.random.Generator,
    rate_scale: Callable[[], float],
) -> Iterator[Update]:
    """Yields after each update, without end. ``envs`` must use next-step autoreset."""

    def forward(layers: list[Layer], observations: jax.Array) -> tuple[jax.Array, jax.Array]:
        outputs = network.outputs(layers, observations)
        return jax.nn.log_softmax(outputs[:, :ACTIONS]), outputs[:, ACTIONS]

    def of_actions(log_policy: jax.Array, actions: jax.Array) -> jax.Array:
        return (log_policy * jax.nn.one_hot(actions, ACTIONS)).sum(1)

    @jax.jit
    def act(layers: list[Layer], observations: jax.Array, draws: jax.Array) -> jax.Array:
        log_policy, values = forward(layers, observations)
        actions = (jnp.cumsum(jnp.exp(log_policy[:, :-1]), 1) < draws[:, None]).sum(1)
        return jnp.stack([actions, of_actions(log_policy, actions), values])

    def loss(layers: list[Layer], batch: Batch) -> tuple[jax.Array, jax.Array]:
        log_policy, values = forward(layers, batch.observations)
        ratio = jnp.exp(of_actions(log_policy, batch.actions) - batch.log_probabilities)
        clipped = jnp.clip(ratio, 1 - settings.clip, 1 + settings.clip)
        gain = jnp.minimum(ratio * batch.advantages, clipped * batch.advantages)
        entropy = -(jnp.exp(log_policy) * log_policy).sum(1)
        value_error = (values - batch.returns) ** 2
        total = settings.value_weight * value_error - settings.entropy_weight * entropy - gain
        return (total * batch.is_real).mean(), jnp.stack([entropy.mean(), value_error.mean()])

    @jax.jit
    def descend(learner: Learner, minibatch: Batch, rate: float) -> tuple[Learner, jax.Array]:
        gradients, figures = jax.grad(loss, has_aux=True)(learner.layers, minibatch)
        return learner.after(gradients, rate), figures

    def improve(learner: Learner, batch: Batch, order: Any, rate: float) -> tuple[Learner, Any]:
        def on_rows(learner: Learner, rows: Any) -> Any:
            return descend(learner, Batch(*(column[rows] for column in batch)), rate)

        if settings.compile_loop:
            learner, figures = jax.lax.scan(on_rows, learner, order)
            return learner, figures.mean(0)
        each = []
        for rows in order:
            learner, figures = on_rows(learner, rows)
            each.append(figures)
        return learner, np.mean(each, 0)

    if settings.compile_loop:
        improve = jax.jit(improve)

    shape = (settings.horizon, settings.num_envs)
    steps = settings.horizon * settings.num_envs
    observation, _ = envs.reset(seed=int(rng.integers(2**63)))
    ended: NDArray[np.bool_] = np.zeros(settings.num_envs, np.bool_)

    def play(layers: list[Layer], draws: NDArray[np.float32]) -> tuple[Batch, list[int], float]:
        """A batch, the scores of the games that ended in it, and its mean reward."""
        nonlocal observation, ended
        observations = np.empty((settings.horizon, *observation.shape), observation.dtype)
        actions = np.empty(shape, np.int32)
        log_probabilities, rewards, is_real, goes_on, advantages = np.empty((5, *shape), np.float32)
        values = np.empty((settings.horizon + 1, settings.num_envs), np.float32)
        scores: list[int] = []
        for t in range(settings.horizon):
            observations[t], is_real[t] = observation, ~ended
            actions[t], log_probabilities[t], values[t] = np.asarray(
                act(layers, observation, draws[t])
            )
            observation, rewards[t], terminated, truncated, info = envs.step(actions[t])
            goes_on[t], ended = ~terminated, terminated | truncated
            scores += info["score"][ended].tolist()
        values[-1] = np.asarray(act(layers, observation, draws[0]))[2]

        # After a truncation the next value is the last observation's, as it should be, and the
        # reset step that follows cuts the sum off from the next episode.
        running = np.zeros(settings.num_envs, np.float32)
        for t in reversed(range(settings.horizon)):
            td_error = rewards[t] + settings.discount * goes_on[t] * values[t + 1] - values[t]
            running = is_real[t] * (td_error + settings.discount * settings.gae_lambda * running)
            advantages[t] = running
        returns = advantages + values[:-1]
        normalised = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        columns = (observations, actions, log_probabilities, normalised, returns, is_real)
        batch = Batch(*(column.reshape(steps, *column.shape[2:]) for column in columns))
        return batch, scores, float(rewards.mean())

    # The next batch is played while this one is learnt from. It is always exactly one update
    # behind, so a run repeats. Each step is used once: fresh ones gain more than a second pass.
    learner = jax.device_put(learner)
    with ThreadPoolExecutor(1) as player:
        playing = player.submit(play, learner.layers, rng.random(shape, np.float32))
        while True:
            batch, scores, mean_reward = playing.result()
            playing = player.submit(play, learner.layers, rng.random(shape, np.float32))
            order = rng.permutation(steps).astype(np.int32).reshape(-1, settings.minibatch)
            rate = settings.learning_rate * rate_scale()
            learner, figures = improve(learner, batch, order, rate)
            entropy, value_loss = np.asarray(figures).tolist()
            yield Update(learner, steps, scores, mean_reward, entropy, value_loss)
