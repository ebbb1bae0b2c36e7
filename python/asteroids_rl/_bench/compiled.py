"""Envs that are stepped by ``scan`` over ``vmap`` in one compiled JAX program."""

import contextlib
import importlib.util
import itertools
import os
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from .cases import WARM_STEPS, Case, Work

NATIVE = "state, 256 envs"
MINATAR = ["Breakout-MinAtar", "Asterix-MinAtar"]


@contextlib.contextmanager
def _on_one_core() -> Iterator[None]:
    """XLA has no setting for its number of threads. Only Linux can hold them to a core."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return

    def allow(cores: set[int]) -> None:
        for thread in Path("/proc/self/task").iterdir():
            with contextlib.suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread.name), cores)

    cores = os.sched_getaffinity(0)
    allow({min(cores)})
    try:
        yield
    finally:
        allow(cores)


def _scan(make: Callable[[], Any], count: int, on_one_core: bool = True) -> Work:
    """The loop carries the observations and sums the rewards, so that neither is optimised away."""
    import jax

    (env, params), steps = make(), max(4, min(256, 2**18 // count))
    agents = getattr(env, "agents", None)

    def step(carry: Any, given: Any) -> Any:
        (_, states, total), (key, actions) = carry, given
        keys = jax.random.split(key, count)
        actions = dict(zip(agents, actions, strict=True)) if agents else actions[0]
        results = jax.vmap(env.step, (0, 0, 0, None))(keys, states, actions, params)
        return (*results[:2], total + sum(jax.tree.leaves(results[2]))), None

    @partial(jax.jit, donate_argnums=0)
    def play(carry: Any, seed: int, actions: Any) -> Any:
        keys = jax.random.split(jax.random.key(seed), steps)
        return jax.lax.scan(step, carry, (keys, actions))[0]

    with jax.default_device(jax.devices("cpu")[0]):
        keys = jax.random.split(jax.random.key(0), count)
        carry = (*jax.vmap(env.reset, (0, None))(keys, params), jax.numpy.zeros(count))
        choices = env.action_space(agents[0] if agents else params).n
        shape = (8, steps, len(agents) if agents else 1, count)
        blocks = np.random.default_rng(0).integers(0, choices, shape, np.int32)
        calls = enumerate(itertools.cycle([jax.device_put(block) for block in blocks]))

    def work() -> int:
        nonlocal carry
        with _on_one_core() if on_one_core else contextlib.nullcontext():
            carry = play(carry, *next(calls))
            carry[2].block_until_ready()
        return steps * count

    for _ in range(WARM_STEPS // steps):
        work()
    return work


def _ours(task: str = "Classic-v0", **options: Any) -> Any:
    from ..jax import make

    return make(task, **options)


def _gymnax(name: str) -> Any:
    import gymnax

    return gymnax.make(name)


def compiled_cases() -> list[Case]:
    """Each is compiled once, and kept. A case's yardstick is the native vector env's."""
    if importlib.util.find_spec("jax") is None:
        return []

    def ours(native: str, count: int = 256, threads: int = 1, **options: Any) -> Case:
        make = partial(_ours, num_threads=threads, **options)
        return Case(f"JAX, {native}", cache(partial(_scan, make, count, threads == 1)), native)

    def theirs(name: str) -> Case:
        prepare = cache(partial(_scan, partial(_gymnax, name), 256))
        return Case(f"JAX, gymnax's {name}, 256 envs", prepare, f"JAX, {NATIVE}")

    return [
        ours(NATIVE),
        ours("state, 4,096 envs", 4096),
        ours("state, 2 threads, 4,096 envs", 4096, threads=2),
        ours("pixels, 256 envs", obs_type="pixels"),
        *(map(theirs, MINATAR) if importlib.util.find_spec("gymnax") else ()),
    ]
