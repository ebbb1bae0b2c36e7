"""The end of a run: its policy's evaluation, best game, learning curve and page."""

from pathlib import Path

from .. import Evaluation, Policy, _native
from . import curves
from .folders import BEST_GIF, BEST_REPLAY, CURVE, GAMES, POLICY, REPORT, remove_games
from .options import Run
from .selection import merits, play
from .terminal import argument, figure

FINAL_GAMES = 32
GIF_TICKS = 20 * 60


def write(folder: Path, run: Run) -> tuple[list[str], float]:
    """Writes the files that show the policy. Returns the lines to print, and random's measure."""
    remove_games(folder)
    trained = play(Policy.load(folder / POLICY), run, FINAL_GAMES, output=folder / GAMES)
    random, ranks = play("random", run, FINAL_GAMES), merits(trained)
    curves.plot(folder / CURVE, [folder], run, random.mean)
    title = f"{Path(run.env).name} after {run.steps:,} steps"
    curve = (folder / CURVE).read_bytes()
    _native.report_page(title, trained.replays, folder / REPORT, None, curve)
    best = trained.replays[ranks.index(max(ranks))]
    # This copy stands alone, and is no part of the evaluation.
    del best.metadata["evaluation"]
    best.save(folder / BEST_REPLAY)
    best.export(folder / BEST_GIF, to_tick=GIF_TICKS)
    lines = [
        f"{run.steps:,} steps in {run.seconds:.0f} s. On {FINAL_GAMES} seeds new to it:",
        f"  policy  {_summary(trained, run)}",
        f"  random  {_summary(random, run)}",
        f"{folder} holds policy.npz, report.html, best.replay, best.gif and log.csv. Next:",
        f"  asteroids watch {argument(folder / BEST_REPLAY)}",
        f"  asteroids eval --agent {argument(folder / POLICY)}",
    ]
    return lines, random.mean


def _summary(games: Evaluation, run: Run) -> str:
    report = games.report
    text = f"mean {run.measure_name} {figure(games.mean)}, best {figure(games.measures.max())}; "
    if run.measure_name != "score":
        text += f"score {games.scores.mean():,.0f} in "
    text += f"{report['survival_seconds']:,.0f} s a game"
    if games.costs is not None:
        text += f", cost {games.costs.mean():,.1f}"
    if run.has_opponents:
        text += f"; against the autopilot, won {report['won']} and lost {report['lost']}"
    return text
