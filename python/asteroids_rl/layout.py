"""Where each thing is in the float observations. docs/environments.md says what the values mean.

For ``"state"``::

    status = observation[STATUS]
    rocks = observation[ROCKS].reshape(FEATURES, -1)  # a column for each, nearest first
    saucer = observation[OTHERS].reshape(FEATURES, -1)[:, SAUCER_COLUMN]

For ``"full_state"``, the tables are ``FULL_ENEMIES``, ``FULL_OWN_SHOTS`` and ``FULL_ROCKS``.

For ``"objects"``: ``observation[SHIP_ROW]``, ``observation[ROCK_ROWS]`` and so on.

With several players those stay where they are, and ``others`` gives the rest.
"""

from itertools import accumulate, pairwise
from typing import NamedTuple

from ._native import LAYOUT as _LAYOUT

STATE_SIZE: int = _LAYOUT["STATE_SIZE"]
STATUS: slice = _LAYOUT["STATUS"]
OTHERS: slice = _LAYOUT["OTHERS"]
ROCKS: slice = _LAYOUT["ROCKS"]
FEATURES: int = _LAYOUT["FEATURES"]
SAUCER_COLUMN: int = _LAYOUT["SAUCER_COLUMN"]
SAUCER_SHOT_COLUMNS: slice = _LAYOUT["SAUCER_SHOT_COLUMNS"]
SHIP_SHOT_COLUMNS: slice = _LAYOUT["SHIP_SHOT_COLUMNS"]

FULL_STATE_SIZE: int = _LAYOUT["FULL_STATE_SIZE"]
FULL_ENEMIES: slice = _LAYOUT["FULL_ENEMIES"]
FULL_OWN_SHOTS: slice = _LAYOUT["FULL_OWN_SHOTS"]
FULL_ROCKS: slice = _LAYOUT["FULL_ROCKS"]

SHIP_ROW: int = _LAYOUT["SHIP_ROW"]
SAUCER_ROW: int = _LAYOUT["SAUCER_ROW"]
SHOT_ROWS: slice = _LAYOUT["SHOT_ROWS"]
ROCK_ROWS: slice = _LAYOUT["ROCK_ROWS"]

PLAYER_FEATURES: int = _LAYOUT["PLAYER_FEATURES"]


class Others(NamedTuple):
    """Where an observation shows the other players."""

    standing: slice
    """How the game stands. ``"objects"`` has none."""
    shots: slice
    """Their shots. In a state, ``reshape(-1, FEATURES)`` gives a row for each."""
    players: slice
    """Their ships. In a state, ``reshape(-1, PLAYER_FEATURES)`` gives a row for each."""


def others(obs_type: str, players: int) -> Others:
    """The parts that follow one ship's observation in a game of two or more ``players``."""
    if obs_type == "objects":
        start, standing, shots, each = _LAYOUT["OBJECT_ROWS"], 0, _LAYOUT["ALL_THREATS"], 1
    else:
        own = {
            "state": (STATE_SIZE, "STATE_THREATS"),
            "full_state": (FULL_STATE_SIZE, "ALL_THREATS"),
        }
        start, rows = own[obs_type]
        standing, shots, each = _LAYOUT["STANDING_SIZE"], _LAYOUT[rows] * FEATURES, PLAYER_FEATURES
    ends = accumulate([start, standing, shots, (players - 1) * each])
    return Others(*(slice(*pair) for pair in pairwise(ends)))
