"""gymnax's spaces. Learners test for its classes, so they are used where it is installed."""

from __future__ import annotations

import importlib.util
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import jax
import jax.numpy as jnp

if not TYPE_CHECKING and importlib.util.find_spec("gymnax"):
    from gymnax.environments.spaces import Box, Discrete
else:

    class Discrete:
        """The integers from 0 to ``n - 1``."""

        def __init__(self, n: int) -> None:
            self.n, self.shape, self.dtype = n, (), jnp.dtype(jnp.int32)

        def sample(self, key: jax.Array) -> jax.Array:
            return jax.random.randint(key, (), 0, self.n, self.dtype)

        def contains(self, x: jax.Array) -> jax.Array:
            return jnp.logical_and(x >= 0, x < self.n)

    class Box:
        """Arrays with each value between its bounds."""

        def __init__(self, low: Any, high: Any, shape: tuple[int, ...], dtype: Any) -> None:
            self.low, self.high, self.shape, self.dtype = low, high, shape, dtype

        def sample(self, key: jax.Array) -> jax.Array:
            values = jax.random.uniform(key, self.shape, minval=self.low, maxval=self.high)
            return values.astype(self.dtype)

        def contains(self, x: jax.Array) -> jax.Array:
            return jnp.all((x >= self.low) & (x <= self.high))


class MultiBinary(Box):
    """Arrays of 0 and 1, for which gymnax has no space."""

    def sample(self, key: jax.Array) -> jax.Array:
        return jax.random.bernoulli(key, shape=self.shape).astype(self.dtype)


def from_gymnasium(space: gym.Space[Any]) -> Box | Discrete:
    if isinstance(space, gym.spaces.Discrete):
        return Discrete(int(space.n))
    if isinstance(space, gym.spaces.MultiBinary):
        return MultiBinary(0, 1, space.shape, jnp.int32)
    assert isinstance(space, gym.spaces.Box)
    # Learners keep bounds in their networks, where an array would not hash.
    low, high = (it.item(0) if it.min() == it.max() else it for it in (space.low, space.high))
    return Box(low, high, space.shape, space.dtype)
