"""A fast Asteroids for reinforcement learning, where every game is an exact replay.

Importing this registers the Gymnasium ids ``AsteroidsRL/Classic-v0``, ``Arcade-v0``, ``Dodge-v0``
and ``Clear-v0``; ``Duel-v0``, ``Coop-v0`` and ``Teams-v0``; and those in ``suite.TASKS``.
``help(asteroids_rl.AsteroidsEnv)`` lists their options.
"""

import importlib
from types import ModuleType

from . import _ids, _native, layout, suite
from ._bot import Ship, View, bot
from ._dataset import Dataset, Samples
from ._env import AsteroidsEnv
from ._evaluation import Difference, Evaluation, evaluate
from ._input import Input
from ._multi import AsteroidsMultiVectorEnv, make_multi_vec
from ._native import (
    FIRST_EVALUATION_SEED,
    Agent,
    Body,
    EnvState,
    Game,
    OtherShip,
    Policy,
    Replay,
    ReplayError,
    Rules,
    simd_level,
)
from ._replays import Transitions
from ._shared import Rollouts
from ._vector import AsteroidsVectorEnv

__version__ = _native.VERSION

__all__ = [
    "FIRST_EVALUATION_SEED",
    "Agent",
    "AsteroidsEnv",
    "AsteroidsMultiVectorEnv",
    "AsteroidsVectorEnv",
    "Body",
    "Dataset",
    "Difference",
    "EnvState",
    "Evaluation",
    "Game",
    "Input",
    "OtherShip",
    "Policy",
    "Replay",
    "ReplayError",
    "Rollouts",
    "Rules",
    "Samples",
    "Ship",
    "Transitions",
    "View",
    "bot",
    "evaluate",
    "layout",
    "make_multi_vec",
    "simd_level",
    "suite",
]


def __getattr__(name: str) -> ModuleType:
    """Imports an interface that needs an extra, at its first use."""
    if name == "pettingzoo":
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# A misspelt ASTEROIDS_SIMD must not pass for the level that it was meant to choose.
simd_level()
_native.load_numpy()
_ids.register()
