"""Keeps the best policy so far in a run's folder."""

from pathlib import Path
from typing import Any

import numpy as np

from .. import Evaluation, Policy, Rules, evaluate
from .folders import POLICY, remove_games
from .hyperparameters import Hyperparameters
from .options import Run

VALIDATION_SALT = "validation"
"""Choosing on the usual evaluation seeds would flatter the report."""
VALIDATION_GAMES = 32
# Validation is spaced by steps, and not by the clock, so that a run of fixed steps repeats.
MIN_UPDATES_PER_VALIDATION = 100
STEPS_PER_VALIDATION_STEP = 30


def merits(games: Evaluation) -> list[tuple[float, ...]]:
    """What ranks each game: its measure, its score, a win, and a quick win or else a long life."""
    ranks: list[tuple[float, ...]] = []
    for measure, game in zip(games.measures, games.report["results"], strict=True):
        has_won = game["end_reason"] == "won"
        ranks.append((measure, game["score"], has_won, game["ticks"] * (-1 if has_won else 1)))
    return ranks


def play(
    agent: Policy | str, run: Run, games: int, salt: str | None = None, output: Path | None = None
) -> Evaluation:
    """Evaluates on the run's task. Games with a ``salt`` leave out its evaluation rules."""
    # Choosing a policy by the rules that are kept for evaluation would be learning from them.
    options: dict[str, Any] = run.options | ({"evaluation_rules": {}} if salt else {})
    if run.rules["players"] > 1:
        # The autopilot plays any other teams, as a yardstick that stays the same.
        options["teammates"] = agent
    return evaluate(agent, None, games, salt, output, rules=Rules(run.rules), **options)


class BestPolicy:
    """The folder's policy.npz."""

    def __init__(self, folder: Path, run: Run) -> None:
        self._folder, self._run = folder, run
        self._policy = Policy.load(folder / POLICY) if (folder / POLICY).exists() else None
        self._merit: list[float] | None = None
        self._offered_at, self._validation_steps = run.steps, 0

    def is_due(self) -> bool:
        """Whether the run has trained long enough since the last offer to be worth another."""
        batch_steps = Hyperparameters(**self._run.hyperparameters).batch_steps
        return self._run.steps - self._offered_at >= max(
            MIN_UPDATES_PER_VALIDATION * batch_steps,
            STEPS_PER_VALIDATION_STEP * self._validation_steps,
        )

    def offer(self, candidate: Policy) -> bool:
        """Saves the candidate unless it plays worse, and says whether it did so."""
        merit, self._offered_at = None, self._run.steps
        if self._policy is not None:
            self._merit = self._merit or self._validate(self._policy)
            merit = self._validate(candidate)
            if merit < self._merit:
                return False
        candidate.save(self._folder / POLICY)
        self._policy, self._merit = candidate, merit
        # They show the replaced policy, and this run may be killed before it makes new ones.
        remove_games(self._folder)
        return True

    def _validate(self, policy: Policy) -> list[float]:
        # Whole games: in shorter ones, a policy that runs out of ships would look as good.
        games = play(policy, self._run, VALIDATION_GAMES, VALIDATION_SALT)
        ticks = sum(game.ticks for game in games.replays)
        self._validation_steps = ticks // policy.options["frameskip"]
        return list(np.mean(merits(games), 0))
