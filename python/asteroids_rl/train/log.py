"""A run's figures: the CSV log, TensorBoard, and the learning curve."""

import csv
import io
import os
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from .. import _native

NAME = "log.csv"
COLUMNS = ["steps", "seconds", "score", "episodes", "reward", "entropy", "value_loss"]


def _line(row: list[Any]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(row)
    return text.getvalue().encode()


class Log:
    def __init__(self, folder: Path, tensorboard: bool) -> None:
        self._path = folder / NAME
        self._board: Any = None
        if tensorboard:
            from tensorboardX import SummaryWriter

            self._board = SummaryWriter(str(folder))
        if not self._path.exists():
            _native.write_file(self._path, _line(COLUMNS))

    def _append(self, row: list[Any]) -> None:
        size = self._path.stat().st_size
        try:
            with self._path.open("ab") as file:
                file.write(_line(row))
        except OSError as error:
            # Half a row would spoil the log for a resumed run.
            os.truncate(self._path, size)
            raise OSError(error.errno, error.strerror, str(self._path)) from error

    def add(self, figures: dict[str, float | None]) -> None:
        self._append([figures[column] for column in COLUMNS])
        if self._board is not None:
            for name, value in figures.items():
                if name != "steps" and value is not None:
                    self._board.add_scalar(name, value, figures["steps"])

    def close(self) -> None:
        if self._board is not None:
            self._board.close()

    def plot(self, path: Path, title: str, random_score: float) -> None:
        with self._path.open(newline="") as file:
            rows = list(csv.DictReader(file))
        figure = Figure(figsize=(9, 3.4), layout="constrained")
        figure.suptitle(title)
        labels = {"score": "score of the latest games to end", "reward": "training reward per step"}
        for axes, (column, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
            known = [row for row in rows if row[column]]
            axes.plot(
                [float(row["steps"]) / 1e6 for row in known], [float(row[column]) for row in known]
            )
            axes.set(xlabel="million steps", title=label)
            axes.grid(alpha=0.3)
        figure.axes[0].axhline(random_score, color="grey", linestyle="--", label="random")
        figure.axes[0].legend()
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=110)
        _native.write_file(path, picture.getvalue())
