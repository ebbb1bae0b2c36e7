"""The five buttons."""

import enum

from ._native import BUTTONS


class Input(enum.IntFlag):
    """The buttons held during one tick. Combine them with ``|``."""

    NONE = 0
    LEFT = BUTTONS["LEFT"]
    RIGHT = BUTTONS["RIGHT"]
    THRUST = BUTTONS["THRUST"]
    FIRE = BUTTONS["FIRE"]
    HYPERSPACE = BUTTONS["HYPERSPACE"]


Input.__module__ = "asteroids_rl"
