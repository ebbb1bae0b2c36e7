"""Counts the instructions of the main benchmarks with Callgrind, and holds them to budget.json.

Counts repeat, as times do not. Only those in our own library are counted, with AVX2, so that they
do not depend on the Python, the C library or the processor. They do depend on the Rust compiler.

    make budget         fails if a count is 2% over its budget
    make write-budget   makes the counts the budget
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

TABLE = Path(__file__).with_suffix(".json")
TOLERANCE = 0.02


def cases() -> Iterator[tuple[str, Callable[[], int]]]:
    """Shorter forms of the cases of ``asteroids bench``. Each says how many units it did."""
    import gymnasium as gym

    from asteroids_rl import Agent, Replay, make_multi_vec, suite
    from asteroids_rl._bench.cases import ID, repeat, step_single, step_vector

    def vector(task: str, count: int, steps: int, **options: Any) -> Callable[[], int]:
        envs = gym.make_vec(f"AsteroidsRL/{task}", count, num_threads=1, **options)
        envs.reset(seed=0)
        return step_vector(envs, steps)

    yield "state, 256 envs", vector("Classic-v0", 256, 300)
    yield "state, 16 envs", vector("Classic-v0", 16, 1000)
    env: Any = gym.make(ID)
    yield "state, gym.make", step_single(env, 3000)
    yield "clone and restore", repeat(lambda: env.restore_state(env.clone_state()), 1000)
    replay = Agent("autopilot").record(1)
    data, ticks = replay.to_bytes(), replay.ticks
    yield "verify, a tick", repeat(lambda: Replay.from_bytes(data).verify(), 1, ticks)
    for task in suite.TASKS:
        yield f"{task}, 64 envs", vector(task, 64, 150)
    yield "pixels, 32 envs", vector("Classic-v0", 32, 300, obs_type="pixels")
    yield "rgb, 2 envs", vector("Classic-v0", 2, 150, obs_type="rgb")
    duels = make_multi_vec("Duel-v0", 64, num_threads=1)
    duels.reset(seed=0)
    yield "Duel-v0, 64 envs, a seat", step_vector(duels, 200, players=2)
    yield "Duel-v0 against duellist, 16 envs", vector("Duel-v0", 16, 150, opponents="duellist")


def work() -> None:
    """Runs under Callgrind, which ends a part of its profile at each ``getppid``."""
    units = {}
    for name, case in cases():
        os.getppid()
        units[name] = case()
        os.getppid()
    print(json.dumps(units))


def own_instructions(profile: Path) -> int:
    total, is_ours, lines = 0, False, iter(profile.read_text().splitlines())
    for line in lines:
        if line.startswith("ob="):
            is_ours = Path(line).match("asteroids_rl/_native*")
        elif line.startswith("calls="):
            next(lines)  # The callee's instructions, which are counted where they are.
        elif is_ours and line[:1].isdigit():
            total += int(line.split()[1])
    return total


def count() -> dict[str, int]:
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "profile"
        command = [
            *("valgrind", "--quiet", "--tool=callgrind", f"--callgrind-out-file={out}"),
            *("--dump-before=getppid", "--compress-strings=no", "--compress-pos=no"),
            *(sys.executable, __file__, "--work"),
        ]
        settings = {"ASTEROIDS_SIMD": "avx2", "PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"}
        units = json.loads(subprocess.check_output(command, env=os.environ | settings))
        parts = sorted(out.parent.glob("profile.*"), key=lambda path: int(path.suffix[1:]))
        counts = [own_instructions(part) for part in parts[1::2]]
    if not all(counts):
        sys.exit("Callgrind counted no instruction of asteroids_rl in some case")
    return {name: round(n / done) for (name, done), n in zip(units.items(), counts, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="make the counts the budget")
    parser.add_argument("--work", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.work:
        return work()
    counts = count()
    if arguments.write:
        TABLE.write_text(json.dumps(counts, indent=2) + "\n")
    budget = json.loads(TABLE.read_text())
    if budget.keys() != counts.keys():
        sys.exit(f"{TABLE.name} has other cases: run `make write-budget`")
    for name, counted in counts.items():
        print(f"{name:<36}{counted:>9,} instructions {counted / budget[name] - 1:>+7.1%}")
    if over := [name for name in counts if counts[name] >= budget[name] * (1 + TOLERANCE)]:
        sys.exit(f"Over budget: {'; '.join(over)}. If that is meant, run `make write-budget`.")


if __name__ == "__main__":
    main()
