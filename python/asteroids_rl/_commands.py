"""The parts of the ``asteroids`` command that need Python. Rust has parsed their options."""

import contextlib
import importlib.metadata
import importlib.util
import io
import json
import os
import re
import signal
import sys
from pathlib import Path
from typing import Any

from _asteroids_rl.text import shell_line

from ._signals import STOP_SIGNALS, unwinding

_COMMANDS = {
    "train": ("train", "train", "train"),
    "suite train": ("train.baseline", "train", "train"),
    "a shipped baseline": ("suite", "_shipped", ""),
    "--figure": ("_suite_figure", "draw", "train"),
    "bench": ("_bench", "run", "bench"),
    "play_on_ray": ("_cluster", "play", "ray"),
    "verify_on_ray": ("_cluster", "verify", "ray"),
}
"""Each command's module, function, and the extra that installs what it imports."""


def run(name: str, keywords_json: str) -> Any:
    module, function, extra = _COMMANDS[name]
    keywords = json.loads(keywords_json, object_hook=_with_paths)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A file's name may be in no encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command = getattr(importlib.import_module(f".{module}", __package__), function)
        if name == "bench" and importlib.util.find_spec("ale_py"):
            importlib.import_module("ale_py")
        # Not before the imports: JAX's drop a KeyboardInterrupt, and ale-py's crash on one. The
        # trainer sees to the other signals itself.
        with unwinding([signal.SIGINT] if name == "train" else STOP_SIGNALS):
            result = command(**{key: it for key, it in keywords.items() if it is not None})
        _flush_output()
        return None if isinstance(result, Path) else result
    except ModuleNotFoundError as error:
        extra = {"tensorboardX": "tensorboard", "ray": "ray"}.get(error.name or "", extra)
        raise ModuleNotFoundError(f"{error.name} is not installed: {installer(extra)}") from error
    except OSError as error:
        _flush_output()
        if error.filename is None:
            raise
        raise OSError(f"{error.filename}: {error.strerror}") from error
    finally:
        with contextlib.suppress(OSError):
            _flush_output()


def _with_paths(table: dict[str, Any]) -> Any:
    return os.fsdecode(bytes(table["path_bytes"])) if "path_bytes" in table else table


def _flush_output() -> None:
    """Python would meet a full disk or closed pipe only at exit, and report it as ignored."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            raise type(error)(f"cannot write the output: {error.strerror}") from error


def installer(extra: str) -> str:
    """The command that adds an extra's packages to this Python.

    It names them, and not ``asteroids-rl[extra]``: that name on an index may be anybody's.
    """
    packages = [
        requirement.partition(";")[0].strip()
        for requirement in importlib.metadata.requires("asteroids-rl") or ()
        if re.search(f"""extra == ['"]{extra}['"]""", requirement)
    ]
    if importlib.util.find_spec("pip"):
        return shell_line([sys.executable, "-m", "pip", "install", *packages])
    return shell_line(["uv", "pip", "install", "--python", sys.executable, *packages])
