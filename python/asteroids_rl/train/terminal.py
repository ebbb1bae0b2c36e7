"""Prints users' paths, as text and as arguments for their shell."""

import os
import re
import shlex
import sys
from pathlib import Path

# Controls, changes of direction, and the surrogates that stand for bytes that are not UTF-8.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str | Path) -> str:
    """Spells out what a terminal would obey, as the Rust commands do."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", str(text))


def say(line: str) -> None:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(printable(line).encode(encoding, "backslashreplace").decode(encoding), flush=True)


def argument(path: Path) -> str:
    """The path as one word of a command."""
    text = f".{os.sep}{path}" if str(path).startswith(("-", "~")) else str(path)
    if sys.platform == "win32":
        # cmd.exe knows only double quotes, which no Windows path can hold.
        return text if re.fullmatch(r"[\w\\/:.-]+", text) else f'"{text}"'
    return shlex.quote(text)
