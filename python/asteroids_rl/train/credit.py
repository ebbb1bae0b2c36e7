"""Moves a hit's reward back to the step that fired the shot.

The network does not see the ship's own shots, so its value cannot pass that reward back. Left where
it falls, it reaches the action that earned it only faintly, among the noise of every step between.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import layout

_OTHERS = np.arange(layout.STATE_SIZE)[layout.OTHERS].reshape(layout.FEATURES, -1)
_SHOT_LIVES = _OTHERS[-1, layout.SHIP_SHOT_COLUMNS]
_TOLERANCE_STEPS = 0.02
"""An observation rounds a shot's life down."""


def shot_lives(states: NDArray[Any]) -> NDArray[Any]:
    """The share of its life that is left to each of the ship's oldest shots, or 0."""
    return states.take(_SHOT_LIVES, -1)


def backdated(rewards: NDArray[Any], lives: NDArray[Any], life_steps: float) -> NDArray[Any]:
    """``rewards`` of (steps, envs), with each gain shared among the shots that ended early then.

    ``lives`` has the ``shot_lives`` before each step and after the last, and a whole life lasts
    ``life_steps``. The share of a shot that was fired before the first step stays where it is.
    """
    steps, envs = np.nonzero(rewards > 0)
    # The steps that each shot should have left after this one, and those that shots do have.
    expected, found = lives[steps, envs] * life_steps - 1, lives[steps + 1, envs] * life_steps
    flies_on = (np.abs(expected[:, :, None] - found[:, None]) < _TOLERANCE_STEPS).any(2)
    has_hit = (expected > _TOLERANCE_STEPS) & ~flies_on
    ages = np.floor(life_steps - expected + _TOLERANCE_STEPS).astype(np.intp)
    fired = steps[:, None] - ages
    hits, shots = np.nonzero(has_hit & (fired >= 0))
    steps, envs = steps[hits], envs[hits]
    shares = rewards[steps, envs] / has_hit.sum(1, np.float32)[hits]
    moved = rewards.copy()
    np.subtract.at(moved, (steps, envs), shares)
    np.add.at(moved, (fired[hits, shots], envs), shares)
    return moved
