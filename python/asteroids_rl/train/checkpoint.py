"""What a run keeps so that it can be resumed. It is a plain .npz file, with no pickle."""

import io
import json
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import jax
import numpy as np

from _asteroids_rl.text import printable

from .. import _native
from . import schedule
from .ppo import Learner

NAME = "checkpoint.npz"
SETTINGS = "settings.json"
"""A copy of the settings for people and scripts. Nothing reads it back."""
_FORMAT = 1


@dataclass
class Run:
    """A run's settings, and how far it has come."""

    env: str
    rules: dict[str, Any]
    obs_type: str
    seed: int
    steps: int = 0
    seconds: float = 0.0
    rate_scale: float = schedule.FINAL_SCALE
    """Of the latest update's learning rate. Where a checkpoint lacks it, the lowest is safe."""
    options: dict[str, Any] = field(default_factory=dict)
    """The task's env options."""
    hyperparameters: dict[str, Any] = field(default_factory=dict)
    """Those that a checkpoint lacks have their untuned defaults."""
    reward: dict[str, float] | None = None
    """The weights that are learnt. With none, they are the task's own, or else the shaped ones."""
    multiplier: float = 0.0
    """The Lagrange multiplier of the limit on cost."""


def begin(folder: Path, run: Run, learner: Learner) -> None:
    """Writes a new run's first files. With the checkpoint first, a killed run can be resumed."""
    save(folder, run, learner)
    keys = ("env", "seed", "obs_type", "hyperparameters", "reward", "options", "rules")
    settings = {key: getattr(run, key) for key in keys}
    _native.write_file(folder / SETTINGS, json.dumps(settings, indent=2).encode())


def save(folder: Path, run: Run, learner: Learner) -> None:
    file = io.BytesIO()
    settings = json.dumps({"format": _FORMAT, "run": asdict(run)})
    np.savez(file, *jax.tree.leaves(learner), settings=np.array(settings))
    _native.write_file(folder / NAME, file.getvalue())


def load(folder: Path) -> tuple[Run, list[Any]]:
    """The run, and its learner's arrays."""
    path = folder / NAME
    try:
        with np.load(path) as file:
            settings = json.loads(file["settings"].item())
            if settings["format"] != _FORMAT:
                raise ValueError(f"its format is {settings['format']}")
            arrays = [file[f"arr_{index}"] for index in range(len(file.files) - 1)]
            return Run(**settings["run"]), arrays
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        message = f"{printable(path)} is damaged, or is no checkpoint of this version"
        raise ValueError(message) from error


def restored(arrays: list[Any], like: Learner) -> Learner:
    leaves, structure = jax.tree.flatten(like)
    if [np.shape(leaf) for leaf in leaves] != [array.shape for array in arrays]:
        raise ValueError(f"{NAME} was made for another network or optimiser")
    learner: Learner = jax.tree.unflatten(structure, arrays)
    return learner
