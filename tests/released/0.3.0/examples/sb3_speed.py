"""Times a step of 256 envs: the native VecEnv, DummyVecEnv, and only SB3's list of dicts."""

import argparse
import time
import timeit

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv

from asteroids_rl.sb3 import make_vec_env

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=1000, help="in each of five passes")

COUNT = 256
actions = np.random.default_rng(0).integers(14, size=(parser.parse_args().steps, COUNT))


def microseconds(work):
    """The best of five passes over the actions, in CPU time for each step."""
    passes = timeit.repeat(work, timer=time.process_time, repeat=5, number=1)
    return min(passes) / len(actions) * 1e6


def time_steps(envs):
    def work():
        for row in actions:
            envs.step(row)

    envs.seed(0)
    envs.reset()
    return microseconds(work)


def only_dicts():
    for _ in actions:
        [{"seed": i, "score": i, "lives": i, "TimeLimit.truncated": False} for i in range(COUNT)]


native = time_steps(make_vec_env("Classic-v0", COUNT, num_threads=1))
dummy = time_steps(DummyVecEnv([lambda: gym.make("AsteroidsRL/Classic-v0")] * COUNT))
print(f"native VecEnv   {native:5.0f} µs, {COUNT / native:.2f} million steps/s")
print(f"DummyVecEnv     {dummy:5.0f} µs, {dummy / native:.1f} times as long")
print(f"only the dicts  {microseconds(only_dicts):5.0f} µs")
