"""The two networks: one for state observations, and one for pixels.

Each gives 14 action logits and a value. ``policy`` turns one into a file that runs without JAX.
"""

from typing import Any, Protocol

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from .. import Policy, Rules, _native, layout

ACTIONS = len(_native.ALE_ACTIONS)
Layer = tuple[Any, Any]
"""Weights and biases."""


class Network(Protocol):
    def initial(self, rng: np.random.Generator) -> list[Layer]: ...
    def outputs(self, layers: list[Layer], observations: jax.Array) -> jax.Array: ...
    def policy(self, layers: list[Layer], rules: Rules, **options: Any) -> Policy: ...


def _layer(rng: np.random.Generator, *shape: int, gain: float = 2**0.5) -> Layer:
    weights = rng.normal(0, gain / np.sqrt(np.prod(shape[:-1])), shape)
    return weights.astype(np.float32), np.zeros(shape[-1], np.float32)


def _dense(layers: list[Layer], x: jax.Array) -> jax.Array:
    for weights, biases in layers[:-1]:
        x = jax.nn.relu(x @ weights + biases)
    output: jax.Array = x @ layers[-1][0] + layers[-1][1]
    return output


def _without_value(layers: list[Layer]) -> list[Layer]:
    weights, biases = layers[-1]
    return [*layers[:-1], (weights[:, :ACTIONS], biases[:ACTIONS])]


class StateNetwork:
    """One small encoder is shared by all objects, and its outputs are max-pooled over them.

    What is learnt about one rock then holds for all of them. For the same time spent, that scores
    several times what a plain network on the whole observation does.
    """

    ROCKS = 8
    ENCODED = 32
    HIDDEN = 96

    def __init__(self) -> None:
        indices = np.arange(layout.STATE_SIZE)
        others = indices[layout.OTHERS].reshape(layout.FEATURES, -1).T
        rocks = indices[layout.ROCKS].reshape(layout.FEATURES, -1).T
        saucer, shots = others[layout.SAUCER_COLUMN], others[layout.SAUCER_SHOT_COLUMNS]
        # The saucer, two of its shots, and the nearest rocks; with two flags for their kinds.
        self.objects = np.concatenate([[saucer], shots[:2], rocks[: self.ROCKS]])
        self.kinds = np.array([[1, 0], [0, 1], [0, 1]] + [[0, 0]] * self.ROCKS, np.float32)
        # The trunk also sees the status, the saucer and the two nearest rocks as they are.
        self.direct = np.concatenate([indices[layout.STATUS], saucer, *rocks[:2]])
        # Brings each feature's spread near 1.
        self.object_scale = np.array([1.5, 1.5, 4, 4, 4, 4], np.float32)
        status_scale = np.array([1, 4, 4, 4, 4, 1, 2, 1, 2, 2, 2, 2, 2, 2, 4, 1], np.float32)
        self.direct_scale = np.concatenate([status_scale, *[self.object_scale] * 3])

    def initial(self, rng: np.random.Generator) -> list[Layer]:
        return [
            _layer(rng, 8, self.ENCODED),
            _layer(rng, self.ENCODED, self.ENCODED),
            _layer(rng, len(self.direct) + self.ENCODED, self.HIDDEN),
            _layer(rng, self.HIDDEN, self.HIDDEN),
            _layer(rng, self.HIDDEN, ACTIONS + 1, gain=0.05),
        ]

    def outputs(self, layers: list[Layer], observations: jax.Array) -> jax.Array:
        count = len(observations)
        objects = observations[:, self.objects] * self.object_scale
        kinds = jnp.broadcast_to(self.kinds, (count, *self.kinds.shape))
        encoded = _dense(layers[:2], jnp.concatenate([objects, kinds], 2).reshape(-1, 8))
        pooled = encoded.reshape(count, -1, self.ENCODED).max(1)
        direct = observations[:, self.direct] * self.direct_scale
        return _dense(layers[2:], jnp.concatenate([direct, pooled], 1))

    def policy(self, layers: list[Layer], rules: Rules, **options: Any) -> Policy:
        """Folds the scales and the choice of inputs into the weights."""
        first, second, third, *rest = layers
        first = (first[0] * np.append(self.object_scale, [1, 1])[:, None], first[1])
        weights: NDArray[np.float32] = np.zeros(
            (layout.STATE_SIZE + self.ENCODED, self.HIDDEN), np.float32
        )
        weights[self.direct] = third[0][: len(self.direct)] * self.direct_scale[:, None]
        weights[layout.STATE_SIZE :] = third[0][len(self.direct) :]
        encoder = ([first, second], list(zip(self.objects, self.kinds, strict=True)))
        trunk = _without_value([(weights, third[1]), *rest])
        return Policy.from_layers(trunk, encoder=encoder, rules=rules, **options)


class PixelNetwork:
    """A small CNN over the stack of four 84×84 frames."""

    STRIDES = (4, 2)
    SCALE = 1 / 64

    def initial(self, rng: np.random.Generator) -> list[Layer]:
        return [
            _layer(rng, 8, 8, 4, 16),
            _layer(rng, 4, 4, 16, 32),
            _layer(rng, 9 * 9 * 32, 128),
            _layer(rng, 128, ACTIONS + 1, gain=0.05),
        ]

    def outputs(self, layers: list[Layer], observations: jax.Array) -> jax.Array:
        x = observations.transpose(0, 2, 3, 1).astype(jnp.float32) * self.SCALE
        axes = ("NHWC", "HWIO", "NHWC")
        for (weights, biases), stride in zip(layers, self.STRIDES, strict=False):
            x = jax.lax.conv_general_dilated(
                x, weights, (stride, stride), "VALID", None, None, axes
            )
            x = jax.nn.relu(x + biases)
        return _dense(layers[len(self.STRIDES) :], x.reshape(len(x), -1))

    def policy(self, layers: list[Layer], rules: Rules, **options: Any) -> Policy:
        (weights, biases), *rest = _without_value(layers)
        layers = [(weights * self.SCALE, biases), *rest]
        return Policy.from_layers(
            layers, strides=list(self.STRIDES), rules=rules, obs_type="pixels", **options
        )
