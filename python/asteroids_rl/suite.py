"""The benchmark suite. docs/suite.md has its protocol.

``asteroids_rl.train.baseline.train`` trains the built-in baseline on it.
"""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _native

__all__ = ["EPISODES", "REFERENCES", "TASKS", "References", "evaluate", "score"]


class References(NamedTuple):
    """A task's frozen mean returns."""

    random: float
    planner: float

    def normalised(self, mean_return: float) -> float:
        """A mean return on the scale from random (0) to the planner (1)."""
        return (mean_return - self.random) / (self.planner - self.random)


REFERENCES = {task: References(*returns) for task, *returns in _native.SUITE}
TASKS = list(REFERENCES)
"""The ids. Gymnasium wants "AsteroidsRL/" before each."""
EPISODES = _native.SUITE_EPISODES
"""Those of each task in a standard result."""


def evaluate(
    agent: Any, output: str | os.PathLike[str], episodes: int = EPISODES, salt: str | None = None
) -> dict[str, Any]:
    """Plays every task into a folder of its own in ``output``, and returns the ``score``.

    ``agent`` is anything that ``asteroids_rl.evaluate`` takes, or a dict with one for each task. In
    a name or a path, ``{task}`` stands for the task's id.
    """
    if isinstance(agent, str | os.PathLike) and "{task}" in os.fsdecode(agent):
        agent = {task: os.fsdecode(agent).replace("{task}", task) for task in TASKS}
    agents = agent if isinstance(agent, Mapping) else dict.fromkeys(TASKS, _native.Agent(agent))
    if missing := [task for task in TASKS if task not in agents]:
        raise ValueError(f"there is no agent for {', '.join(missing)}")
    _native.evaluate_suite(agents.__getitem__, output, episodes, salt)
    return score(output, salt=salt)


def score(*folders: str | os.PathLike[str], salt: str | None = None) -> dict[str, Any]:
    """Checks the results in ``folders``, and gives what ``asteroids suite score --json`` prints.

    Raises ValueError, naming the file and the cause, if one breaks the protocol.
    """
    if not folders:
        raise TypeError("score needs a folder")
    return _native.score_suite(folders, salt)
