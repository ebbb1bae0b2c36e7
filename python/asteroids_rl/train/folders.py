"""A run's folder, which holds one run and is used by one process at a time."""

import contextlib
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from _asteroids_rl.text import printable

from .. import _native
from . import checkpoint, log

POLICY = "policy.npz"
BEST_REPLAY = "best.replay"
BEST_GIF = "best.gif"
CURVE = "curve.png"
REPORT = "report.html"
GAMES = "final-evaluation"


def named(option: str, path: str | os.PathLike[str]) -> Path:
    if not os.fspath(path):
        raise ValueError(f"{option} is empty: name a folder")
    # Path.expanduser raises on "~old", which is a fair name for a folder.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


@contextlib.contextmanager
def new(output: str | os.PathLike[str] | None) -> Iterator[Path]:
    """A locked folder with nothing of another run in it."""
    folder = _native.create_run_folder("train") if output is None else named("output", output)
    if is_zip(folder):
        raise ValueError(f"{printable(folder)}: a run rewrites its files, so it needs a folder")
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        require_unused(folder)
        yield folder


def require_unused(folder: Path) -> None:
    if (folder / checkpoint.NAME).exists():
        raise FileExistsError(
            f"{printable(folder)} already holds a run: name another folder, or use --resume"
        )
    ours = (POLICY, BEST_REPLAY, BEST_GIF, CURVE, REPORT, GAMES, log.NAME, checkpoint.SETTINGS)
    for pattern in (*ours, "events.out.tfevents.*"):
        for path in folder.glob(pattern):
            raise FileExistsError(
                f"{printable(folder)} already holds {printable(path.name)}: "
                "name another folder, or move that away"
            )


def remove_games(folder: Path) -> None:
    """Removes the replays of a policy's evaluation, and the picture of its best."""
    for path in [
        folder / BEST_REPLAY,
        folder / BEST_GIF,
        *folder.glob(f"{GAMES}/episode-*.replay"),
    ]:
        path.unlink(missing_ok=True)


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[Path]:
    """The system drops this lock when the process ends, so a killed run leaves none behind."""
    with contextlib.ExitStack() as stack:
        if sys.platform == "win32":
            import msvcrt

            descriptor = os.open(folder / ".lock", os.O_CREAT | os.O_RDWR | os.O_TEMPORARY)
            lock = partial(msvcrt.locking, descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY)
            lock = partial(fcntl.flock, descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        stack.callback(os.close, descriptor)
        try:
            lock()
        except (BlockingIOError, PermissionError):
            raise BlockingIOError(f"another run is training in {printable(folder)}") from None
        except OSError:
            pass  # Some network file systems have no locks, which is no reason not to train.
        yield folder
