"""The envs as pure functions, for ``jax.jit``, ``vmap`` and ``scan``. docs/jax.md is the manual.

Each call runs the same Rust episode as the Gymnasium env, through XLA's foreign function interface.
"""

from __future__ import annotations

import importlib.util
import os
from typing import Any

from .. import _native
from .._commands import installer
from .._multi import make_multi_vec

if importlib.util.find_spec("jax") is None:
    raise ModuleNotFoundError(f"asteroids_rl.jax needs JAX: {installer('jax')}", name="jax")

from ._base import EnvParams, EnvState, seed_words
from ._multi import MultiAgentEnv
from ._single import Env

__all__ = ["Env", "EnvParams", "EnvState", "MultiAgentEnv", "make", "seed_words"]


def make(
    task: str | os.PathLike[str] = _native.IDS[0],
    /,
    *,
    five_values: bool = False,
    num_threads: int | None = None,
    info: str | None = None,
    **options: Any,
) -> tuple[Any, EnvParams]:
    """The env of an id or a task file, and its default params.

    One ship gives an ``Env``, with gymnax's interface, and several a ``MultiAgentEnv``, with
    JaxMARL's. ``options`` are ``rules`` and the env options of ``asteroids_rl.AsteroidsEnv``.

    ===========  ===================  ==========================================================
    five_values  False                ``step`` gives ``done`` for ``terminated`` and ``truncated``
    num_threads  the cores available  the most threads to use; never changes a result
    info         None                 "full" adds the episode's totals and each reward term
    ===========  ===================  ==========================================================
    """
    if "opponents" in options:
        raise ValueError(
            "opponents is for the Gymnasium env: under JAX, give an action for every player"
        )
    rules = options.pop("rules", None)
    name = _native.load_task(task, options, ["rules", "five_values", "num_threads", "info"])[0]
    model = make_multi_vec(task, rules=rules, info=info, **options)
    native = _native.Stateless.of(
        model._settings["rules"], model.options, info == "full", num_threads
    )
    spaces = model.player_observation_space, model.player_action_space
    env: Env | MultiAgentEnv
    if model.players == 1:
        env = Env(name or "custom", native, spaces, five_values)
    else:
        env = MultiAgentEnv(name or "custom", native, spaces, model.players)
    return env, env.default_params
