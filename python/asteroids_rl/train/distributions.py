"""How a network's outputs become actions. An action is a row of floats here, whatever its kind.

A distribution takes ``size`` outputs, and its ``reflection`` swaps left and right in them.
Its ``first_biases`` make a new network seldom fire or jump: a ship that always fires has no shot
left when it has aimed, and so learns little about aiming.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy.stats import norm
from numpy.typing import NDArray

from .. import _native
from . import symmetry


def _mirrored(action: str) -> str:
    return action.replace("LEFT", "RIGHT") if "LEFT" in action else action.replace("RIGHT", "LEFT")


class Categorical:
    """A logit for each "ale" action."""

    action_set = "ale"
    size = len(_native.ALE_ACTIONS)
    reflection = symmetry.permuting(
        [_native.ALE_ACTIONS.index(_mirrored(action)) for action in _native.ALE_ACTIONS]
    )
    first_biases = np.array(
        [-2.5 * ("FIRE" in it) - 5 * ("DOWN" in it) for it in _native.ALE_ACTIONS]
    )

    def noise(self, rng: np.random.Generator, shape: tuple[int, ...]) -> NDArray[np.float32]:
        return rng.random((*shape, 1), np.float32)

    def sample(self, outputs: jax.Array, noise: jax.Array) -> jax.Array:
        below = jnp.cumsum(jax.nn.softmax(outputs)[..., :-1], -1) < noise
        return below.sum(-1, keepdims=True).astype(jnp.float32)

    def log_probability(self, outputs: jax.Array, actions: jax.Array) -> jax.Array:
        return (jax.nn.log_softmax(outputs) * (actions == jnp.arange(self.size))).sum(-1)

    def entropy(self, outputs: jax.Array) -> jax.Array:
        logarithms = jax.nn.log_softmax(outputs)
        return -(jnp.exp(logarithms) * logarithms).sum(-1)

    def for_env(self, actions: NDArray[np.float32]) -> NDArray[Any]:
        return actions[:, 0].astype(np.int32)

    def for_file(self, weights: Any, biases: Any, temperature: float) -> tuple[Any, Any]:
        return weights / temperature, biases / temperature


def _deviations(outputs: jax.Array) -> jax.Array:
    # Beyond these, a level would be always the same, or always at a limit.
    return jnp.exp(jnp.clip(outputs[..., 4:], -6, 3))


def _log_cdf(values: jax.Array) -> jax.Array:
    return jnp.log(norm.cdf(jnp.clip(values, -5, 5)))


class Gaussian:
    """The four means of a "continuous" action, and the log deviations of turn and thrust.

    Fire and hyperspace have a deviation of 1. Only their signs matter, so only the signs'
    probabilities are learnt from.
    """

    action_set = "continuous"
    size = 6
    reflection = symmetry.negating(size, 0)
    first_biases = np.array([0, 0, -1.2, -2.5, 0, 0])
    TURN_UNIT = 180
    """Turns are learnt in units of this many °/s. At its limit, a quick ship could not aim."""
    SPREAD_WEIGHT = 0.3

    def __init__(self, ship_turn_rate: float) -> None:
        turn = self.TURN_UNIT / max(self.TURN_UNIT, ship_turn_rate)
        self.units = np.array([turn, 1, 1, 1], np.float32)

    def noise(self, rng: np.random.Generator, shape: tuple[int, ...]) -> NDArray[np.float32]:
        return rng.standard_normal((*shape, 4), np.float32)

    def sample(self, outputs: jax.Array, noise: jax.Array) -> jax.Array:
        return outputs[..., :4] + noise.at[..., :2].multiply(_deviations(outputs))

    def log_probability(self, outputs: jax.Array, actions: jax.Array) -> jax.Array:
        levels = norm.logpdf(actions[..., :2], outputs[..., :2], _deviations(outputs))
        signs = _log_cdf(jnp.where(actions[..., 2:] > 0, 1, -1) * outputs[..., 2:4])
        return (levels + signs).sum(-1)

    def entropy(self, outputs: jax.Array) -> jax.Array:
        """The env clips actions, so a wider spread or a mean far out explores less, not more."""
        spread = self.SPREAD_WEIGHT * jnp.abs(outputs[..., 4:]).sum(-1)
        excess = jax.nn.relu(jnp.abs(outputs[..., :4]) - np.array([1, 1, 3, 3], "f4") / self.units)
        logarithms = _log_cdf(jnp.concatenate([outputs[..., 2:4], -outputs[..., 2:4]], -1))
        return -(jnp.exp(logarithms) * logarithms).sum(-1) - spread - excess.sum(-1)

    def for_env(self, actions: NDArray[np.float32]) -> NDArray[Any]:
        return actions * self.units

    def for_file(self, weights: Any, biases: Any, temperature: float) -> tuple[Any, Any]:
        scales = np.append(self.units, np.ones(4))
        weights, biases = np.pad(weights, [(0, 0), (0, 2)]), np.pad(biases, (0, 2))
        log_deviations = np.log(self.units * temperature**0.5)
        return weights * scales, biases * scales + np.append(np.zeros(4), log_deviations)


Distribution = Categorical | Gaussian
