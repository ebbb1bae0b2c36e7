"""One ship, with gymnax's interface."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import jax
from numpy.typing import ArrayLike

from .._native import Replay, Stateless
from ._base import BaseEnv, EnvParams, EnvState, Spaces, jitted

if TYPE_CHECKING:
    from ._spaces import Box, Discrete


class Env(BaseEnv[jax.Array]):
    """A gymnax environment. Make it with ``asteroids_rl.jax.make``.

    Every method takes one env's arrays: use ``jax.vmap`` for a batch. Only ``reset`` uses its key.
    An episode's chance comes from its seed, and the next episode's seed is derived from that.

    An invalid state or action gives a reward of NaN, ``terminated``, ``info["valid"]`` False and
    an observation of zeros, and so does every later step until a ``reset``.
    """

    def __init__(self, name: str, native: Stateless, spaces: Spaces, five_values: bool) -> None:
        super().__init__(name, native, spaces)
        self._five_values = five_values

    def _as_given(self, values: jax.Array) -> jax.Array:
        return values[0]

    reset_env = BaseEnv.reset

    @jitted
    def step(
        self, key: jax.Array | None, state: EnvState, action: Any, params: EnvParams | None = None
    ) -> tuple[Any, ...]:
        """``observation, state, reward, terminated, truncated, info``; with ``five_values``,
        ``done`` stands for the two flags, and ``info`` has no ``final_observation``.

        The step that ends an episode returns the first observation and state of the next. The
        reward, the flags and ``info``, with its ``final_observation``, are of the one that ended.
        """
        observation, state, reward, info = self._step_one("step", state, action, params)
        if self._five_values:
            return observation, state, reward, info["terminated"] | info["truncated"], info
        return observation, state, reward, info["terminated"], info["truncated"], info

    @jitted
    def step_env(
        self, key: jax.Array | None, state: EnvState, action: Any, params: EnvParams | None = None
    ) -> tuple[jax.Array, EnvState, jax.Array, jax.Array, dict[str, Any]]:
        """``observation, state, reward, terminated, info``, with no reset. An episode that has
        ended stays as it is, and earns 0. With ``five_values`` the flag is ``done``."""
        observation, state, reward, info = self._step_one("step_env", state, action, params)
        flag = info["terminated"] | (info["truncated"] & self._five_values)
        return observation, state, reward, flag, info

    def _step_one(
        self, operation: str, state: EnvState, action: Any, params: EnvParams | None
    ) -> tuple[jax.Array, EnvState, jax.Array, dict[str, Any]]:
        step = self._step(operation, state, self._action(action)[None], params)
        # Learners that take five values keep every step's info, and know of no such key.
        finals = {} if self._five_values else {"final_observation": step.final_observations}
        info = jax.tree.map(lambda values: values[0], step.info | finals)
        return step.observations[0], step.state, step.rewards[0], info

    def replay(
        self, first_state: EnvState, actions: ArrayLike, params: EnvParams | None = None
    ) -> Replay:
        """On the host: the episode that began at ``first_state``, to its end or the actions'."""
        return self._replay(first_state, actions, params)

    def observation_space(self, params: EnvParams | None = None) -> Box | Discrete:
        return self._observation_space

    def action_space(self, params: EnvParams | None = None) -> Box | Discrete:
        return self._action_space

    @property
    def num_actions(self) -> int:
        """The number of "ale" actions, or of values in an action."""
        return getattr(self._action_space, "n", math.prod(self._action_space.shape))
