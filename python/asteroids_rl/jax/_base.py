"""What the one-ship env and the multi-agent env have in common."""

from __future__ import annotations

import contextlib
import dataclasses
import operator
from abc import ABC, abstractmethod
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import gymnasium as gym
import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._native import Replay, Stateless
from ._calls import call

Observation = TypeVar("Observation")
Spaces = tuple[gym.Space[Any], gym.Space[Any]]
"""One player's observation and action spaces."""

jitted = partial(jax.jit, static_argnames="self")


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class EnvState:
    """Everything about an episode. It is no stored format: keep ``env.replay(...)`` instead."""

    words: jax.Array
    """Opaque, and checksummed. Move or select them whole, and never change one."""


@jax.tree_util.register_static
@dataclasses.dataclass(frozen=True)
class EnvParams:
    """Static under ``jit``. Everything else is fixed by ``make``."""

    max_steps_in_episode: int
    """The option ``max_episode_steps``. ``max_episode_ticks`` holds too."""

    def replace(self, **changes: Any) -> EnvParams:
        return dataclasses.replace(self, **changes)


with contextlib.suppress(ImportError):
    from flax.serialization import register_serialization_state

    for _kind in (EnvState, EnvParams):
        register_serialization_state(_kind, vars, lambda old, fields: type(old)(**fields), True)


def seed_words(seeds: int | ArrayLike) -> NDArray[np.uint32]:
    """One or more seeds as ``reset_to`` takes them: JAX has no 64-bit integers by default."""
    given = np.array(seeds, object)
    words = [divmod(_seed(seed), 2**32) for seed in given.flat]
    return np.array(words, np.uint32).reshape(*given.shape, 2)


def _seed(seed: Any) -> int:
    if not 0 <= (whole := operator.index(seed)) < 2**64:
        raise ValueError(f"a seed must be from 0 to 2**64 - 1, not {seed}")
    return whole


class Step(NamedTuple):
    """Every array but the state has the players as its first axis."""

    observations: jax.Array
    state: EnvState
    rewards: jax.Array
    info: dict[str, Any]
    final_observations: jax.Array


