"""The numbers that say how a run learns, with their defaults and ranges."""

import dataclasses
import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

MAX_BATCH_STEPS = 1 << 22


def _number(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Hyperparameters:
    """docs/training.md says what each one does."""

    num_envs: int = _number(512, 1, 1 << 16)
    horizon: int = _number(32, 1, 4096)
    minibatch: int = _number(2048, 1, MAX_BATCH_STEPS)
    passes: float = _number(1.0, 0.01, 100)
    learning_rate: float = _number(0.01, 0, 1)
    discount: float = _number(0.99, 0, 1)
    gae_lambda: float = _number(0.9, 0, 1)
    clip: float = _number(0.2, 0, 10)
    value_weight: float = _number(0.25, 0, 100)
    entropy_weight: float = _number(0.01, 0, 100)
    cost_rate: float = _number(0.05, 0, 100)
    cost_target: float = _number(0.7, 0.01, 10)
    hidden: int = _number(96, 1, 2048)
    memory: int = _number(0, 0, 1024)
    rocks: int = _number(8, 1, 64)
    shots: int = _number(2, 0, 15)

    @property
    def batch_steps(self) -> int:
        """The steps between two updates."""
        return self.num_envs * self.horizon

    def changed(self, changes: Mapping[str, Any]) -> "Hyperparameters":
        """These with some replaced, checked."""
        fields = {it.name: it for it in dataclasses.fields(self)}
        checked = {}
        for name, value in changes.items():
            if name not in fields:
                near = difflib.get_close_matches(str(name), fields, 1)
                hint = f"did you mean {near[0]!r}?" if near else f"there are {', '.join(fields)}"
                raise ValueError(f"unknown hyper-parameter {name!r}; {hint}")
            checked[name] = _checked(fields[name], value)
        new = dataclasses.replace(self, **checked)
        if not new.minibatch <= new.batch_steps <= MAX_BATCH_STEPS:
            raise ValueError(
                f"num_envs × horizon is {new.batch_steps}, and must be from minibatch "
                f"({new.minibatch}) to {MAX_BATCH_STEPS}"
            )
        if new.memory and new.minibatch % new.horizon:
            raise ValueError("with a memory, minibatch must be a multiple of horizon")
        return new


def _checked(about: dataclasses.Field[Any], value: object) -> Any:
    (low, high), is_whole = about.metadata["range"], about.type is int
    wanted = f"{about.name} must be a {'whole ' * is_whole}number from {low} to {high}"
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{wanted}, not {value!r}")
    number = float(value)
    if not low <= number <= high or (is_whole and not number.is_integer()):
        raise ValueError(f"{wanted}, not {number:g}")
    return int(number) if is_whole else number


def defaults(
    obs_type: str, rules: Mapping[str, Any], options: Mapping[str, Any]
) -> Hyperparameters:
    """What suits a task with these rules and options."""
    changes: dict[str, Any] = {}
    if obs_type == "pixels":
        changes = {"num_envs": 64, "minibatch": 256, "learning_rate": 0.002, "hidden": 128}
    elif obs_type == "full_state":
        changes["shots"] = min(rules["saucer_shots"], 4)
    if rules["players"] > 1 and obs_type != "pixels":
        changes |= {"shots": 3, "rocks": 5}
    if options.keys() & {"sight_radius", "sight_angle"}:
        changes["memory"] = 64
    return Hyperparameters().changed(changes)
