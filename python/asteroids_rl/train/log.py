"""A run's figures: the CSV log, TensorBoard, and the learning curve."""

import csv
import io
import os
import time
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from _asteroids_rl.text import printable

from .. import _native

NAME = "log.csv"
COLUMNS = ["steps", "seconds", "score", "episodes", "reward", "entropy", "value_loss"]


def _line(row: list[Any]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(row)
    return text.getvalue().encode()


def _read(path: Path) -> list[dict[str, str]]:
    """The rows of a log, which a spreadsheet or an editor may have saved again."""
    text = path.read_bytes().decode("utf-8-sig", "replace")
    reader = csv.reader(io.StringIO(text, newline=""))
    lines = ([cell.strip() for cell in line] for line in reader if "".join(line).strip())
    try:
        if next(lines, COLUMNS) != COLUMNS:
            raise ValueError(f"the header must be {','.join(COLUMNS)}, in UTF-8")
        return [_row(line) for line in lines]
    except (ValueError, csv.Error) as error:
        raise ValueError(
            f"{printable(path)}: line {reader.line_num}: {error}. "
            "Correct the file, or move it away to start a new log"
        ) from error


def _row(cells: list[str]) -> dict[str, str]:
    if len(cells) != len(COLUMNS):
        raise ValueError(f"it has {len(cells)} values, not {len(COLUMNS)}")
    row = dict(zip(COLUMNS, cells, strict=True))
    for column, cell in row.items():
        # There is no score until a game has ended.
        if cell or column != "score":
            try:
                float(cell)
            except ValueError:
                raise ValueError(f"{column} is {cell!r}, which is not a number") from None
    return row


class Log:
    def __init__(self, folder: Path, tensorboard: bool, steps: int = 0) -> None:
        """Goes on from ``steps``. Later rows are of training that no checkpoint kept."""
        self._path = folder / NAME
        rows = _read(self._path) if self._path.exists() else []
        self._rows: list[dict[str, Any]] = [row for row in rows if float(row["steps"]) <= steps]
        lines = [COLUMNS, *(list(row.values()) for row in self._rows)]
        _native.write_file(self._path, b"".join(map(_line, lines)))

        self._board: Any = None
        self._unpublished: list[tuple[float, dict[str, float | None]]] = []
        if tensorboard:
            from tensorboardX import SummaryWriter

            # It would take a relative path that starts with "s3:" for a bucket.
            self._board = SummaryWriter(str(folder.absolute()), flush_secs=1)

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
        self._rows.append(figures)
        if self._board is not None:
            self._unpublished.append((time.time(), figures))

    def publish(self) -> None:
        """Call it after a checkpoint: TensorBoard's events cannot be taken back, as rows can."""
        for wall_time, figures in self._unpublished:
            for name, value in figures.items():
                if name != "steps" and value is not None:
                    self._board.add_scalar(name, value, figures["steps"], wall_time)
        self._unpublished.clear()

    def close(self) -> None:
        if self._board is not None:
            self._board.close()

    def plot(self, path: Path, title: str, random_score: float) -> None:
        figure = Figure(figsize=(9, 3.4), layout="constrained")
        figure.suptitle(title)
        labels = {"score": "score of the latest games to end", "reward": "training reward per step"}
        for axes, (column, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
            known = [row for row in self._rows if row[column] not in ("", None)]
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
