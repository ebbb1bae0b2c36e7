"""The numbers that say how a run learns, with their defaults and ranges."""

import dataclasses
import difflib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from .credit import backdating

MAX_BATCH_STEPS = 1 << 22
FOR_PIXELS = {
    "num_envs": 64,
    "horizon": 32,
    "minibatch": 512,
    "learning_rate": 0.004,
    "hidden": 128,
}
FOR_SMALL_BUDGETS = {"num_envs": 64, "minibatch": 512, "passes": 3}
"""Steps are scarce, so updates are frequent, and each step is used several times."""
FOR_LARGE_BUDGETS = {"num_envs": 512, "minibatch": 4096, "hidden": 128}
SMALL_BUDGET_BELOW, LARGE_BUDGET_FROM = 3_000_000, 50_000_000
CROWD = 12
"""A game that starts with this many rocks needs more of them read."""


def number(name: str, value: Any, kind: Any, low: float, high: float = math.inf) -> Any:
    """``value`` as an ``int`` or a ``float``, if it is such a number from ``low`` to ``high``."""
    bounds = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
    wanted = f"{name} must be a {'whole ' * (kind is int)}number {bounds}"
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{wanted}, not {value!r}")
    if not (math.isfinite(value) and low <= kind(value) <= high and kind(value) == value):
        raise ValueError(f"{wanted}, not {value}".removesuffix(".0"))
    return kind(value)


def _ranged(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Hyperparameters:
    """docs/training.md says what each one does."""

    num_envs: int = _ranged(192, 1, 1 << 16)
    horizon: int = _ranged(64, 1, 4096)
    minibatch: int = _ranged(1024, 1, MAX_BATCH_STEPS)
    passes: float = _ranged(1.0, 0.01, 100)
    learning_rate: float = _ranged(0.01, 0, 1)
    weight_decay: float = _ranged(0.05, 0, 1)
    discount: float = _ranged(0.997, 0, 1)
    gae_lambda: float = _ranged(0.8, 0, 1)
    clip: float = _ranged(0.2, 0, 10)
    value_weight: float = _ranged(0.4, 0, 100)
    entropy_weight: float = _ranged(0.003, 0, 100)
    cost_rate: float = _ranged(0.05, 0, 100)
    cost_target: float = _ranged(0.7, 0.01, 10)
    encoded: int = _ranged(48, 1, 1024)
    hidden: int = _ranged(96, 1, 2048)
    memory: int = _ranged(0, 0, 1024)
    rocks: int = _ranged(8, 1, 64)
    shots: int = _ranged(2, 0, 15)
    own_shots: int = _ranged(2, 0, 4)
    mirror: int = _ranged(1, 0, 1)
    patches: int = _ranged(1, 0, 1)
    temperature: float = _ranged(0.2, 0.01, 100)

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
            checked[name] = number(name, value, fields[name].type, *fields[name].metadata["range"])
        new = dataclasses.replace(self, **checked)
        if not new.minibatch <= new.batch_steps <= MAX_BATCH_STEPS:
            raise ValueError(
                f"num_envs × horizon is {new.batch_steps}, and must be from minibatch "
                f"({new.minibatch}) to {MAX_BATCH_STEPS}"
            )
        if new.memory and new.minibatch % new.horizon:
            raise ValueError("with a memory, minibatch must be a multiple of horizon")
        return new


def defaults(
    obs_type: str, rules: Mapping[str, Any], options: Mapping[str, Any], steps: int | None
) -> Hyperparameters:
    """What suits a task with these rules and options, and a run of ``steps`` if that is known."""
    changes: dict[str, Any] = {}
    if obs_type == "pixels":
        changes |= FOR_PIXELS
    elif steps is not None and steps < SMALL_BUDGET_BELOW:
        changes |= FOR_SMALL_BUDGETS
    elif steps is not None and steps >= LARGE_BUDGET_FROM:
        changes |= FOR_LARGE_BUDGETS
    if obs_type == "full_state":
        changes["shots"] = min(rules["saucer_shots"], 4)
    if rules["first_wave_rocks"] >= CROWD:
        changes["rocks"] = CROWD
    if rules["players"] > 1:
        # A policy that is less random is easier for an opponent to foresee.
        changes |= {"shots": 3, "rocks": 5, "mirror": 0, "temperature": 1}
    if options.keys() & {"sight_radius", "sight_angle"}:
        # Shorter sequences give a minibatch more of them.
        count = changes.get("num_envs", Hyperparameters.num_envs)
        changes |= {
            "memory": 64,
            "horizon": 32,
            "num_envs": count * (1 if obs_type == "pixels" else 2),
        }
    if not backdating(rules, {**options, "obs_type": obs_type}):
        # A hit's reward must reach back to its shot.
        changes["gae_lambda"] = 0.9
    return Hyperparameters().changed(changes)


def check_for_task(settings: Hyperparameters, obs_type: str, rules: Mapping[str, Any]) -> None:
    shots = 3 if rules["players"] == 1 else 8
    if obs_type == "state" and (settings.rocks > 16 or settings.shots > shots):
        raise ValueError(
            f'obs_type "state" has 16 rocks and {shots} shots: for more, use "full_state"'
        )
    if settings.mirror and rules["players"] > 1:
        raise ValueError("mirror = 1 needs a game of one player")
    if settings.mirror and obs_type == "pixels" and not settings.patches:
        raise ValueError("with pixels, patches = 0 needs mirror = 0")
