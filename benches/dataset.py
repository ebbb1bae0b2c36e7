"""What a Dataset costs on disk, in memory and in time, beside the vector env and a NumPy array.

asteroids collect --agent autopilot --steps 100000000 -o lessons.zip
python benches/dataset.py lessons.zip
"""

import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

import gymnasium as gym
import numpy as np

from asteroids_rl import Dataset

BATCH, SEQUENCE, ARRAY_FRAMES = 256, 64, 200_000


def rate(call: Callable[[], object], steps: int) -> float:
    """Steps a second, in the best of five half seconds."""
    rates = []
    for _ in range(5):
        start, calls = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < 0.5:
            call()
            calls += 1
        rates.append(calls * steps / elapsed)
    return max(rates)


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def env_rate(data: Dataset, obs_type: str) -> float:
    """Under the dataset's rules, with random actions."""
    rules = data.replay(0).rules
    envs = gym.make_vec(
        "AsteroidsRL/Classic-v0", BATCH, rules=rules, obs_type=obs_type, num_threads=1
    )
    envs.reset(seed=0)
    actions = np.random.default_rng(0).integers(14, size=(SEQUENCE, BATCH))

    def play() -> None:
        for row in actions:
            envs.step(row)

    return rate(play, actions.size)


def array_rate() -> float:
    """A buffer that keeps each frame once, and gathers the two stacks of a transition from it."""
    rng = np.random.default_rng(0)
    frames, stacks = np.ones((ARRAY_FRAMES, 84, 84), np.uint8), np.arange(2)[:, None] + range(4)
    return rate(lambda: frames[rng.integers(ARRAY_FRAMES - 5, size=(BATCH, 1, 1)) + stacks], BATCH)


def report_sampling(path: Path, obs_type: str) -> None:
    data = Dataset(path, obs_type=obs_type, seed=0, num_threads=1)
    single = rate(lambda: data.sample(BATCH), BATCH)
    beside = f", {single / array_rate():.2f}× NumPy's gathering" if obs_type == "pixels" else ""
    print(f"{obs_type}, one core: {single:,.0f} transitions a second{beside}")
    runs = rate(lambda: data.sample(BATCH // 16, SEQUENCE), BATCH // 16 * SEQUENCE)
    share = runs / env_rate(data, obs_type)
    print(f"  in runs of {SEQUENCE}: {runs:,.0f} steps a second, {share:.2f}× the vector env")


def report_opening(path: Path) -> None:
    before, start = peak_bytes(), time.perf_counter()
    steps = len(Dataset(path, obs_type="pixels"))
    print(f"{steps:,} steps open in {time.perf_counter() - start:.1f} s")
    disk, memory = path.stat().st_size / steps, (peak_bytes() - before) / steps
    print(f"bytes a step: {disk:.2f} on disk, and at most {memory:.1f} in memory")


if __name__ == "__main__":
    report_opening(Path(sys.argv[1]))
    for kind in ("state", "pixels"):
        report_sampling(Path(sys.argv[1]), kind)
