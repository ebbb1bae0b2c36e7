"""Where each thing is in the float observations. docs/environments.md says what the values mean.

For ``"state"``::

    status = observation[STATUS]
    rocks = observation[ROCKS].reshape(FEATURES, -1)  # a column for each, nearest first
    saucer = observation[OTHERS].reshape(FEATURES, -1)[:, SAUCER_COLUMN]

For ``"full_state"``, the tables are ``FULL_ENEMIES``, ``FULL_OWN_SHOTS`` and ``FULL_ROCKS``.

For ``"objects"``: ``observation[SHIP_ROW]``, ``observation[ROCK_ROWS]`` and so on.
"""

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
