"""``eval``, ``tournament`` and ``verify`` on a Ray cluster. Only the driver touches files."""

import logging
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError
from tqdm import tqdm

from _asteroids_rl.text import printable

from . import _native, _signals
from .ray import join, start_local

TASKS_PER_CPU = 2
"""In flight at once: one running, and one waiting behind it."""
MOST_ITEMS_PER_TASK = 32
MOST_BYTES_SENT = 4 << 20
"""A larger file, which holds many hours of play or is no replay, is verified by the driver."""
RETRIES = 10
"""Of a task whose worker or node has died."""

Verdict = dict[str, Any]


def play(
    address: str, series: str, groups: Sequence[list[int]], paths: Sequence[str], unit: str
) -> list[Any]:
    """Plays an evaluation's or a tournament's matches, each group on one worker.

    Writes each replay to its path, and gives the forfeits of each match, in order.
    """
    path_of = dict(zip((index for group in groups for index in group), paths, strict=True))
    forfeits: dict[int, Any] = {}
    with connected(address):
        unit = unit if len(groups) == len(paths) else f"groups of {unit}"
        for _, (played, failure) in _spread(_play, series, enumerate(groups), len(groups), unit):
            for index, replay, its_forfeits in played:
                _native.write_file(path_of[index], replay)
                forfeits[index] = its_forfeits
            if failure:
                print(*map(printable, failure.splitlines()), sep="\n", file=sys.stderr)
                raise RuntimeError("the agent failed")
    return [forfeits[index] for index in path_of]


def verify(address: str, paths: Sequence[str]) -> list[Verdict]:
    """Each file's verdict, in order."""
    verdicts: dict[int, Verdict] = {}

    def contents() -> Iterator[tuple[int, bytes]]:
        for index, path in enumerate(paths):
            data = _read_if_small(Path(path))
            if data is None:
                verdicts[index] = _native.verdict_of_file(path)
            else:
                yield index, data

    with connected(address):
        for index, verdict in _spread(_verify, None, contents(), len(paths), "replays"):
            verdicts[index] = verdict
    return [verdicts[index] for index in range(len(paths))]


@lru_cache(maxsize=1)
def _series(text: str) -> _native.Series:
    """A worker keeps its bots' processes from one task to the next."""
    return _native.Series(text)


def _play(series: str, groups: list[tuple[int, list[int]]]) -> Iterator[tuple[int, Any]]:
    for number, indices in groups:
        played, failure = _series(series).play(indices)
        yield number, (played, failure)
        if failure:
            return


def _verify(_job: None, files: list[tuple[int, bytes]]) -> list[tuple[int, Verdict]]:
    return [(index, _native.verdict(data)) for index, data in files]


def _read_if_small(path: Path) -> bytes | None:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= MOST_BYTES_SENT:
            return path.read_bytes()
    return None


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Connects for the length of the block, quietly, and turns Ray's errors into one line."""
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    with redirect_stdout(sys.stderr):
        try:
            # Ray takes SIGTERM over as it starts, in Python and in C++, even if it is ignored.
            with _signals.handled():
                try:
                    if address == "local":
                        start_local(num_gpus=0, **quiet)
                    else:
                        join(address, **quiet)
                except SystemExit:
                    # That is Ray's handler, whose status would not tell of the signal.
                    raise SystemExit(128 + signal.SIGTERM) from None
            yield
        except RayError as error:
            cause = str(getattr(error, "cause", error)).strip().splitlines()
            raise RuntimeError(f"the Ray cluster failed: {cause[-1]}") from error
        finally:
            ray.shutdown()


def require_version(version: str) -> None:
    """Call on a worker, with the driver's version."""
    if version != _native.VERSION:
        raise RuntimeError(f"a worker has asteroids-rl {_native.VERSION}, not {version}")


def _run_task(
    version: str, work: Callable[[Any, Any], Any], job: Any, items: list[tuple[int, Any]]
) -> list[tuple[int, Any]]:
    require_version(version)
    return list(work(job, items))


def _spread(
    work: Callable[[Any, Any], Any],
    job: Any,
    items: Iterable[tuple[int, Any]],
    count: int,
    unit: str,
) -> Iterator[tuple[int, Any]]:
    """Yields (index, result) once for each item, as they finish. ``work(job, items)`` gives some.

    Ray runs a lost task again under the same reference, and each reference is read once.
    """
    task, shared_job = ray.remote(max_retries=RETRIES)(_run_task), ray.put(job)
    items, pending, sent = iter(items), list[Any](), 0
    with tqdm(total=count, unit=f" {unit}", leave=False, disable=None) as bar:
        while True:
            cpus = max(1, int(ray.cluster_resources().get("CPU", 0)))
            while len(pending) < TASKS_PER_CPU * cpus:
                # Tasks shrink towards the end, so that all the workers finish together.
                size = min((count - sent) // (2 * TASKS_PER_CPU * cpus) + 1, MOST_ITEMS_PER_TASK)
                if not (part := list(islice(items, size))):
                    break
                pending.append(task.remote(_native.VERSION, work, shared_job, part))
                sent += len(part)
            if not pending:
                return
            # The timeout lets a cluster that has grown be filled.
            ray.wait(pending, timeout=1)
            ready, pending = ray.wait(pending, num_returns=len(pending), timeout=0)
            for reference in ready:
                results = ray.get(reference)
                yield from results
                bar.update(len(results))
