"""Checks the options of ``train``."""

import math
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from numbers import Integral, Real
from typing import Any

from .. import Rules, _native, suite
from .checkpoint import Run
from .hyperparameters import check_for_task, defaults, tuning

RulesLike = Rules | str | os.PathLike[str] | Mapping[str, Any]
DEFAULT_MINUTES = 5
MAX_SEEDS = 1000
OBS_TYPES = ["state", "full_state", "pixels"]
# Points alone would favour the saucer fifty to one over a large rock, and say nothing of dying.
SHAPED_REWARD = {"points": 0.002, "rocks_hit": 0.4, "ships_lost": -8.0}
# A learner that finds out quickly how to score flies too fast, unless ships cost more.
TUNED_REWARD = SHAPED_REWARD | {"ships_lost": -11.0}
# A win alone comes too late to learn from. Rocks decide only the games that ships leave level.
FIGHTING_REWARD = {"rocks_hit": 0.05, "ships_lost": -2.0, "kills": 0.5, "wins": 2.0}
_NETWORKS_NEED: dict[str, list[Any]] = {
    "action_set": ["ale", "continuous"],
    "screen_size": [84],
    "frame_stack": [4],
}


@dataclass(frozen=True)
class Budget:
    """How long to train, in steps or else in seconds."""

    amount: float
    is_steps: bool

    def share(self, steps: int, seconds: float) -> float:
        return (steps if self.is_steps else seconds) / self.amount


def budget(minutes: float | None, steps: int | None) -> Budget:
    if steps is None:
        return Budget(
            60 * _positive("minutes", DEFAULT_MINUTES if minutes is None else minutes), False
        )
    if minutes is not None:
        raise ValueError("give minutes or steps, not both")
    if not _positive("steps", steps).is_integer():
        raise ValueError(f"steps must be a whole number, not {steps!r}")
    return Budget(steps, is_steps=True)


def _positive(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a finite number above 0, not {value!r}")
    return float(value)


def whole(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if not low <= int(value) <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {value}")
    return int(value)


def seeds(first: object, count: object) -> range:
    number = whole("seeds", 1 if count is None else count, 1, MAX_SEEDS)
    start = whole("seed", 0 if first is None else first, 0, 2**64 - number)
    return range(start, start + number)


def team_count(rules: Rules) -> int:
    return int(rules.teams or rules.players)


def shaped_reward(rules: Rules) -> dict[str, float]:
    """What is learnt where neither the user nor a task file says."""
    return FIGHTING_REWARD if team_count(rules) > 1 else SHAPED_REWARD


def new_run(
    seed: int,
    env: str | os.PathLike[str] | None = None,
    rules: RulesLike | None = None,
    obs_type: str | None = None,
    env_options: Mapping[str, Any] | None = None,
    hyperparameters: Mapping[str, float] | None = None,
    reward: Mapping[str, float] | None = None,
    is_tuned: bool = True,
) -> Run:
    """Without ``is_tuned``, it has the plain defaults, as the suite's baseline does."""
    env, changes = _native.IDS[0] if env is None else env, dict(env_options or {})
    name, usual, options = _native.load_task(env, changes)
    if rules is None or isinstance(rules, Mapping):
        rules = usual.replace(**(rules or {}))
    if name in _native.IDS:
        if name not in suite.TASKS and "reward" not in changes:
            # Such an id's own reward is for reports. The trainer learns more from the shaped one.
            options.pop("reward", None)
        name = _native.NAMESPACE + name
    options = {key: value for key, value in options.items() if value not in ("none", {})}
    own_type = options.pop("obs_type", "state")
    obs_type = own_type if obs_type is None else obs_type
    if obs_type not in OBS_TYPES:
        raise ValueError(f"obs_type must be one of {OBS_TYPES}, not {obs_type!r}")
    for key, allowed in _NETWORKS_NEED.items():
        if options.get(key, allowed[0]) not in allowed:
            wanted = " or ".join(map(repr, allowed))
            raise ValueError(f"{name}: the trainer's networks need {key} = {wanted}")
    options = {key: it for key, it in options.items() if key not in ("screen_size", "frame_stack")}
    if reward is not None and not reward:
        raise ValueError("reward has no weights, so there would be nothing to learn")
    values = Rules(rules).to_dict()
    tuned = tuning(obs_type, values, options) if is_tuned else {}
    shaped = TUNED_REWARD if tuned and obs_type == "state" else shaped_reward(Rules(rules))
    # The env checks the weights, and gives them back as plain numbers.
    learnt = {"reward": reward or options.get("reward", shaped)}
    weights = _native.load_task(env, learnt)[2]["reward"]
    settings = defaults(obs_type, values, options).changed({**tuned, **(hyperparameters or {})})
    check_for_task(settings, obs_type, values, options)
    run = Run(name, values, obs_type, seed, rate_scale=1.0, options=options)
    return replace(run, hyperparameters=asdict(settings), reward=weights)


def refuse_with_resume(**options: object) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise ValueError(
            f"resume cannot be used with {', '.join(given)}: "
            "a resumed run keeps its own folder and settings"
        )
