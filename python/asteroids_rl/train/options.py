"""Checks the options of ``train``."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from .. import Rules, _native
from .checkpoint import Run

RulesLike = Rules | str | os.PathLike[str] | Mapping[str, Any]
DEFAULT_MINUTES = 5
_FIXED_OPTIONS = {"action_set": "ale", "screen_size": 84, "frame_stack": 4}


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


def new_run(
    seed: object, env: str | os.PathLike[str] | None, rules: RulesLike | None, obs_type: str | None
) -> Run:
    seed = 0 if seed is None else seed
    if isinstance(seed, bool) or not isinstance(seed, Integral):
        raise TypeError(f"seed must be an integer, not {seed!r}")
    if not 0 <= int(seed) < 2**64:
        raise ValueError(f"seed must be from 0 to 2**64 - 1, not {seed}")
    name, usual, options = _native.load_task(_native.IDS[0] if env is None else env)
    if rules is None or isinstance(rules, Mapping):
        rules = usual.replace(**(rules or {}))
    if name in _native.IDS:
        # An id's reward is the one to report. The trainer learns from a shaped one.
        name, options = _native.NAMESPACE + name, {}
    own_type = options.pop("obs_type", "state")
    obs_type = own_type if obs_type is None else obs_type
    for key, fixed in _FIXED_OPTIONS.items():
        if options.pop(key, fixed) != fixed:
            raise ValueError(f"{name}: the trainer's networks need {key} = {fixed!r}")
    return Run(name, Rules(rules).to_dict(), obs_type, int(seed), rate_scale=1.0, options=options)


def refuse_with_resume(**options: object) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise ValueError(
            f"resume cannot be used with {', '.join(given)}: "
            "a resumed run keeps its own folder and settings"
        )
