"""The suite's standard datasets. Agents play alike everywhere, so each is a recipe and a digest."""

import contextlib
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from ._native import Replay


class Part(NamedTuple):
    """The options of one ``asteroids collect``."""

    agent: str
    random: float
    steps: int
    seed: int


RECIPES = {
    "weak": [Part("autopilot", 0.2, 200_000, 1)],
    "strong": [Part("planner", 0, 200_000, 2)],
    "mixed": [
        Part("random", 0, 50_000, 3),
        Part("autopilot", 0, 50_000, 4),
        Part("planner", 0.2, 50_000, 5),
        Part("planner", 0, 50_000, 6),
    ],
}
DIGESTS = Path(__file__).with_name("standard_datasets.json")


def cache_folder() -> Path:
    if own := os.environ.get("ASTEROIDS_CACHE"):
        return Path(own).expanduser()
    usual = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    return Path(usual or Path.home() / ".cache", "asteroids-rl")


def make(task: str, quality: str, path: Path) -> None:
    """Plays a recipe into a new zip."""
    for index, part in enumerate(RECIPES[quality]):
        words = [f"--{key}={value}" for key, value in part._asdict().items()]
        words += ["--env", task, "-o", f"{path.name}/{index}-{part.agent}"]
        command = [sys.executable, "-m", "asteroids_rl", "collect", *words]
        if status := subprocess.run(command, cwd=path.parent, stdout=subprocess.DEVNULL).returncode:
            raise RuntimeError(f"`asteroids collect {' '.join(words)}` ended with status {status}")


def digest(path: Path) -> str:
    """Of the games, and not of their bytes, which another compressor may change."""
    games = hashlib.sha256()
    for replay in map(Replay.load, Replay.find(path)):
        games.update(f"{replay.episode_seed} {replay.ticks} {replay.score}\n".encode())
        games.update(replay.inputs.astype("<f4").tobytes())
    return games.hexdigest()


def dataset_path(task: str, quality: str) -> Path:
    """The zip of a standard dataset, for ``Dataset``. It is played on first use, and cached.

    ``quality`` is "weak", "strong" or "mixed". ``ASTEROIDS_CACHE`` names another folder for them.
    """
    digests = json.loads(DIGESTS.read_bytes())
    for name, value, known in [("task", task, digests), ("quality", quality, RECIPES)]:
        if value not in known:
            raise ValueError(f"{name} must be one of {', '.join(known)}, not {value!r}")
    expected = digests[task][quality]
    path = cache_folder().absolute() / f"{task}-{quality}-{expected[:12]}.zip"
    # One that is missing or damaged is made anew.
    with contextlib.suppress(OSError, ValueError):
        if digest(path) == expected:
            return path
    path.parent.mkdir(parents=True, exist_ok=True)
    # It appears only when whole, so processes that make it at once do each other no harm.
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        make(task, quality, draft := Path(folder, path.name))
        if (found := digest(draft)) != expected:
            raise RuntimeError(
                f"the {quality} dataset of {task} has the digest {found} here, and not {expected}: "
                "this build of asteroids-rl does not play as the released one does"
            )
        draft.replace(path)
    return path
