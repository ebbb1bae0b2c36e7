"""The end of a run: its policy's evaluation, best game, learning curve and page."""

from pathlib import Path

from .. import Evaluation, _native
from . import curves
from .checkpoint import Run
from .folders import BEST_GIF, BEST_REPLAY, CURVE, POLICY, REPORT
from .selection import Merit, play
from .terminal import argument

FINAL_GAMES = 32
GIF_TICKS = 20 * 60


def write(folder: Path, run: Run) -> tuple[list[str], float]:
    """Writes the files that show the policy. Returns the lines to print, and random's score."""
    trained, random = play(folder / POLICY, run, FINAL_GAMES), play("random", run, FINAL_GAMES)
    merits = Merit.of_each(trained)
    best = trained.replays[merits.index(max(merits))]
    # It is kept alone, and not as part of an evaluation.
    del best.metadata["evaluation"]
    best.save(folder / BEST_REPLAY)
    curves.plot(folder / CURVE, [folder], run.env, random.mean)
    title = f"{Path(run.env).name} after {run.steps:,} steps"
    curve = (folder / CURVE).read_bytes()
    _native.report_page(title, trained.replays, folder / REPORT, None, curve)
    best.export(folder / BEST_GIF, to_tick=GIF_TICKS)
    lines = [
        f"{run.steps:,} steps in {run.seconds:.0f} s. On {FINAL_GAMES} seeds new to it:",
        f"  policy  {_summary(trained)}, best {best.score:,}",
        f"  random  {_summary(random)}",
        f"{folder} holds policy.npz, report.html, best.replay, best.gif and log.csv. Next:",
        f"  asteroids watch {argument(folder / BEST_REPLAY)}",
        f"  asteroids eval --agent {argument(folder / POLICY)}",
    ]
    return lines, random.mean


def _summary(games: Evaluation) -> str:
    report = games.report
    text = f"mean score {games.mean:,.0f} in {report['survival_seconds']:,.0f} s"
    if "lost" in report:
        return f"{text}; against the autopilot, won {report['won']} and lost {report['lost']}"
    if report["mean_return"] != games.mean:
        text += f", mean return {report['mean_return']:,.2f}"
    return text + (f", mean cost {report['mean_cost']:,.1f}" if "mean_cost" in report else "")
