"""An agent's exception as text, and that text as an exception again."""

import builtins
import os
import re
import sys
import traceback
from pathlib import Path

_OUR_MODULES = ("asteroids_rl", "_asteroids_rl", "importlib", "pathlib")


def explain(error: BaseException) -> tuple[str, str | None]:
    """Its cause, and its traceback from the agent's own first frame on, if it has one."""
    frames = error.__traceback__
    while frames and str(frames.tb_frame.f_globals.get("__name__")).split(".")[0] in _OUR_MODULES:
        frames = frames.tb_next
    cause = _without_folders(f"{type(error).__name__}: {error}")
    if not frames and not isinstance(error, SyntaxError):
        return cause, None
    return cause, _without_folders("".join(traceback.format_exception(type(error), error, frames)))


def _without_folders(text: str) -> str:
    """A forfeit's text goes into files that are sent to others."""
    inside = [it for it in sys.path if it and not Path(it).is_relative_to(Path.cwd())]
    home = os.path.expanduser("~")  # noqa: PTH111
    for folder in sorted({*inside, str(Path.cwd()), home}, key=len, reverse=True):
        if len(Path(folder).parts) > 1:
            text = text.replace(folder + os.sep, "")
    return text


def exception(cause: str, trace: str | None) -> BaseException:
    """Like one that was raised in a bot's process: of its type if that is built in."""
    name, _, message = cause.partition(": ")
    kind = getattr(builtins, name, None)
    is_plain = isinstance(kind, type) and issubclass(kind, Exception) and "Unicode" not in name
    error: Exception = (
        kind(message) if kind and is_plain and "Group" not in name else RuntimeError(cause)
    )
    if not trace:
        return error
    error.__cause__ = RuntimeError(f"in the agent's process:\n{trace.rstrip()}")
    frames = re.findall(r'(?m)^  File "(.*)", line (\d+), in (.*)$', trace)
    for file, line, function in frames[-1:]:
        # Debuggers and test runners look at the last frame.
        code = compile("\n" * (int(line) - 1) + "raise error", file, "exec")
        try:
            exec(code.replace(co_name=function), {"error": error})
        except Exception:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
    return error
