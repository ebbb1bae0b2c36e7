"""The parts of the ``asteroids`` command that need Python. Rust has parsed their options."""

import contextlib
import importlib.metadata
import importlib.util
import os
import re
import signal
import sys
from pathlib import Path
from typing import Any

_COMMANDS = {
    "train": ("train", "train", "train"),
    "bench": ("_bench", "run", "bench"),
    "eval_on_ray": ("_cluster", "evaluate", "ray"),
    "verify_on_ray": ("_cluster", "verify", "ray"),
}
"""Each command's module, function, and the extra that installs what it imports."""


def run(name: str, keywords: dict[str, Any]) -> Any:
    module, function, extra = _COMMANDS[name]
    try:
        command = getattr(importlib.import_module(f".{module}", __package__), function)
        # Not before the imports: JAX's drop a KeyboardInterrupt.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        result = command(**{key: value for key, value in keywords.items() if value is not None})
        _flush_output()
        return str(result) if isinstance(result, Path) else result
    except ModuleNotFoundError as error:
        extra = "tensorboard" if error.name == "tensorboardX" else extra
        raise ModuleNotFoundError(f"{error.name} is not installed: {installer(extra)}") from error
    except OSError as error:
        _flush_output()
        if error.filename is None:
            raise
        raise OSError(f"{error.filename}: {error.strerror}") from error
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        with contextlib.suppress(OSError):
            _flush_output()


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
        f'"{requirement.partition(";")[0].strip()}"'
        for requirement in importlib.metadata.requires("asteroids-rl") or ()
        if re.search(f"""extra == ['"]{extra}['"]""", requirement)
    ]
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    if importlib.util.find_spec("pip"):
        return " ".join([python, "-m pip install", *packages])
    return " ".join(["uv pip install --python", python, *packages])
