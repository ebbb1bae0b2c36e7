import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np

from asteroids_rl import Rules

ID = "AsteroidsRL/Classic-v0"
ROOT = Path(__file__).parents[2]
# Games that end within a few dozen steps.
SHORT = Rules(ships=1, first_wave_rocks=12, rock_speed=300)


def actions_for(env, steps, seed=0):
    env.action_space.seed(seed)
    return [env.action_space.sample() for _ in range(steps)]


def assert_same(a, b, where=""):
    """Equal to the bit, in structure, shape and dtype."""
    if isinstance(a, dict):
        assert sorted(a) == sorted(b), where
        for key in a:
            assert_same(a[key], b[key], f"{where}.{key}")
    elif isinstance(a, tuple | list) or (isinstance(a, np.ndarray) and a.dtype == object):
        assert len(a) == len(b), where
        for index, pair in enumerate(zip(a, b, strict=True)):
            assert_same(*pair, f"{where}[{index}]")
    elif isinstance(a, np.ndarray):
        assert (a.dtype, a.shape) == (b.dtype, b.shape), where
        assert a.tobytes() == b.tobytes(), where
    else:
        assert (type(a), a) == (type(b), b), where


def play(env, actions):
    """Every result of a single or vector env, resetting a single one when it ends."""
    results = []
    for action in actions:
        results.append(env.step(action))
        if isinstance(env, gym.Env) and any(results[-1][2:4]):
            results.append(env.reset())
    return results


def python(*arguments, **keywords):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **keywords)


def asteroids(*arguments, **keywords):
    return python("-m", "asteroids_rl", *arguments, **keywords)
