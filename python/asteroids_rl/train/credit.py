"""Moves a hit's reward back to the step that fired the shot.

A value function is slow to learn which shots will hit. Until it has, a reward that is left where it
falls reaches the action that earned it only faintly, among the noise of every step between.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import layout

_TOLERANCE_STEPS = 0.02
"""An observation rounds a shot's life down."""


class Backdating(NamedTuple):
    columns: NDArray[np.intp]
    """Where an observation has the share of its life that is left to each of the ship's shots."""
    life_steps: float

    def lives(self, observations: NDArray[Any]) -> NDArray[Any]:
        return observations.take(self.columns, -1)

    def move(self, rewards: NDArray[Any], lives: NDArray[Any]) -> None:
        """Shares each gain in the latest ``rewards`` among the shots that ended early at its step.

        ``rewards`` is (steps, envs). ``lives`` is from before each of the latest steps, and after
        the last. The share of a shot that was fired before all the steps stays where it is.
        """
        earlier = len(rewards) + 1 - len(lives)
        steps, envs = np.nonzero(rewards[earlier:] > 0)
        # The steps that each shot should have left after this one, and those that shots do have.
        expected = lives[steps, envs] * self.life_steps - 1
        found = lives[steps + 1, envs] * self.life_steps
        flies_on = (np.abs(expected[:, :, None] - found[:, None]) < _TOLERANCE_STEPS).any(2)
        has_hit = (expected > _TOLERANCE_STEPS) & ~flies_on
        ages = np.floor(self.life_steps - expected + _TOLERANCE_STEPS).astype(np.intp)
        fired = earlier + steps[:, None] - ages
        hits, shots = np.nonzero(has_hit & (fired >= 0))
        steps, envs = earlier + steps[hits], envs[hits]
        shares = rewards[steps, envs] / has_hit.sum(1, np.float32)[hits]
        np.subtract.at(rewards, (steps, envs), shares)
        np.add.at(rewards, (fired[hits, shots], envs), shares)


def backdating(rules: Mapping[str, Any], options: Mapping[str, Any]) -> Backdating | None:
    """For an env with these options, if its observations tell when a shot that hit was fired."""
    is_hidden = options.keys() & {"sight_radius", "sight_angle"} or options["obs_type"] == "pixels"
    if is_hidden or rules["players"] > 1 or "shot_life" in options.get("random_rules", {}):
        return None
    indices = np.arange(layout.FULL_STATE_SIZE)
    if options["obs_type"] == "state":
        columns = indices[layout.OTHERS].reshape(layout.FEATURES, -1)[-1, layout.SHIP_SHOT_COLUMNS]
    else:
        columns = indices[layout.FULL_OWN_SHOTS].reshape(layout.FEATURES, -1)[-1]
    return Backdating(columns, round(60 * rules["shot_life"]) / options.get("frameskip", 4))
