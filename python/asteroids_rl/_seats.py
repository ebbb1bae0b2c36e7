"""The keywords ``opponents`` and ``teammates``."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from ._native import Agent

Pools: TypeAlias = tuple[list[Agent], list[Agent]]


def pools(opponents: Any, teammates: Any, **timeouts: float | None) -> Pools:
    """Each is None, one agent, or a list from which one is drawn for each episode."""
    return _pool("opponents", opponents, timeouts), _pool("teammates", teammates, timeouts)


def _pool(name: str, given: Any, timeouts: dict[str, float | None]) -> list[Agent]:
    if given is None:
        return []
    each = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not each:
        raise ValueError(f"{name} is empty")
    return [Agent(agent, **timeouts) for agent in each]