class BaseEnv(ABC, Generic[Observation]):
    _other_params: frozenset[EnvParams] = frozenset()
    """Those that steps have been given, but for the default."""

    def __init__(self, name: str, native: Stateless, spaces: Spaces) -> None:
        # Importing gymnax starts JAX's devices, after which a program can no longer choose them.
        from ._spaces import from_gymnasium

        self.name, self._native = name, native
        self._observation_space, self._action_space = map(from_gymnasium, spaces)

    @property
    def default_params(self) -> EnvParams:
        return EnvParams(self._native.max_steps)

    @property
    def options(self) -> dict[str, Any]:
        """The options that decide observations, rewards and an episode's end."""
        return self._native.options

    def seed_of(self, state: EnvState) -> int:
        """On the host: the seed with which the Gymnasium env plays the episode of one state."""
        return self._native.seed_of(np.asarray(self._words(state)).tobytes())

    def _replay(self, first_state: EnvState, actions: Any, params: EnvParams | None) -> Replay:
        words = np.asarray(self._words(first_state)).tobytes()

        def under(params: EnvParams) -> Replay:
            return self._under(params).replay(words, np.asarray(actions))

        known = params or EnvParams(self._native.max_steps_of(words))
        replay = under(known)
        # A reset that was given no params cannot know those of the steps that follow it.
        if params is None and known == self.default_params:
            for other in self._other_params:
                if (
                    rival := under(other)
                ).ticks != replay.ticks or rival.end_reason != replay.end_reason:
                    raise ValueError(
                        f"this env has also been stepped with {other}, which ends this episode "
                        "elsewhere: give replay the params that were played"
                    )
        return replay

    def _under(self, params: EnvParams | None) -> Stateless:
        if params is None or params == self.default_params:
            return self._native
        if not isinstance(params, EnvParams):
            raise TypeError(f"params must be this env's EnvParams, not {type(params).__name__}")
        return self._native.with_max_steps(params.max_steps_in_episode)

    def _words(self, state: EnvState) -> jax.Array:
        if not isinstance(state, EnvState):
            raise TypeError(f"state must be an EnvState, not {type(state).__name__}")
        words, shape = state.words, tuple(self._native.outputs("reset")[0][0])
        if (words.shape, words.dtype) != (shape, jnp.uint32):
            raise ValueError(
                f"a state of this env is uint32 {shape}, not {words.dtype} {words.shape}: "
                "it is another env's or another version's, or a batch that needs vmap"
            )
        return words

    @abstractmethod
    def _as_given(self, values: jax.Array) -> Observation:
        """Every player's values, in the interface's form."""

    @jitted
    def reset(
        self, key: jax.Array, params: EnvParams | None = None
    ) -> tuple[Observation, EnvState]:
        """The first observation and state of an episode, whose seed is drawn from ``key``."""
        bits = jax.random.bits(key, (2,), jnp.uint32)
        words, observations = call(self._under(params), "reset", bits)
        return self._as_given(observations), EnvState(words)

    @jitted
    def reset_to(self, seed: jax.Array) -> tuple[Observation, EnvState]:
        """As the Gymnasium or PettingZoo env's ``reset(seed=seed)``, given ``seed_words(seed)``."""
        if (seed.shape, seed.dtype) != ((2,), jnp.uint32):
            raise ValueError(f"expected seed_words(seed), not {seed.dtype} {seed.shape}")
        words, observations = call(self._native, "reset_to", seed)
        return self._as_given(observations), EnvState(words)

    @jitted
    def get_obs(
        self, state: EnvState, params: EnvParams | None = None, key: jax.Array | None = None
    ) -> Observation:
        """The observation that came with ``state``."""
        return self._as_given(call(self._native, "observe", self._words(state))[0])

    def _action(self, given: Any) -> jax.Array:
        """One player's action, as the type that Rust reads. Rust checks its values."""
        action, shape = jnp.asarray(given), self._action_space.shape
        if action.shape != shape:
            raise ValueError(f"an action must have shape {shape}, not {action.shape}")
        if shape:
            return jax.lax.stop_gradient(action.astype(jnp.float32))
        if not jnp.issubdtype(action.dtype, jnp.integer):
            raise TypeError(f"actions must be integers, not {action.dtype}")
        if action.dtype.itemsize > 4:
            # Otherwise 2**32 would pass for 0.
            action = jnp.where(action == action.astype(jnp.int32), action, 2**31 - 1)
        return action.astype(jnp.int32)

    def _step(
        self, operation: str, state: EnvState, actions: jax.Array, params: EnvParams | None
    ) -> Step:
        native = self._under(params)
        if params and native is not self._native:
            self._other_params |= {params}
        words, observations, finals, reports = call(native, operation, self._words(state), actions)
        info = _info(native.columns, reports)
        # Rust writes a final observation only at a reset, so this costs nothing unless it is used.
        if operation == "step":
            was_reset = (info["terminated"][0] | info["truncated"][0]) & info["valid"][0]
            finals = jnp.where(was_reset, finals, observations.view(finals.dtype))
            finals = finals.view(observations.dtype)
        else:
            finals = observations
        return Step(observations, EnvState(words), info.pop("reward"), info, finals)


def _info(columns: list[tuple[str, str]], reports: jax.Array) -> dict[str, Any]:
    """A key that names several columns gives a vector, and "a/b" is ``info["a"]["b"]``."""
    info: dict[str, Any] = {}
    for key, dtype in dict.fromkeys(columns):
        first, count = columns.index((key, dtype)), columns.count((key, dtype))
        words = reports[:, first] if count == 1 else reports[:, first : first + count]
        values = words != 0 if dtype == "bool" else words.view(dtype)
        group, _, name = key.rpartition("/")
        (info.setdefault(group, {}) if group else info)[name] = values
    return info
