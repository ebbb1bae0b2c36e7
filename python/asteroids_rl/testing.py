"""Golden replays of your own agent: record one, and check that it is still played the same."""

import errno
import os
from pathlib import Path
from typing import Any

from _asteroids_rl.text import printable

from . import _seats
from ._native import Agent, Replay, ReplayError, Rules

__all__ = ["assert_plays_golden", "record_golden", "rerecord_golden"]

PathLike = str | os.PathLike[str]
AgentLike = Any
"""Anything that ``evaluate`` takes, such as a function from an observation to an action."""


def record_golden(
    agent: AgentLike,
    path: PathLike,
    *,
    seed: int = 0,
    rules: Rules | PathLike | None = None,
    **options: Any,
) -> Replay:
    """Plays one episode and saves it as a new golden. It never overwrites a file.

    Your own agent plays through an env with these ``options``. Other agents bring their own, and
    take only ``max_episode_ticks``.
    """
    path = Path(path).expanduser()
    if path.exists():
        cause = "already exists; to record it again, use rerecord_golden"
        raise FileExistsError(errno.EEXIST, cause, os.fspath(path))
    agent = Agent(agent)
    if agent.is_python:
        task = options.pop("task", None)
        pools = _seats.pools(options.pop("opponents", None), options.pop("teammates", None))
        played = agent._record(seed, task, rules, options, pools, True)
        _leave_agent_out(played)
    else:
        max_ticks = options.pop("max_episode_ticks", None)
        if options:
            raise TypeError(f"only a function takes env options, such as {next(iter(options))}")
        played = agent.record(seed, rules, max_ticks=max_ticks)
    if played.ticks == 0:
        raise ValueError("this game ends before its first tick, so a golden would check nothing")
    golden: Replay = played.golden()
    path.parent.mkdir(parents=True, exist_ok=True)
    golden.save(path)
    return golden


def assert_plays_golden(agent: AgentLike, path: PathLike) -> None:
    """Raises AssertionError, naming the first tick that differs, unless it plays the same."""
    __tracebackhide__ = True
    golden, name = _load_verified(path), printable(path)
    if golden.ticks == 0:
        raise AssertionError(f"{name}: it has no ticks, so there is nothing to check")
    if change := _resolve_for(agent, golden)._first_change(golden):
        raise AssertionError(f"{name}: {change}")


def rerecord_golden(agent: AgentLike, path: PathLike) -> bool:
    """Overwrites a golden with the same game as ``agent`` plays it now. True if that changed it.

    The golden must verify, and the same kind of agent must have played it. Its metadata is kept.
    """
    old = _load_verified(path)
    agent = _resolve_for(agent, old)
    played = agent.record_like(old)
    if not _could_have_played(agent, old):
        raise ValueError(
            f"{printable(path)}: it was played by {_player_of(old)}, not by {_player_of(played)}; "
            "to replace it, delete it and use record_golden"
        )
    if "agent" not in old.metadata:
        _leave_agent_out(played)
    played.metadata.update({**old.metadata, **played.metadata})
    new = played.golden()
    if new == old:
        return False
    new.save(Path(path).expanduser())
    return True


def _load_verified(path: PathLike) -> Replay:
    __tracebackhide__ = True
    file = Path(path).expanduser()
    if not file.exists():
        cause = "no such golden; make it once with asteroids_rl.testing.record_golden(agent, path)"
        raise FileNotFoundError(errno.ENOENT, cause, os.fspath(file.absolute()))
    golden = Replay.load(file)
    try:
        golden.verify()
    except ReplayError as error:
        raise AssertionError(f"{printable(path)}: {error}") from None
    return golden


def _could_have_played(agent: Agent, replay: Replay) -> bool:
    if not agent.is_python or agent.is_kind_of(replay):
        return agent.is_kind_of(replay)
    # A Python agent's name is module:name.
    return "env" in replay.metadata and (replay.source == "unknown" or ":" in replay.source)


def _player_of(replay: Replay) -> str:
    if "agent" in replay.metadata:
        return f"the agent {replay.metadata['agent']!r}"
    is_function = "env" in replay.metadata and replay.source == "unknown"
    return "a function in an env" if is_function else "a person or a program"


def _resolve_for(agent: AgentLike, golden: Replay) -> Agent:
    resolved = Agent(agent)
    if resolved.is_python and "env" not in golden.metadata:
        raise ValueError("this golden came from no env, so it does not say what a function sees")
    return resolved


def _leave_agent_out(replay: Replay) -> None:
    """Otherwise any edit to the test file that defines a function would change its goldens."""
    for key in ("agent", "agent_sha256"):
        replay.metadata.pop(key, None)
