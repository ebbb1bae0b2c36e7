"""``evaluate``. The protocol itself is in Rust, where the command uses it too."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native, _seats
from ._native import Agent, Replay


class Difference(NamedTuple):
    """The mean of one evaluation's figures less another's, seed by seed."""

    mean: float
    ci95: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What ``evaluate`` found. Arrays and lists are in the order of the episodes."""

    mean: float
    """The mean of ``measures``."""
    ci95: tuple[float, float] | None
    """Its 95% interval. One game gives none."""
    deaths: dict[str, int]
    """The ships lost in all, by cause."""
    scores: NDArray[np.int64] = field(repr=False)
    """The points."""
    returns: NDArray[np.float64] = field(repr=False)
    """The sums of the env's rewards."""
    costs: NDArray[np.float64] | None = field(repr=False)
    """The sums of its costs, if it has any."""
    replays: list[Replay] = field(repr=False)
    report: dict[str, Any] = field(repr=False)
    """What ``asteroids eval --json`` prints: the experiment, the summary and each episode."""

    @property
    def measures(self) -> NDArray[np.float64]:
        """What the task is judged by: each return, up to the step that passes any limit on cost."""
        episodes = self.report["results"]
        return np.array(
            [it.get("return_within_limit", it["return"]) for it in episodes], np.float64
        )

    def compare(
        self, other: "Evaluation", by: Literal["measure", "score", "survival_seconds"] = "measure"
    ) -> Difference:
        """This evaluation's advantage over another, seed by seed.

        Raises ValueError unless they had the same rules, options, opponents and seeds.
        """
        paired = _native.paired_difference(self.replays, other.replays)
        differences = {"measure": paired} | {it: paired[it] for it in ("score", "survival_seconds")}
        if by not in differences:
            raise ValueError(f"by must be one of {list(differences)}, not {by!r}")
        return Difference(differences[by]["mean"], _pair(differences[by]["ci95"]))

    def export(
        self, path: str | os.PathLike[str], *, policy: str | os.PathLike[str] | None = None
    ) -> None:
        """Writes an .html report, in which every episode can be watched.

        With ``policy``, the file of the one that played, the page holds that and shows its action
        probabilities.
        """
        _native.report_page(self._title(), self.replays, path, policy, None)

    def _repr_html_(self) -> str | None:
        return _native.report_page(self._title(), self.replays, None, None, None)

    def _title(self) -> str:
        return f"{self.report['agent']} on {Path(self.report['env'] or '').name or 'its own task'}"


def _pair(ends: list[float] | None) -> tuple[float, float] | None:
    return None if ends is None else (ends[0], ends[1])


def evaluate(
    agent: Any,
    env: str | os.PathLike[str] | None = None,
    episodes: int = 100,
    salt: str | None = None,
    output: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Evaluation:
    """Scores an agent as ``asteroids eval`` does: on fixed seeds, each played once to its end.

    =================================================  ============================================
    ``agent``                                          is called
    =================================================  ============================================
    a built-in's name, a path, a Policy, an Agent      in Rust, on all cores
    a function                                         with one observation, for one action
    a class                                            for each episode, to make such a function
    an object with ``act_batch(observations, first)``  with a row for each running episode
    "bot.py:name", "package.module:name" or a folder   as what it names, in processes of its own
    =================================================  ============================================

    ``env`` is an id or a task file, and ``options`` are env options or ``rules``. An agent's own
    ``options`` attribute chooses its observations, actions and frameskip. ``salt`` gives other
    seeds, which nobody can know without it. ``output`` is a folder for the replays, which must hold
    none yet. With several players the agent is the first, and ``opponents`` and ``teammates`` play
    the rest, as in ``gym.make``. ``move_timeout`` and ``load_timeout`` limit, in seconds, agents
    that are named by a path. An agent's ``reset()``, if it has one, is called before each episode.

    If the agent raises, so does this. The episodes that had ended are then in ``output``, and in
    the exception's ``finished_replays``.
    """
    if not isinstance(env, str | os.PathLike | None):
        raise TypeError(f"env must be an id or a task file's path, not {type(env).__name__}")
    if "record_dir" in options:
        raise TypeError("an evaluation's replays go to output=, and not to record_dir=")
    rules = options.pop("rules", None)
    timeouts = {key: options.pop(key, None) for key in ("move_timeout", "load_timeout")}
    pools = _seats.pools(options.pop("opponents", None), options.pop("teammates", None), **timeouts)
    agent, replays = Agent(agent, **timeouts), list[Replay]()
    try:
        report = _native.evaluate(
            agent, env, rules, options, episodes, salt, pools, output, replays
        )
    except BaseException as error:
        vars(error)["finished_replays"] = replays
        raise
    return Evaluation(
        mean=report["mean"],
        ci95=_pair(report["ci95"]),
        deaths=report["deaths"],
        scores=np.array([episode["score"] for episode in report["results"]], np.int64),
        returns=np.array([episode["return"] for episode in report["results"]], np.float64),
        costs=np.array([it["cost"] for it in report["results"]]) if "mean_cost" in report else None,
        replays=replays,
        report=report,
    )


Difference.__module__ = Evaluation.__module__ = evaluate.__module__ = "asteroids_rl"
