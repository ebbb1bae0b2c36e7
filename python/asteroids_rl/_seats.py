"""The keywords ``opponents`` and ``teammates``."""

import os
from collections.abc import Sequence
from typing import Any, TypeAlias

from ._native import Agent, Policy

Pools: TypeAlias = tuple[list[Agent], list[Agent]]


def pools(opponents: Any, teammates: Any) -> Pools:
    """Each is None, one agent, or a list from which one is drawn for each episode."""
    return _pool("opponents", opponents), _pool("teammates", teammates)


def _pool(name: str, given: Any) -> list[Agent]:
    if given is None:
        return []
    each = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    if not each:
        raise ValueError(f"{name} is empty")
    for agent in each:
        if not isinstance(agent, Agent | Policy | str | os.PathLike) or ".py:" in str(agent):
            raise TypeError(
                f"{name} are played in Rust, so they must be built-in agents or saved policies, "
                f"not {agent!r}; to play every seat from Python, use make_multi_vec"
            )
    return [agent if isinstance(agent, Agent) else Agent(agent) for agent in each]
