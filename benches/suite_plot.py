"""Plots results on the suite side by side, and prints them as a table.

python benches/suite_plot.py suite.png "autopilot=results/autopilot" "PPO=results/ppo"
"""

import sys
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from asteroids_rl import suite


def rows(score: dict[str, Any]) -> Any:
    """The figure and its interval, for each task and then the suite."""
    tasks = [[task["normalised"], *task["ci95"]] for task in score["tasks"].values()]
    return np.array([*tasks, [score["score"], *score["ci95"]]])


def main(picture: str, *results: str) -> None:
    named = (result.rsplit("=", 1) for result in results)
    scores = {name: rows(suite.score(folder)) for name, folder in named}
    labels, width = [*suite.TASKS, "suite"], 0.8 / len(scores)
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    axes = figure.subplots()
    for index, (name, figures) in enumerate(scores.items()):
        places = np.arange(len(labels)) - 0.4 + (index + 0.5) * width
        errors = abs(figures[:, 1:] - figures[:, :1]).T
        axes.bar(places, figures[:, 0], width, yerr=errors, label=name, error_kw={"linewidth": 1})
    axes.axhline(1, color="grey", linestyle="--", label="planner")
    axes.set(xticks=range(len(labels)), xticklabels=labels, ylabel="from random (0) to the planner")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(scores) + 1, frameon=False)
    figure.savefig(picture, dpi=100)

    print(f"| | {' | '.join(scores)} |\n|---|{'---:|' * len(scores)}")
    for row, label in enumerate(labels):
        cells = (
            f"{it[row, 0]:.2f} ({it[row, 1]:.2f} to {it[row, 2]:.2f})" for it in scores.values()
        )
        print(f"| {label} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
