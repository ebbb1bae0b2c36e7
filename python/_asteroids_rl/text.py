"""Users' names, in what Python prints."""

import re
import shlex
import sys


def printable(name: object) -> str:
    """``name`` with control characters spelt out, so that it cannot drive a terminal."""
    return "".join(it if it.isprintable() else f"\\u{ord(it):04x}" for it in str(name))


def shell_line(words: list[str]) -> str:
    """A line for a POSIX shell, or on Windows for both cmd.exe and PowerShell."""
    if sys.platform != "win32":
        return shlex.join(words)
    # PowerShell takes a line that starts with a quote for a string, so only the parts of a path
    # that need quotes get them.
    parts = (re.sub(r"[^\\]*[^\w\\:.-][^\\]*", r'"\g<0>"', word) for word in words)
    return " ".join(parts)
