"""Learning curves. Several runs give their mean, in a band from the lowest to the highest."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import _native
from . import log
from .options import Run

POINTS = 200
POINTS_HANDED_IN = 100


def measure_column(run: Run) -> str:
    """Where the two are the same, "score" is better: logs of earlier versions have it too."""
    return "score" if run.measure_name == "score" else "measure"


def hand_in(run: Path, result: Path) -> None:
    """Writes the curve of the training folder ``run`` beside a task's replays."""
    rows = [row for row in log.read(run / log.NAME) if row["measure"]]
    points = np.array([(float(row["steps"]), float(row["measure"])) for row in rows])
    parts = np.array_split(points, min(POINTS_HANDED_IN, len(rows))) if rows else []
    lines = ["steps,measure", *("{:.0f},{:.5g}".format(*part.mean(0)) for part in parts), ""]
    _native.write_file(result / "curve.csv", "\n".join(lines).encode())


def draw(axes: Axes, folders: Sequence[Path], column: str, scale: Any = float) -> None:
    """One column of these runs' logs, with each value put through ``scale``."""
    runs = []
    for folder in folders:
        rows = [row for row in log.read(folder / log.NAME) if row[column]]
        runs.append(np.array([(float(it["steps"]) / 1e6, float(it[column])) for it in rows]))
    axes.set_xlabel("million steps")
    axes.grid(alpha=0.3)
    if runs := [run for run in runs if len(run)]:
        steps = min((run[:, 0] for run in runs), key=max)
        parts = np.array_split(np.arange(len(steps)), min(POINTS, len(steps)))
        aligned = [np.interp(steps, *run.T) for run in runs]
        values = np.array([[scale(run[part].mean()) for part in parts] for run in aligned])
        middles = [steps[part].mean() for part in parts]
        axes.plot(middles, values.mean(0), marker="." if len(parts) == 1 else "")
        axes.fill_between(middles, values.min(0), values.max(0), alpha=0.25, linewidth=0)


def save(figure: Figure, path: Path) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    _native.write_file(path, picture.getvalue())


def plot(path: Path, folders: Sequence[Path], run: Run, random_measure: float) -> None:
    """The curves of one task."""
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    figure.suptitle(run.env + f", {len(folders)} seeds" * (len(folders) > 1), parse_math=False)
    games = "against the autopilot" if run.has_opponents else "in the latest games"
    left, right = figure.subplots(1, 2)
    draw(left, folders, measure_column(run))
    left.set_title(f"{run.measure_name}, {games}")
    left.axhline(random_measure, color="grey", linestyle="--", label="random")
    left.legend()
    draw(right, folders, "reward")
    right.set_title("training reward per step")
    save(figure, path)
