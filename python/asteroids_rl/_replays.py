"""The Python side of ``Replay``."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Transitions:
    """An episode of T steps, as the env gave it."""

    observations: NDArray[Any]
    """T + 1 of them: the first is the one before the first step."""
    actions: NDArray[Any]
    """What the agent asked for, even where a sticky action overrode it."""
    rewards: NDArray[np.float64]
    terminations: NDArray[np.bool_]
    truncations: NDArray[np.bool_]
    options: dict[str, Any]
    """The env options that give these arrays."""
    first_tick: int = 0
    """The tick of the first observation."""
    costs: NDArray[np.float64] | None = None
    """Each step's, if the options have a cost."""


Transitions.__module__ = "asteroids_rl"


def metadata_json(metadata: dict[str, Any]) -> str:
    def plain(value: object) -> object:
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        raise TypeError(f"a replay's metadata must be JSON, which {type(value).__name__} is not")

    return json.dumps(metadata, allow_nan=False, default=plain)
