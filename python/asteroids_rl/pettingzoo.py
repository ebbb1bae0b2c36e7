"""PettingZoo's interfaces. They need the ``pettingzoo`` extra."""

from __future__ import annotations

import copy
import os
from typing import TYPE_CHECKING, Any

import numpy as np
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils.conversions import parallel_to_aec

from . import _native
from ._env import AsteroidsEnv
from ._native import EnvState, step_players
from ._shared import RENDER_MODES, SingleGame

if TYPE_CHECKING:
    from gymnasium import spaces
    from numpy.typing import NDArray

_Observations = dict[str, "NDArray[Any]"]
_Infos = dict[str, dict[str, Any]]


class AsteroidsParallelEnv(SingleGame, ParallelEnv[str, "NDArray[Any]", Any]):
    """One game, whose agents are "player_0", "player_1" and so on. Make it with ``parallel_env``.

    A player who has no ship stays an agent, and all end together. Its options are those of
    ``AsteroidsEnv``, but for ``opponents`` and ``teammates``. So are its infos, with two changes
    that TorchRL needs: a reset's has every key that a step's can have, and ``deaths`` is flattened
    to ``deaths_rock`` and so on.
    """

    metadata = {"name": "asteroids_v0", "render_modes": RENDER_MODES}  # noqa: RUF012

    _PLAYS_EVERY_SEAT = True

    def __init__(self, **options: Any) -> None:
        self._make(options, num_envs=None, autoreset="Disabled", num_threads=None, copy=True)
        self.metadata |= {"name": "asteroids_v0", "is_parallelizable": True}
        self._names = tuple(f"player_{number}" for number in range(self.players))
        self.possible_agents = list(self._names)
        self.agents: list[str] = []
        observations, actions = self._spaces()
        self.observation_spaces = {name: copy.deepcopy(observations) for name in self._names}
        self.action_spaces = {name: copy.deepcopy(actions) for name in self._names}
        self.state_space = self._state_space()
        self._has_full_info = self._settings["info"] == "full"
        self._blank_info = _blank_info(self.players, self.options)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[_Observations, _Infos]:
        """Starts the game ``Game(seed=seed)``; with no seed, one derived from the last episode's.

        ``options={"rules": ...}`` changes the rules from this episode on. As PettingZoo asks, other
        options are ignored.
        """
        rules = [self._rules_of((options or {}).get("rules"))]
        observations, _ = _native.reset(self._batch, [seed], rules, None, self._entropy())
        self.agents = list(self._names)
        if self._is_shown:
            self.render()
        infos = self._by_name(self._blank_info | it for it in _native.reset_infos(self._batch))
        _flatten_deaths(infos)
        return self._by_name(observations), infos

    def step(
        self, actions: dict[str, Any]
    ) -> tuple[_Observations, dict[str, float], dict[str, bool], dict[str, bool], _Infos]:
        """Plays ``frameskip`` ticks, or fewer if the episode ends. Every player needs an action."""
        if not hasattr(actions, "keys"):
            raise TypeError(f"actions must be a dict with the keys {self._names}, not {actions!r}")
        result, has_ended = step_players(self._batch, self._names, dict(actions))
        if has_ended:
            self.agents = []
        if has_ended or self._has_full_info:
            _flatten_deaths(result[4])
        if self._is_shown:
            self.render()
        return result

    def state(self) -> NDArray[np.float32]:
        """For a centralised critic: every player's ``"state"``, with full sight, in one vector."""
        return self._batch.states().ravel()

    def restore_state(self, state: EnvState) -> _Observations:
        """Goes back to a state of an env with the same options, and returns its observations."""
        observations = self._batch.restore_state(state, None)
        self.agents = [] if self._batch.has_ended(0) else list(self._names)
        return self._by_name(observations)

    def _by_name(self, each: Any) -> dict[str, Any]:
        return dict(zip(self._names, each, strict=True))


def _blank_info(players: int, options: dict[str, Any]) -> dict[str, Any]:
    """Every key of an episode's last info, taken from a game in which nothing happens."""
    kept = {key: options[key] for key in ("action_set", "repeat_action_probability")}
    idle = AsteroidsEnv(rules={"players": players}, max_episode_ticks=1, **kept)
    idle.reset(seed=0)
    return idle.step(np.zeros_like(idle.action_space.sample()))[4] | {"ticks": 0}


def _flatten_deaths(infos: _Infos) -> None:
    for info in infos.values():
        info |= {f"deaths_{cause}": count for cause, count in info.pop("deaths").items()}


def parallel_env(env: str | os.PathLike[str] = "Duel-v0", **options: Any) -> AsteroidsParallelEnv:
    """An id or a task file, in PettingZoo's parallel API."""
    return AsteroidsParallelEnv(task=env, **options)


def env(env: str | os.PathLike[str] = "Duel-v0", **options: Any) -> AECEnv[str, Any, Any]:
    """The same in the turn-based API. The game moves once every player has acted."""
    return parallel_to_aec(parallel_env(env, **options))
