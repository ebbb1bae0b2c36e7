"""Keeps the best policy so far in a run's folder."""

import statistics
from pathlib import Path
from typing import Any, NamedTuple

from .. import Evaluation, Policy, Rules, evaluate
from .checkpoint import Run
from .folders import BEST_GIF, BEST_REPLAY, POLICY

VALIDATION_SALT = "validation"
"""Choosing on the usual evaluation seeds would flatter the report."""
VALIDATION_GAMES = 32


class Merit(NamedTuple):
    """Means over some games. Among equal returns a quick win is best, and otherwise a long life."""

    earned: float
    """The task's return, within any limit on cost."""
    score: float
    wins: float
    signed_ticks: float

    @classmethod
    def of_each(cls, games: Evaluation) -> list["Merit"]:
        return [
            cls(
                game.get("return_within_limit", game["return"]),
                game["score"],
                game["end_reason"] == "won",
                -game["ticks"] if game["end_reason"] == "won" else game["ticks"],
            )
            for game in games.report["results"]
        ]

    @classmethod
    def of(cls, games: Evaluation) -> "Merit":
        return cls(*map(statistics.fmean, zip(*cls.of_each(games), strict=True)))


def play(
    agent: Policy | Path | str, run: Run, games: int, is_validation: bool = False
) -> Evaluation:
    # Choosing a policy by the rules that are kept for evaluation would be learning from them.
    options: dict[str, Any] = run.options | ({"evaluation_rules": {}} if is_validation else {})
    salt = VALIDATION_SALT if is_validation else None
    rules = Rules(run.rules)
    if rules.players > 1:
        # The autopilot plays any other teams, as a yardstick that stays the same.
        options["teammates"] = agent
    return evaluate(agent, None, games, salt, rules=rules, **options)


class BestPolicy:
    """The folder's policy.npz."""

    def __init__(self, folder: Path, run: Run) -> None:
        self._folder, self._run = folder, run
        self._policy = Policy.load(folder / POLICY) if (folder / POLICY).exists() else None
        self._merit: Merit | None = None
        self.validation_steps = 0
        """What the latest validation cost."""

    def offer(self, candidate: Policy) -> bool:
        """Saves the candidate unless it plays worse, and says whether it did so."""
        merit = None
        if self._policy is not None:
            self._merit = self._merit or self._validate(self._policy)
            merit = self._validate(candidate)
            if merit < self._merit:
                return False
        candidate.save(self._folder / POLICY)
        self._policy, self._merit = candidate, merit
        # They show the replaced policy, and this run may be killed before it makes new ones.
        for name in (BEST_REPLAY, BEST_GIF):
            (self._folder / name).unlink(missing_ok=True)
        return True

    def _validate(self, policy: Policy) -> Merit:
        # Whole games: in shorter ones, a policy that runs out of ships would look as good.
        games = play(policy, self._run, VALIDATION_GAMES, is_validation=True)
        ticks = sum(game.ticks for game in games.replays)
        self.validation_steps = ticks // policy.options["frameskip"]
        return Merit.of(games)
