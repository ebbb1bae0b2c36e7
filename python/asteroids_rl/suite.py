"""The benchmark suite. docs/suite.md has its protocol.

``asteroids_rl.train.baseline.train`` trains the built-in baseline on it.
"""

import gzip
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from . import _native
from ._standard_datasets import dataset_path

__all__ = [
    "EPISODES",
    "REFERENCES",
    "TASKS",
    "VERSIONS",
    "References",
    "baselines",
    "compare",
    "dataset_path",
    "evaluate",
    "has_task",
    "measures",
    "score",
]


class References(NamedTuple):
    """A task's frozen mean measures."""

    random: float
    planner: float

    def normalised(self, mean_return: float) -> float:
        """A mean measure on the scale from random (0) to the planner (1)."""
        return (mean_return - self.random) / (self.planner - self.random)


VERSIONS = [{task: References(*means) for task, *means in tasks} for tasks in _native.SUITE]
"""Each version's tasks, with their references."""
REFERENCES = VERSIONS[-1]
TASKS = list(REFERENCES)
"""The current version's ids. Gymnasium wants "AsteroidsRL/" before each."""
EPISODES = _native.SUITE_EPISODES
"""Those of each task in a standard result."""
_BASELINES = Path(__file__).with_name("baselines")


def has_task(name: str) -> bool:
    """Whether some version of the suite has this id."""
    return any(name in tasks for tasks in VERSIONS)


def _selection(
    tasks: Sequence[str] | None, version: int | None
) -> tuple[Sequence[str] | None, int | None]:
    return tasks.split(",") if isinstance(tasks, str) else tasks and list(tasks), version


def evaluate(
    agent: Any,
    output: str | os.PathLike[str],
    episodes: int = EPISODES,
    salt: str | None = None,
    *,
    tasks: Sequence[str] | None = None,
    version: int | None = None,
) -> dict[str, Any]:
    """Plays every task, or ``tasks``, into a folder each in ``output``, and returns the ``score``.

    ``agent`` is anything that ``asteroids_rl.evaluate`` takes, or a dict with one for each task. In
    a name or a path, ``{task}`` stands for the task's id.
    """
    tasks, version = _native.select_suite(_selection(tasks, version))
    if isinstance(agent, str | os.PathLike) and "{task}" in os.fsdecode(agent):
        agent = {task: os.fsdecode(agent).replace("{task}", task) for task in tasks}
    agents = agent if isinstance(agent, Mapping) else dict.fromkeys(tasks, _native.Agent(agent))
    if missing := [task for task in tasks if task not in agents]:
        raise ValueError(f"there is no agent for {', '.join(missing)}")
    _native.evaluate_suite(agents.__getitem__, output, (tasks, version), episodes, salt)
    return score(output, salt=salt, tasks=tasks, version=version)


def score(
    *folders: str | os.PathLike[str],
    salt: str | None = None,
    tasks: Sequence[str] | None = None,
    version: int | None = None,
) -> dict[str, Any]:
    """Checks the results in ``folders``, and gives what ``asteroids suite score --json`` prints.

    Raises ValueError, naming the file and the cause, if one breaks the protocol.
    """
    if not folders:
        raise TypeError("score needs a folder")
    return _native.score_suite(folders, _selection(tasks, version), salt)


def baselines() -> list[str]:
    """The names of the shipped baselines."""
    return sorted(path.name.removesuffix(".json.gz") for path in _BASELINES.glob("*.json.gz"))


def _shipped(name: str) -> dict[str, Any]:
    if name not in baselines():
        known = ", ".join(baselines())
        raise ValueError(f"{name!r} is no folder, and no shipped baseline; those are {known}")
    return dict(json.loads(gzip.decompress((_BASELINES / f"{name}.json.gz").read_bytes())))


def measures(
    method: str | os.PathLike[str],
    *,
    salt: str | None = None,
    tasks: Sequence[str] | None = None,
    version: int | None = None,
) -> dict[str, Any]:
    """All that the figures of a result, or of a shipped baseline, are worked out from.

    Each of its "tasks" has an "id", the "measures" by run and episode, and each run's "curves" as
    pairs of steps and mean measure. The keywords are for a result, and are as for ``score``.
    """
    is_name = isinstance(method, str) and not set(method) & set("./\\~")
    if is_name and not _native.is_folder(method):
        return _shipped(os.fspath(method))
    return _native.measure_suite([method], _selection(tasks, version), salt)


def compare(
    *methods: str | os.PathLike[str],
    names: Sequence[str] | None = None,
    figure: str | os.PathLike[str] | None = None,
    salt: str | None = None,
    tasks: Sequence[str] | None = None,
    version: int | None = None,
) -> dict[str, Any]:
    """What ``asteroids suite compare --json`` prints, for results and shipped baselines.

    ``figure`` is a .png, .pdf or .svg for the scores and learning curves. It needs matplotlib.
    """
    names = list(map(os.fsdecode, methods)) if names is None else names
    if len(names) != len(methods):
        raise ValueError("names needs one name for each method")
    each = [measures(method, salt=salt, tasks=tasks, version=version) for method in methods]
    named = list(zip(names, each, strict=True))
    comparison = _native.compare_suite(named, _selection(tasks, version))
    if figure is not None:
        from ._suite_figure import draw

        draw(figure, comparison, each)
    return comparison
