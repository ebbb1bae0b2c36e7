"""The native calls, as JAX operations."""

from __future__ import annotations

from functools import cache, partial
from typing import Any

import jax
import numpy as np
from numpy.typing import NDArray

from .._native import VERSION, Stateless, xla_handler
from ._sharding import batched, varying

TARGET = "asteroids_rl"

Results = list[jax.ShapeDtypeStruct]
_array_of: Any = jax.ShapeDtypeStruct  # Some versions of JAX leave its constructor untyped.


@cache
def register() -> None:
    """Waits for the first call, because XLA checks a handler only once its devices are fixed."""
    jax.devices("cpu")
    try:
        jax.ffi.register_ffi_target(TARGET, xla_handler(), platform="cpu")
    except RuntimeError as error:
        raise RuntimeError(
            f"JAX {jax.__version__} refuses the version of XLA's foreign function interface that "
            f"asteroids-rl {VERSION} was built for: upgrade asteroids-rl, or install an older JAX. "
            f"XLA says: {error}"
        ) from error


def call(native: Stateless, operation: str, *arguments: jax.Array) -> list[jax.Array]:
    """One env's results. Under any depth of ``vmap`` it is still one call."""
    register()

    def on_any_device(batch: tuple[int, ...], *arguments: jax.Array) -> Any:
        results = [_array_of((*batch, *shape), dtype) for shape, dtype in native.outputs(operation)]
        cpu, other = (
            varying(partial(way, native, operation, results)) for way in (in_place, by_callback)
        )
        return jax.lax.platform_dependent(*arguments, cpu=cpu, default=other)

    return batched(on_any_device, *arguments)


def in_place(native: Stateless, operation: str, results: Results, *arguments: jax.Array) -> Any:
    """On a CPU, XLA calls Rust with its own buffers."""
    aliases = {0: 0} if len(arguments) == 2 else None
    function = jax.ffi.ffi_call(TARGET, results, input_output_aliases=aliases)
    return function(*arguments, operation=operation, task=native.description)


def by_callback(native: Stateless, operation: str, results: Results, *arguments: jax.Array) -> Any:
    """On any other device, the arrays go to the host and back."""

    def on_host(*arguments: Any) -> list[NDArray[Any]]:
        outputs = [np.zeros(result.shape, result.dtype) for result in results]
        if len(arguments) == 2:
            outputs[0][...] = arguments[0]
        given = np.ascontiguousarray(arguments[-1])
        native.run(operation, _bytes(given), [_bytes(output) for output in outputs])
        return outputs

    return jax.pure_callback(on_host, results, *arguments)


def _bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)
