"""Proximal policy optimisation, from top to bottom. ``actor.py`` plays its batches."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray

from .actor import Actor, Batch, Episode
from .hyperparameters import Hyperparameters
from .networks import Layer, Network

# Asynchronous dispatch would put playing and learning in one queue, on one core.
jax.config.update("jax_cpu_enable_async_dispatch", False)  # type: ignore[no-untyped-call, unused-ignore]

PIECE_STEPS = 512


class Learner(NamedTuple):
    """Everything that has been learnt, which is what a checkpoint keeps."""

    layers: list[Layer]
    optimiser: Any

    def after(self, gradients: list[Layer], rate: float, decay: float) -> "Learner":
        """One step of descent."""
        changes, state = optimiser().update(gradients, self.optimiser, self.layers)
        layers = jax.tree.map(
            lambda old, change: old + rate * (change - decay * old), self.layers, changes
        )
        return Learner(layers, state)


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
) -> NDArray[np.int32]:
    """The sequences of each minibatch."""
    length, count = batch.advantages.shape
    width = settings.minibatch // length
    wanted = width * max(1, int(settings.passes * count / width))
    order = np.concatenate([rng.permutation(count) for _ in range(0, wanted, count)])
    return order[:wanted].astype(np.int32).reshape(-1, width)


def loss(
    layers: list[Layer], network: Network, settings: Hyperparameters, batch: Batch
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
    return (total * batch.is_real).mean(), jnp.stack([entropy.mean(), value_error.mean()])


def mean_gradients(
    network: Network, settings: Hyperparameters, layers: list[Layer], minibatch: Batch
) -> Any:
    """Of the loss, and its figures. A CPU takes them in pieces that stay in its cache."""
    of = partial(jax.grad(loss, has_aux=True), layers, network, settings)
    count = math.gcd(minibatch.advantages.shape[1], settings.minibatch // PIECE_STEPS or 1)
    if count == 1 or not network.COMPILES_LOOP or jax.default_backend() != "cpu":
        return of(minibatch)

    def add(mean: Any, piece: Batch) -> tuple[Any, None]:
        return jax.tree.map(lambda old, new: old + new / count, mean, of(piece)), None

    pieces = Batch(*(jnp.stack(jnp.split(part, count, 1)) for part in minibatch))
    return jax.lax.scan(add, jax.tree.map(jnp.zeros_like, (layers, jnp.zeros(2))), pieces)[0]


def descend(
    network: Network, settings: Hyperparameters, learner: Learner, minibatch: Batch, rate: float
) -> tuple[Learner, jax.Array]:
    """One gradient step."""

    gradients, figures = mean_gradients(network, settings, learner.layers, minibatch)
    return learner.after(network.tied(gradients), rate, settings.weight_decay), figures


def improve_by_scan(step: Any, learner: Learner, batch: Batch, chosen: Any, rate: float) -> Any:
    """``step`` on each of the ``chosen`` minibatches, in a loop that can be compiled."""
    learner, figures = jax.lax.scan(
        lambda state, order: step(state, batch.take(order), rate), learner, chosen
    )
    return learner, figures.mean(0)


def improve_by_loop(step: Any, learner: Learner, batch: Batch, chosen: Any, rate: float) -> Any:
    """The same, in a Python loop."""
    each = []
    for order in chosen:
        learner, figures = step(learner, batch.take(order), rate)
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
