"""``Dataset``: steps at random from replays, whose observations are made again for each sample."""

import multiprocessing
import operator
import os
import secrets
import sys
import warnings
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._native import Replay

_PICKLE_FORMAT = 1

Replays = str | os.PathLike[str] | Replay | Iterable[str | os.PathLike[str] | Replay]


class Samples(NamedTuple):
    """N runs of T consecutive steps, each within one episode."""

    observations: NDArray[Any]
    """(N, T + 1, ...): the first is the one before the run's first step."""
    actions: NDArray[Any]
    """(N, T, ...), as are the next four."""
    rewards: NDArray[np.float64]
    terminations: NDArray[np.bool_]
    truncations: NDArray[np.bool_]
    costs: NDArray[np.float64]
    """Zeros, unless the options have a cost."""
    episodes: NDArray[np.int64]
    """(N,): each run's episode, for ``Dataset.replay``."""
    steps: NDArray[np.int64]
    """(N,): where each run starts in that episode's ``transitions()``."""


class Dataset:
    """Episodes to sample from. It keeps their inputs and some snapshots, and no observations.

    ``replays`` is a folder, a .zip, a file, a Replay, or a list of those. ``player`` and
    ``options``, such as ``obs_type`` and ``reward``, are those of ``Replay.transitions``.
    ``seed`` repeats the samples, with any ``num_threads``. With ``max_steps``, the oldest episodes
    make way for new ones. Games on evaluation seeds are refused, unless ``evaluation_games`` asks
    for them: a learner would see its own test.
    """

    def __init__(
        self,
        replays: Replays = (),
        *,
        seed: int | None = None,
        player: int | None = None,
        max_steps: int | None = None,
        num_threads: int | None = None,
        evaluation_games: bool = False,
        **options: Any,
    ) -> None:
        self._settings = (options, player, evaluation_games, max_steps, num_threads)
        self._native, self._process = _native.Dataset(0, *self._settings), os.getpid()
        self._native.seed(secrets.randbits(64) if seed is None else seed)
        self.add(replays)

    def add(self, replays: Replays) -> None:
        """Adds episodes: all of them, or after an error none."""
        is_one = isinstance(replays, str | os.PathLike | Replay)
        sources: list[Path | bytes] = []
        for item in [replays] if is_one else replays:  # type: ignore[union-attr]
            sources += [item.to_bytes()] if isinstance(item, Replay) else Replay.find(item)  # type: ignore[arg-type]
        are_files = all(isinstance(it, Path) for it in sources)
        repeats, cut = self._native.add(sources, are_files)
        if cut:
            message = f"{len(cut)} files are cut short, and give only the steps that they have"
            warnings.warn(f"{message}, as {sources[cut[0]]!s} does", stacklevel=2)
        if repeats:
            copy, original = (sources[index] for index in repeats[0])
            message = f"{len(repeats)} files are left out because their games are in others"
            warnings.warn(f"{message}, as that of {copy!s} is in {original!s}", stacklevel=2)

    def sample(self, count: int, length: int = 1) -> Samples:
        """``count`` runs, drawn evenly from all the runs of ``length`` steps within an episode."""
        if self._process != os.getpid():
            self._process = os.getpid()
            self._native.seed(_worker_seed(), worker=True)
        return Samples(*self._native.sample(count, length, None))

    def replay(self, episode: int) -> Replay:
        """The replay of one of ``episodes``."""
        return Replay.from_bytes(self._native.file(operator.index(episode)))

    @property
    def episodes(self) -> range:
        """The numbers of its episodes. Each keeps its number when older ones are dropped."""
        return range(*self._native.episodes)

    @property
    def options(self) -> dict[str, Any] | None:
        """The observations, actions and frameskip that all its episodes share, if it has any."""
        return self._native.options

    def __len__(self) -> int:
        return self._native.steps

    def __getitem__(self, index: int) -> Samples:
        """One step, with no first axis, so that a ``DataLoader`` can go through them all."""
        fields = self._native.sample(1, 1, range(len(self))[operator.index(index)])
        return Samples(*(field[0] for field in fields))

    def __repr__(self) -> str:
        return f"<Dataset of {len(self):,} steps in {len(self.episodes):,} episodes>"

    def __getstate__(self) -> dict[str, Any]:
        """These keys are a stored format."""
        return {
            "format": _PICKLE_FORMAT,
            "settings": self._settings,
            "first": self.episodes.start,
            "replays": [self._native.file(episode) for episode in self.episodes],
            "position": self._native.position,
            "process": self._process,
        }

    def __setstate__(self, stored: dict[str, Any]) -> None:
        if stored["format"] != _PICKLE_FORMAT:
            raise ValueError("this dataset was pickled by a later version of asteroids-rl")
        self._settings = stored["settings"]
        self._native = _native.Dataset(stored["first"], *self._settings)
        self._native.add(stored["replays"], False)
        self._native.position = stored["position"]
        # Loaded by a worker, it samples for that worker. Loaded by a later run, it goes on.
        is_workers = multiprocessing.current_process().name != "MainProcess"
        self._process = stored["process"] if is_workers else os.getpid()


def _worker_seed() -> int:
    """Differs between workers, and repeats where they do."""
    loading = sys.modules.get("torch.utils.data")
    if worker := loading and loading.get_worker_info():
        return int(worker.seed) % 2**64
    name = multiprocessing.current_process().name
    return os.getpid() if name == "MainProcess" else zlib.crc32(name.encode())


Dataset.__module__ = Samples.__module__ = "asteroids_rl"
