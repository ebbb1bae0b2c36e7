"""The numbers that say how a run learns, with their defaults and ranges."""

import dataclasses
import difflib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

MAX_BATCH_STEPS = 1 << 22
TUNED_FOR_STATES: dict[str, Any] = {
    "num_envs": 192,
    "horizon": 64,
    "minibatch": 1024,
    "passes": 0.5,
    "learning_rate": 0.014,
    "input_rate": 3.0,
    "discount": 0.995,
    "gae_lambda": 0.8,
    "value_weight": 0.5,
    "entropy_weight": 0.006,
    "mirror": 1,
    "temperature": 0.3,
}
TUNED_FOR_PIXELS: dict[str, Any] = {
    "minibatch": 512,
    "learning_rate": 0.004,
    "mirror": 1,
    "patches": 1,
}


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

    num_envs: int = _ranged(512, 1, 1 << 16)
    horizon: int = _ranged(32, 1, 4096)
    minibatch: int = _ranged(2048, 1, MAX_BATCH_STEPS)
    passes: float = _ranged(1.0, 0.01, 100)
    learning_rate: float = _ranged(0.01, 0, 1)
    input_rate: float = _ranged(1.0, 0, 100)
    discount: float = _ranged(0.99, 0, 1)
    gae_lambda: float = _ranged(0.9, 0, 1)
    clip: float = _ranged(0.2, 0, 10)
    value_weight: float = _ranged(0.25, 0, 100)
    entropy_weight: float = _ranged(0.01, 0, 100)
    cost_rate: float = _ranged(0.05, 0, 100)
    cost_target: float = _ranged(0.7, 0.01, 10)
    hidden: int = _ranged(96, 1, 2048)
    memory: int = _ranged(0, 0, 1024)
    rocks: int = _ranged(8, 1, 64)
    shots: int = _ranged(2, 0, 15)
    mirror: int = _ranged(0, 0, 1)
    patches: int = _ranged(0, 0, 1)
    backdate: int = _ranged(0, 0, 1)
    temperature: float = _ranged(1.0, 0.01, 100)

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
    obs_type: str, rules: Mapping[str, Any], options: Mapping[str, Any]
) -> Hyperparameters:
    """What suits a task with these rules and options.

    These stay as they are: the suite's baseline, self-play and older checkpoints learn by them.
    """
    changes: dict[str, Any] = {}
    if obs_type == "pixels":
        changes = {"num_envs": 64, "minibatch": 256, "learning_rate": 0.002, "hidden": 128}
    elif obs_type == "full_state":
        changes["shots"] = min(rules["saucer_shots"], 4)
    if rules["players"] > 1 and obs_type != "pixels":
        changes |= {"shots": 3, "rocks": 5}
    if _limits_sight(options):
        changes["memory"] = 64
    return Hyperparameters().changed(changes)


def tuning(obs_type: str, rules: Mapping[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """What a new run of ``train`` changes in the defaults, to learn more in a minute."""
    if rules["players"] > 1 or obs_type == "full_state":
        return {}
    if obs_type == "pixels":
        return dict(TUNED_FOR_PIXELS)
    changes = TUNED_FOR_STATES | {"backdate": int(_shows_hits(obs_type, rules, options))}
    # The limit is kept by the policy that trained, and a sharper one might break it.
    return changes | ({"temperature": 1.0} if "cost_limit" in options else {})


def check_for_task(
    settings: Hyperparameters, obs_type: str, rules: Mapping[str, Any], options: Mapping[str, Any]
) -> None:
    shots = 3 if rules["players"] == 1 else 8
    if obs_type == "state" and (settings.rocks > 16 or settings.shots > shots):
        raise ValueError(
            f'obs_type "state" has 16 rocks and {shots} shots: for more, use "full_state"'
        )
    if settings.mirror and rules["players"] > 1:
        raise ValueError("mirror = 1 needs a game of one player")
    if settings.mirror and obs_type == "pixels" and not settings.patches:
        raise ValueError("with pixels, patches = 0 needs mirror = 0")
    if settings.backdate and not _shows_hits(obs_type, rules, options):
        raise ValueError(
            'backdate = 1 needs one player, obs_type "state", full sight and a fixed shot_life'
        )


def _limits_sight(options: Mapping[str, Any]) -> bool:
    return bool(options.keys() & {"sight_radius", "sight_angle"})


def _shows_hits(obs_type: str, rules: Mapping[str, Any], options: Mapping[str, Any]) -> bool:
    """Whether ``credit.py`` can tell from the observations when a shot that hit was fired."""
    is_hidden = _limits_sight(options) or "shot_life" in options.get("random_rules", {})
    return obs_type == "state" and rules["players"] == 1 and not is_hidden
