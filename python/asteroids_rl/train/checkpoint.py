"""What a run keeps so that it can be resumed. It is a plain .npz file, with no pickle."""

import io
import json
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jax
import numpy as np

from _asteroids_rl.text import printable

from .. import Rules, _native
from .hyperparameters import Hyperparameters
from .options import Run
from .ppo import Learner

NAME = "checkpoint.npz"
SETTINGS = "settings.json"
"""A copy of the settings for people and scripts. Nothing reads it back."""
_FORMAT = 1
# What runs had before they stored it.
_FIRST_REWARD = {"points": 0.002, "rocks_hit": 0.4, "ships_lost": -8.0}
_FIRST_SETTINGS = {
    "num_envs": 512,
    "horizon": 32,
    "minibatch": 2048,
    "learning_rate": 0.01,
    "weight_decay": 0,
    "discount": 0.99,
    "gae_lambda": 0.9,
    "value_weight": 0.25,
    "entropy_weight": 0.01,
    "encoded": 32,
    "hidden": 96,
    "rocks": 8,
    "shots": 2,
    "own_shots": 0,
    "mirror": 0,
    "patches": 0,
    "temperature": 1,
}
_FIRST_FOR_PIXELS = {"num_envs": 64, "minibatch": 256, "learning_rate": 0.002, "hidden": 128}
_DROPPED_SETTINGS = ("input_rate", "backdate")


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
            return _upgraded(Run(**settings["run"])), arrays
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        message = f"{printable(path)} is damaged, or is no checkpoint of this version"
        raise ValueError(message) from error


def _upgraded(run: Run) -> Run:
    """Adds what earlier versions did not store."""
    run.rules, run.reward = Rules(run.rules).to_dict(), run.reward or _FIRST_REWARD
    stored = {key: it for key, it in run.hyperparameters.items() if key not in _DROPPED_SETTINGS}
    first = _FIRST_SETTINGS | (_FIRST_FOR_PIXELS if run.obs_type == "pixels" else {})
    run.hyperparameters = asdict(Hyperparameters().changed(first | stored))
    if run.env.removeprefix(_native.NAMESPACE) not in _native.IDS:
        run.env = Path(run.env).name
    elif own := _native.load_task(run.env, {})[2].get("reward"):
        run.options.setdefault("reward", own)
    return run


def restored(arrays: list[Any], like: Learner) -> Learner:
    leaves, structure = jax.tree.flatten(like)
    if [np.shape(leaf) for leaf in leaves] != [array.shape for array in arrays]:
        raise ValueError(f"{NAME} was made for another network or optimiser")
    learner: Learner = jax.tree.unflatten(structure, arrays)
    return learner
