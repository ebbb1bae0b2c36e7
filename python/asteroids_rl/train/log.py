"""A run's figures: the CSV log, and TensorBoard."""

import csv
import io
import os
import time
from pathlib import Path
from typing import Any

from _asteroids_rl.text import printable

from .. import _native

NAME = "log.csv"
COLUMNS = ["steps", "seconds", "score", "episodes", "reward", "entropy", "value_loss"]
COLUMNS += ["return", "cost", "measure"]
_HEADERS = (COLUMNS, COLUMNS[:9], COLUMNS[:7])
"""This version's, 0.2.0's and 0.1.0's."""
_MAY_BE_EMPTY = ("score", "return", "cost", "measure")
"""They have no value until a game has ended, and a task may have no cost."""


def _line(row: list[Any]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(row)
    return text.getvalue().encode()


def read(path: Path) -> list[dict[str, str]]:
    """The rows of a log, which a spreadsheet or an editor may have saved again."""
    text = path.read_bytes().decode("utf-8-sig", "replace")
    reader = csv.reader(io.StringIO(text, newline=""))
    lines = ([cell.strip() for cell in line] for line in reader if "".join(line).strip())
    try:
        header = next(lines, COLUMNS)
        if header not in _HEADERS:
            raise ValueError(f"the header must be {','.join(COLUMNS)}, in UTF-8")
        return [dict.fromkeys(COLUMNS, "") | _row(header, line) for line in lines]
    except (ValueError, csv.Error) as error:
        raise ValueError(
            f"{printable(path)}: line {reader.line_num}: {error}. "
            "Correct the file, or move it away to start a new log"
        ) from error


def _row(header: list[str], cells: list[str]) -> dict[str, str]:
    if len(cells) != len(header):
        raise ValueError(f"it has {len(cells)} values, not {len(header)}")
    row = dict(zip(header, cells, strict=True))
    for column, cell in row.items():
        if cell or column not in _MAY_BE_EMPTY:
            try:
                float(cell)
            except ValueError:
                raise ValueError(f"{column} is {cell!r}, which is not a number") from None
    return row


class Log:
    def __init__(self, folder: Path, tensorboard: bool, steps: int = 0) -> None:
        """Goes on from ``steps``. Later rows are of training that no checkpoint kept."""
        self._path = folder / NAME
        rows = read(self._path) if self._path.exists() else []
        lines = [COLUMNS, *(list(row.values()) for row in rows if float(row["steps"]) <= steps)]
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
