"""What the trainer prints: figures, and users' paths as text and as arguments for their shell."""

import os
import sys
from pathlib import Path

from _asteroids_rl.text import printable, shell_line


def say(line: str) -> None:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(printable(line).encode(encoding, "backslashreplace").decode(encoding), flush=True)


def figure(value: float) -> str:
    """With decimals only where it is small."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def argument(path: Path) -> str:
    """The path as one word of a command."""
    return shell_line([f".{os.sep}{path}" if str(path).startswith(("-", "~")) else str(path)])
