"""The parts of the ``asteroids`` command that need Python. Rust has parsed their options."""

import importlib
import signal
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
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        command = getattr(importlib.import_module(f".{module}", __package__), function)
        result = command(**{key: value for key, value in keywords.items() if value is not None})
        return str(result) if isinstance(result, Path) else result
    except ModuleNotFoundError as error:
        extra = "tensorboard" if error.name == "tensorboardX" else extra
        message = f"{error.name} is not installed: pip install 'asteroids-rl[{extra}]'"
        raise ModuleNotFoundError(message) from error
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
