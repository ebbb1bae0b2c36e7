"""The native calls, as JAX operations."""

from __future__ import annotations

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from .._native import Stateless, xla_handler

TARGET = "asteroids_rl"
jax.ffi.register_ffi_target(TARGET, xla_handler(), platform="cpu")

Results = list[jax.ShapeDtypeStruct]
_array_of: Any = jax.ShapeDtypeStruct  # Some versions of JAX leave its constructor untyped.


def call(native: Stateless, operation: str, *arguments: jax.Array) -> list[jax.Array]:
    """One env's results. Under any depth of ``vmap`` it is still one call."""
    states = _array_of((native.state_words,), jnp.uint32)
    shape = (native.players, *native.observation_shape)
    observations = _array_of(shape, jnp.float32 if native.observes_floats else jnp.uint8)
    reports = _array_of((native.players, len(native.columns)), jnp.uint32)
    if operation == "observe":
        results = [observations]
    elif operation == "observe_globally":
        results = [_array_of((native.global_state_len,), jnp.float32)]
    elif operation.startswith("reset"):
        results = [states, observations]
    else:
        results = [states, observations, observations, reports]
    cpu, other = (partial(way, native, operation, results) for way in (in_place, by_callback))
    return list(jax.lax.platform_dependent(*arguments, cpu=cpu, default=other))


def in_place(native: Stateless, operation: str, results: Results, *arguments: jax.Array) -> Any:
    """On a CPU, XLA calls Rust with its own buffers."""
    aliases = {0: 0} if len(arguments) == 2 else None
    function = jax.ffi.ffi_call(
        TARGET, results, vmap_method="broadcast_all", input_output_aliases=aliases
    )
    return function(*arguments, operation=operation, task=native.description)


def by_callback(native: Stateless, operation: str, results: Results, *arguments: jax.Array) -> Any:
    """On any other device, the arrays go to the host and back."""

    def on_host(*arguments: Any) -> list[NDArray[Any]]:
        batch = arguments[0].shape[:-1]
        outputs = [np.zeros((*batch, *result.shape), result.dtype) for result in results]
        if len(arguments) == 2:
            outputs[0][...] = arguments[0]
        given = np.ascontiguousarray(arguments[-1])
        native.run(operation, _bytes(given), [_bytes(output) for output in outputs])
        return outputs

    return jax.pure_callback(on_host, results, *arguments, vmap_method="broadcast_all")


def _bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)
