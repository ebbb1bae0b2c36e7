"""The five buttons."""

import enum


class Input(enum.IntFlag):
    """The buttons held during one tick. Combine them with ``|``."""

    NONE = 0
    LEFT = 1
    RIGHT = 2
    THRUST = 4
    FIRE = 8
    HYPERSPACE = 16


Input.__module__ = "asteroids_rl"
