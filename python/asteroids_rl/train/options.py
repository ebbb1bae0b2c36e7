"""A run's settings, made from the options of ``train``."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .. import Rules, _native, suite
from . import schedule
from .hyperparameters import check_for_task, defaults, number

RulesLike = Rules | str | os.PathLike[str] | Mapping[str, Any]
DEFAULT_MINUTES = 5
MAX_SEEDS = 1000
POINTS = {"points": 1}
# Points alone would favour the saucer fifty to one over a large rock, and say nothing of dying.
# Near misses are many times as common as deaths, and teach the same lesson.
SHAPED_REWARD = {"points": 0.002, "rocks_hit": 0.4, "ships_lost": -4.0, "near_misses": -0.2}
# A win alone comes too late to learn from. Rocks decide only the games that ships leave level.
FIGHTING_REWARD = {"rocks_hit": 0.05, "ships_lost": -2.0, "kills": 0.5, "wins": 2.0}
_NETWORKS_NEED: dict[str, list[Any]] = {
    "obs_type": ["state", "full_state", "pixels"],
    "action_set": ["ale", "continuous"],
    "screen_size": [84],
    "frame_stack": [4],
}
_SET_BY_THE_NETWORK = ("obs_type", "screen_size", "frame_stack")


@dataclass(frozen=True)
class Budget:
    """How long to train, in steps or else in seconds."""

    amount: float
    is_steps: bool

    def share(self, steps: int, seconds: float) -> float:
        return (steps if self.is_steps else seconds) / self.amount


def budget(minutes: float | None, steps: int | None) -> Budget:
    if steps is None:
        minutes = DEFAULT_MINUTES if minutes is None else minutes
        return Budget(60 * number("minutes", minutes, float, 1e-6), is_steps=False)
    if minutes is not None:
        raise ValueError("give minutes or steps, not both")
    return Budget(number("steps", steps, int, 1), is_steps=True)


def seeds(first: int | None, count: int | None) -> range:
    length = number("seeds", 1 if count is None else count, int, 1, MAX_SEEDS)
    start = number("seed", 0 if first is None else first, int, 0, 2**64 - length)
    return range(start, start + length)


@dataclass
class Run:
    """A run's settings, and how far it has come. A checkpoint stores these fields."""

    env: str
    """The id, or the task file's name without its folders, which may be private."""
    rules: dict[str, Any]
    obs_type: str
    seed: int
    steps: int = 0
    seconds: float = 0.0
    rate_scale: float = schedule.FINAL_SCALE
    """Of the latest update's learning rate. Where a checkpoint lacks it, the lowest is safe."""
    options: dict[str, Any] = field(default_factory=dict)
    """The task's env options, with its own reward."""
    hyperparameters: dict[str, Any] = field(default_factory=dict)
    reward: dict[str, float] = field(default_factory=dict)
    """The weights that are learnt."""
    multiplier: float = 0.0
    """The Lagrange multiplier of the limit on cost."""

    @property
    def has_opponents(self) -> bool:
        return bool((self.rules["teams"] or self.rules["players"]) > 1)

    @property
    def measure_name(self) -> str:
        """What the task's measure is called. It is the score where that is all the reward is."""
        if "cost_limit" in self.options:
            return "return within the limit"
        is_points = self.options.get("reward", POINTS) == POINTS and self.rules["players"] == 1
        return "score" if is_points and not self.options.get("reward_clip") else "return"


def new_run(
    seed: int,
    env: str | os.PathLike[str] | None = None,
    rules: RulesLike | None = None,
    obs_type: str | None = None,
    env_options: Mapping[str, Any] | None = None,
    hyperparameters: Mapping[str, float] | None = None,
    reward: Mapping[str, float] | None = None,
    steps: int | None = None,
) -> Run:
    """Some defaults depend on the ``steps`` that it is to have, if those are known."""
    env, changes = _native.IDS[0] if env is None else env, dict(env_options or {})
    name, resolved, options = _native.load_task(env, changes | {"obs_type": obs_type}, rules=rules)
    options = {key: value for key, value in options.items() if value not in ("none", {})}
    for key, allowed in _NETWORKS_NEED.items():
        if options.get(key, allowed[0]) not in allowed:
            wanted = " or ".join(map(repr, allowed))
            raise ValueError(f"{key} must be {wanted} for the trainer, not {options[key]!r}")
    obs_type = options.get("obs_type", "state")
    options = {key: it for key, it in options.items() if key not in _SET_BY_THE_NETWORK}
    label = _native.NAMESPACE + name if name in _native.IDS else Path(name).name
    run = Run(label, resolved.to_dict(), obs_type, seed, rate_scale=1.0, options=options)

    settings = defaults(obs_type, run.rules, options, steps).changed(hyperparameters or {})
    check_for_task(settings, obs_type, run.rules)
    run.hyperparameters = asdict(settings)

    # Outside the suite, an id's own reward is for reports: a shaped one teaches more.
    learns_own = "reward" in changes or suite.has_task(name) or name not in _native.IDS
    if reward is None:
        own = options.get("reward") if learns_own else None
        reward = own or (FIGHTING_REWARD if run.has_opponents else SHAPED_REWARD)
    elif not reward:
        raise ValueError("reward has no weights, so there would be nothing to learn")
    # The env checks the weights, and gives them back as plain numbers.
    run.reward = _native.load_task(env, {"reward": reward})[2]["reward"]
    return run
