"""A fast Asteroids for reinforcement learning, where every game is an exact replay.

Importing this registers the Gymnasium ids ``AsteroidsRL/Classic-v0``, ``Arcade-v0``, ``Dodge-v0``
and ``Clear-v0``, and those in ``suite.TASKS``.
``help(asteroids_rl.AsteroidsEnv)`` lists their options.
"""

from . import _ids, _native, layout, suite
from ._env import AsteroidsEnv
from ._evaluation import Difference, Evaluation, evaluate
from ._input import Input
from ._native import (
    FIRST_EVALUATION_SEED,
    Agent,
    EnvState,
    Game,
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
    "AsteroidsVectorEnv",
    "Difference",
    "EnvState",
    "Evaluation",
    "Game",
    "Input",
    "Policy",
    "Replay",
    "ReplayError",
    "Rollouts",
    "Rules",
    "Transitions",
    "evaluate",
    "layout",
    "simd_level",
    "suite",
]

# A misspelt ASTEROIDS_SIMD must not pass for the level that it was meant to choose.
simd_level()
_native.load_numpy()
_ids.register()
