"""Gives a foreign call's results the batch axes and sharding of its arguments. JAX does not."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import jax
from jax.sharding import NamedSharding

Function = Callable[..., Sequence[jax.Array]]
_jax: Any = jax  # Some of these names differ between its versions.


def batched(function: Function, *arguments: jax.Array) -> list[jax.Array]:
    """Calls ``function(batch_shape, *arguments)`` once, under any depth of ``vmap``."""
    own_axes = arguments[0].ndim

    @jax.custom_batching.custom_vmap
    def call(*arguments: jax.Array) -> list[jax.Array]:
        def on_one_device(*arguments: jax.Array) -> list[jax.Array]:
            return list(function(arguments[0].shape[:-own_axes], *arguments))

        return list(_on_each_device(on_one_device, arguments[0].ndim - own_axes, arguments))

    @call.def_vmap
    def _(size: int, has_axis: list[bool], *arguments: jax.Array) -> Any:
        pairs = zip(arguments, has_axis, strict=True)
        results = call(*(it if has else jax.lax.broadcast(it, (size,)) for it, has in pairs))
        return results, [True] * len(results)

    return list(call(*arguments))


def _on_each_device(function: Function, depth: int, arguments: Sequence[jax.Array]) -> Any:
    """Gives each device its own rows, where types say how the first ``depth`` axes are split."""
    shardings = [_jax.typeof(argument).sharding for argument in arguments]
    specs = zip(*(sharding.spec[:depth] for sharding in shardings), strict=True)
    spec = _jax.sharding.PartitionSpec(*(next(filter(None, names), None) for names in specs))
    mesh = next((sharding.mesh for sharding in shardings if not sharding.mesh.empty), None)
    with nullcontext() if mesh is None else _jax.sharding.use_abstract_mesh(mesh):
        if mesh is None or not any(spec):
            return function(*arguments)
        arguments = _jax.sharding.reshard(arguments, NamedSharding(mesh, spec))
        return _jax.shard_map(function, mesh=mesh, in_specs=spec, out_specs=spec)(*arguments)


def varying(function: Function) -> Function:
    """Inside ``shard_map``, JAX sums gradients over the devices only where types say they vary."""

    def call(*arguments: jax.Array) -> list[jax.Array]:
        axes = frozenset().union(*map(_varying_axes, arguments))
        results = function(*(_vary(argument, axes) for argument in arguments))
        return [_vary(result, axes) for result in results]

    return call


def _varying_axes(array: jax.Array) -> Any:
    kind = _jax.typeof(array)
    return kind.manual_axis_type.varying if hasattr(kind, "manual_axis_type") else kind.vma


def _vary(array: jax.Array, axes: frozenset[Any]) -> Any:
    if not (missing := tuple(axes - _varying_axes(array))):
        return array
    if hasattr(jax.lax, "pcast"):
        return _jax.lax.pcast(array, missing, to="varying")
    return _jax.lax.pvary(array, missing)
