"""The end of a run: its policy's evaluation, best game and learning curve."""

import statistics
from pathlib import Path

from .. import Replay
from .checkpoint import Run
from .folders import BEST_GIF, BEST_REPLAY, CURVE, POLICY
from .log import Log
from .selection import Merit, play
from .terminal import argument

FINAL_GAMES = 32
GIF_TICKS = 20 * 60


def write(folder: Path, run: Run, log: Log) -> list[str]:
    """Writes the files that show the folder's policy, and returns the lines to print."""
    trained, random = play(folder / POLICY, run, FINAL_GAMES), play("random", run, FINAL_GAMES)
    best = max(trained, key=lambda game: Merit.of([game]))
    # It is kept alone, and not as part of an evaluation.
    del best.metadata["evaluation"]
    env = f" --env {argument(Path(run.env))}" if run.options else ""
    best.save(folder / BEST_REPLAY)
    log.plot(folder / CURVE, run.env, Merit.of(random).score)
    best.export(folder / BEST_GIF, to_tick=GIF_TICKS)
    return [
        f"{run.steps:,} steps in {run.seconds:.0f} s. On {FINAL_GAMES} seeds new to it:",
        f"  policy  {_summary(trained)}, best {best.score:,}",
        f"  random  {_summary(random)}",
        f"{folder} holds policy.npz, best.replay, best.gif, curve.png and log.csv. Next:",
        f"  asteroids watch {argument(folder / BEST_REPLAY)}",
        f"  asteroids eval --agent {argument(folder / POLICY)}{env}",
    ]


def _summary(games: list[Replay]) -> str:
    seconds = statistics.fmean(game.ticks for game in games) / 60
    return f"mean score {Merit.of(games).score:,.0f} in {seconds:,.0f} s"
