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

POINTS = 200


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


def plot(path: Path, folders: Sequence[Path], title: str, random_score: float) -> None:
    """The curves of one task."""
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    figure.suptitle(
        title if len(folders) == 1 else f"{title}, {len(folders)} seeds", parse_math=False
    )
    labels = {"score": "score of the latest games to end", "reward": "training reward per step"}
    for axes, (column, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        draw(axes, folders, column)
        axes.set_title(label)
    figure.axes[0].axhline(random_score, color="grey", linestyle="--", label="random")
    figure.axes[0].legend()
    save(figure, path)
