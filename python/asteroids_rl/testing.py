"""Golden replays of your own agent: record one, and check that it is still played the same."""

import errno
import os
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from _asteroids_rl.text import printable

from ._agents import PythonAgent, resolve
from ._env import AsteroidsEnv
from ._input import Input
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
    agent = resolve(agent)
    if isinstance(agent, PythonAgent):
        played = _play(agent, seed, rules, agent.options | options, None)
        _other_seats(played)  # Refuses a game that could never be checked.
    else:
        max_ticks = options.pop("max_episode_ticks", None)
        if options:
            raise TypeError(f"only a function takes env options, such as {next(iter(options))}")
        played = agent.record(seed, rules, max_ticks=max_ticks)
    if played.ticks == 0:
        raise ValueError("this game ends before its first tick, so a golden would check nothing")
    golden = played.golden()
    path.parent.mkdir(parents=True, exist_ok=True)
    golden.save(path)
    return golden


def assert_plays_golden(agent: AgentLike, path: PathLike) -> None:
    """Raises AssertionError, naming the first tick that differs, unless it plays the same."""
    __tracebackhide__ = True
    golden, name = _load_verified(path), printable(path)
    if golden.ticks == 0:
        raise AssertionError(f"{name}: it has no ticks, so there is nothing to check")
    then, now = _own_inputs(golden), _own_inputs(_play_like(resolve(agent), golden, golden.ticks))
    if then.ndim != now.ndim:
        then, now = _continuous(then), _continuous(now)
    common = min(len(then), len(now))
    for index in np.nonzero(then[:common] != now[:common])[0][:1]:
        raise AssertionError(
            f"{name}: at tick {index + 1} the agent plays {_buttons(now[index])}, "
            f"but the golden has {_buttons(then[index])}"
        )
    if len(now) < len(then):
        raise AssertionError(
            f"{name}: the agent's game ends at tick {len(now)}, but the golden has {len(then)}"
        )


def rerecord_golden(agent: AgentLike, path: PathLike) -> bool:
    """Overwrites a golden with the same game as ``agent`` plays it now. True if that changed it.

    The golden must verify, and the same kind of agent must have played it. Its metadata is kept.
    """
    old, agent = _load_verified(path), resolve(agent)
    played = _play_like(agent, old, old.ticks if _was_cut_short(old) else None)
    if not _could_have_played(agent, old):
        raise ValueError(
            f"{printable(path)}: it was played by {_player_of(old)}, not by {_player_of(played)}; "
            "to replace it, delete it and use record_golden"
        )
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


def _could_have_played(agent: Agent | PythonAgent, replay: Replay) -> bool:
    if isinstance(agent, Agent):
        return agent.is_kind_of(replay)
    # A Python agent's name is module:name.
    return "env" in replay.metadata and (replay.source == "unknown" or ":" in replay.source)


def _player_of(replay: Replay) -> str:
    if "agent" in replay.metadata:
        return f"the agent {replay.metadata['agent']!r}"
    is_function = "env" in replay.metadata and replay.source == "unknown"
    return "a function in an env" if is_function else "a person or a program"


def _own_inputs(replay: Replay) -> Any:
    """An agent plays the first seat."""
    return replay.inputs[:, 0] if replay.rules.players > 1 else replay.inputs


def _continuous(inputs: Any) -> Any:
    if inputs.ndim == 2:
        return inputs
    left, right, thrust, fire, jump = (1.0 * (inputs & int(it) > 0) for it in Input if it)
    return np.column_stack([right - left, thrust, 2 * fire - 1, 2 * jump - 1])


def _buttons(bits: Any) -> str:
    if np.ndim(bits):
        return str(bits.tolist())
    return "|".join(str(button.name) for button in Input if button & int(bits)) or "NONE"


def _was_cut_short(replay: Replay) -> bool:
    if replay.end_reason not in ("stopped", None):
        return False
    # An episode that `terminal_on_life_loss` ended is a stopped game too.
    return not replay.transitions(obs_type="state").terminations.any()


def _play_like(agent: Agent | PythonAgent, golden: Replay, last_tick: int | None) -> Replay:
    if isinstance(agent, Agent):
        return agent.record_like(golden)
    if "env" not in golden.metadata:
        raise ValueError("this golden came from no env, so it does not say what a function sees")
    options = golden.metadata["env"] | _other_seats(golden)
    return _play(agent, golden.episode_seed, golden.rules, options, last_tick)


def _other_seats(replay: Replay) -> dict[str, Agent]:
    """The ``opponents`` and ``teammates`` that played ``replay``."""
    rules, seats = replay.rules, {}
    names: dict[str, str] = {}
    for player in range(1, rules.players):
        key = "opponents" if player % (rules.teams or rules.players) else "teammates"
        try:
            name = replay.metadata["agents"][player]
            seats[key] = Agent(name)
        except (LookupError, OSError, TypeError, ValueError):
            raise ValueError(
                f"this game cannot be played again, since player {player} was no built-in agent"
            ) from None
        if names.setdefault(key, name) != name:
            raise ValueError(f"this game cannot be played again, since its {key} were not alike")
    return seats


def _play(
    agent: PythonAgent,
    seed: int,
    rules: Rules | PathLike | None,
    options: dict[str, Any],
    last_tick: int | None,
) -> Replay:
    with closing(AsteroidsEnv(rules=rules, **options)) as env:
        (observation, _), first = env.reset(seed=seed), True
        while last_tick is None or env.game.tick < last_tick:
            if agent.is_batched:
                action = agent.act(observation[None], np.array([first]))[0]
            else:
                action = agent.act(observation, first)
            (observation, _, terminated, truncated, _), first = env.step(action), False
            if terminated or truncated:
                break
        return env.replay()
