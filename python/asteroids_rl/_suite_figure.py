"""The figure of ``suite compare``: each method's scores, over each task's learning curves."""

import io
import os
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import _native, suite

FORMATS = (".png", ".pdf", ".svg")
COLUMNS = 4
POINTS = 100


def draw(
    path: str | os.PathLike[str], comparison: dict[str, Any], measures: list[dict[str, Any]]
) -> None:
    """``measures`` has each method's, as ``suite.measures`` gives them."""
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise ValueError(f"a figure's name must end in one of {', '.join(FORMATS)}")
    curves = [{task["id"]: task["curves"] for task in method["tasks"]} for method in measures]
    picture = io.BytesIO()
    with matplotlib.rc_context({"axes.spines.top": False, "axes.spines.right": False}):
        _figure(comparison, curves).savefig(picture, format=suffix[1:], dpi=100)
    _native.write_file(path, picture.getvalue())


def _figure(comparison: dict[str, Any], curves: list[dict[str, Any]]) -> Figure:
    methods, version = comparison["methods"], comparison["version"]
    tasks = list(methods[0]["tasks"])
    trained = [task for task in tasks if any(any(method[task]) for method in curves)]
    columns = max(1, min(COLUMNS, len(trained)))
    rows = -(-len(trained) // columns)
    figure = Figure(figsize=(11, 3.4 + 2.1 * rows), layout="constrained")
    grid = figure.add_gridspec(1 + rows, columns, height_ratios=[1.5] + [1] * rows)
    colours = matplotlib.color_sequences["tab10" if len(methods) <= 10 else "tab20"]

    top, width, bars = figure.add_subplot(grid[0, :]), 0.8 / len(methods), []
    for index, method in enumerate(methods):
        figures = [[task["normalised"], *task["ci95"]] for task in method["tasks"].values()]
        values, low, high = np.array([*figures, [method["score"], *method["ci95"]]], float).T
        places = np.arange(len(values)) - 0.4 + (index + 0.5) * width
        bars.append(top.bar(places, values, width, color=colours[index]).patches[0])
        top.vlines(places, low, high, color="black", linewidth=1)
    top.set_xticks(range(len(tasks) + 1), [*tasks, "mean"])
    top.set_ylabel(f"score, suite version {version}\n(random 0, planner 1)")
    names = [method["name"] + " (not standard)" * (not method["standard"]) for method in methods]
    legend = figure.legend(
        bars,
        names,
        loc="outside upper center",
        ncols=7 if all(it["standard"] for it in methods) else 4,
        frameon=False,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)

    for place, task in enumerate(trained):
        axes = figure.add_subplot(grid[1 + place // columns, place % columns], sharey=top)
        for colour, method in zip(colours, curves, strict=False):
            _draw_curves(axes, method[task], suite.VERSIONS[version][task], colour)
        is_held_out = "evaluation_rules" in _native.load_task(task)[2]
        axes.set_title(task + ", on its training rules" * is_held_out, fontsize="medium")
        axes.set(xscale="log", xlabel="training steps" * (place >= len(trained) - columns))
    return figure


def _draw_curves(axes: Axes, runs: list[Any], references: suite.References, colour: Any) -> None:
    """The runs' mean, in a band from the lowest to the highest, over the steps that all have.

    Elsewhere, each run has a thin line of its own.
    """
    # A logarithmic axis has no place for step 0.
    runs = [[(at, references.normalised(it)) for at, it in run if at > 0] for run in runs]
    curves, first, last = [np.array(run).T for run in runs if run], np.inf, -np.inf
    if all(runs):
        first, last = max(run[0][0] for run in runs), min(run[-1][0] for run in runs)
    for curve in curves:
        is_shared = (first <= curve[0]) & (curve[0] <= last)
        axes.plot(curve[0], np.where(is_shared, np.nan, curve[1]), color=colour, linewidth=0.5)
    if first <= last:
        steps = np.geomspace(first, last, POINTS)
        values = np.array([np.interp(steps, *curve) for curve in curves])
        axes.plot(steps, values.mean(0), color=colour, marker="." if first == last else "")
        axes.fill_between(steps, values.min(0), values.max(0), color=colour, alpha=0.25, lw=0)
