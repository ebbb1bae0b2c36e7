"""PettingZoo's interfaces, and our ids in its registry. They need the ``pettingzoo`` extra."""

from __future__ import annotations

import copy
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pettingzoo
from pettingzoo import AECEnv, ParallelEnv
from pettingzoo.utils import OrderEnforcingWrapper

from . import _native
from ._native import EnvState, step_players
from ._shared import RENDER_MODES, SingleGame

if TYPE_CHECKING:
    from gymnasium import spaces
    from numpy.typing import NDArray

_Observations = dict[str, "NDArray[Any]"]
_Infos = dict[str, dict[str, Any]]


class AsteroidsParallelEnv(SingleGame, ParallelEnv[str, "NDArray[Any]", Any]):
    """One game, whose agents are "player_0", "player_1" and so on. Make it with ``parallel_env``.

    A player who has no ship stays an agent, and all end together. Its options and infos are those
    of ``AsteroidsEnv``, but for ``opponents`` and ``teammates``. ``max_cycles`` is the most steps
    in an episode. docs/multiplayer.md says how the infos are fitted to TorchRL and SuperSuit.
    """

    metadata = {"name": "asteroids_v0", "render_modes": RENDER_MODES}  # noqa: RUF012

    _PLAYS_EVERY_SEAT = True

    _last_infos: _Infos | None = None
    """Those of the step that ended the episode, until the next reset."""

    def __init__(self, max_cycles: int | None = None, **options: Any) -> None:
        if max_cycles is not None:
            if options.get("max_episode_steps") is not None:
                raise TypeError("max_cycles is another name for max_episode_steps: give only one")
            options["max_episode_steps"] = max_cycles
        self._make(options, num_envs=None, autoreset="Disabled", num_threads=None, copy=True)
        self.metadata |= {"name": "asteroids_v0", "is_parallelizable": True}
        self._names = tuple(f"player_{number}" for number in range(self.players))
        self.possible_agents = list(self._names)
        self.agents: list[str] = []
        observations, actions = self._spaces()
        self.observation_spaces = {name: copy.deepcopy(observations) for name in self._names}
        self.action_spaces = {name: copy.deepcopy(actions) for name in self._names}
        self.state_space = self._state_space()

    @cached_property
    def np_random(self) -> np.random.Generator:  # type: ignore[override]
        """For wrappers, as in Gymnasium. A reset with a seed seeds it."""
        return np.random.default_rng()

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
        observations, opening = self._reset([seed], rules)
        if seed is not None:
            self.np_random = np.random.default_rng(seed)
        self.agents = list(self._names)
        infos = self._by_name(info for *_, info in _native.standings(self._batch))
        last, self._last_infos = self._last_infos, None
        if last and seed is None:
            # A vector env may lay these over the last step's, whose figures must survive that.
            # SuperSuit's, which marks the last step's, keeps only the merged one.
            is_merged = any("terminal_observation" in info for info in last.values())
            for name, info in infos.items():
                ended = {
                    key: last[name].get(key, info[key]) for key in info.keys() - opening.keys()
                }
                infos[name] = {} if is_merged else info | ended
        return self._by_name(observations), infos

    def step(
        self, actions: dict[str, Any]
    ) -> tuple[_Observations, dict[str, float], dict[str, bool], dict[str, bool], _Infos]:
        """Plays ``frameskip`` ticks, or fewer if the episode ends. Every player needs an action."""
        if not hasattr(actions, "keys"):
            raise TypeError(f"actions must be a dict with the keys {self._names}, not {actions!r}")
        if not actions and self._last_infos:
            # As in PettingZoo's own envs. SuperSuit's black_death sees the end only at this step.
            self._last_infos = copy.deepcopy(self._last_infos)
            return {}, {}, {}, {}, dict(self._last_infos)
        result, has_ended = step_players(self._batch, self._names, dict(actions))
        if has_ended:
            self.agents, self._last_infos = [], dict(result[4])
        if self._is_shown:
            self.render()
        return result

    def state(self) -> NDArray[np.float32]:
        """For a centralised critic: every player's ``"state"``, with full sight, in one vector."""
        return self._batch.states().ravel()

    def restore_state(self, state: EnvState) -> _Observations:
        """Goes back to a state of an env with the same options, and returns its observations."""
        observations = self._batch.restore_state(state, None)
        _, terminated, truncated, _ = _native.standings(self._batch)[0]
        self.agents, self._last_infos = [] if terminated or truncated else list(self._names), None
        return self._by_name(observations)

    def _by_name(self, each: Any) -> dict[str, Any]:
        return dict(zip(self._names, each, strict=True))


class MidRound(NamedTuple):
    """The state of a turn-based env in which only some players have acted."""

    state: EnvState
    actions: tuple[Any, ...]


class _SharesRenderMode:
    env: Any

    @property
    def render_mode(self) -> Any:
        return self.env.render_mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self.env.render_mode = mode


class AsteroidsAECEnv(_SharesRenderMode, AECEnv[str, "NDArray[Any]", Any]):
    """The parallel env, a player at a time, with its other attributes. Make it with ``env``."""

    def __init__(self, env: AsteroidsParallelEnv) -> None:
        self.env = env
        for name in ("observation_space", "action_space", "state", "render", "close"):
            setattr(self, name, getattr(env, name))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "env":
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return getattr(self.env, name)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        observations, infos = self.env.reset(seed, options)
        blanks = (dict.fromkeys(observations, blank) for blank in (0.0, False, False))
        self._begin_round(observations, *blanks, infos)

    def _begin_round(self, *results: Any) -> None:
        self._observations, self.rewards, self.terminations, self.truncations, self.infos = results
        self._cumulative_rewards, self.agents = dict(self.rewards), list(self.possible_agents)
        self.agent_selection, self._skip_agent_selection = self.agents[0], None
        self._actions: tuple[Any, ...] = ()

    def observe(self, agent: str) -> Any:
        return self._observations[agent]

    def step(self, action: Any) -> None:
        """The last player's action moves the game. After its end, each player steps with None."""
        actions = (*self._actions, copy.copy(action))
        if not self.env.agents:
            self._was_dead_step(action)
        elif len(actions) == len(self.agents):
            return self._begin_round(*self.env.step(self.env._by_name(actions)))
        else:
            self._clear_rewards()
            self.agent_selection = self.agents[len(actions)]
        self._actions = actions

    def clone_state(self) -> EnvState | MidRound:
        """Everything about the env now, whose turn it is too, for ``restore_state``."""
        state: EnvState = self.env.clone_state()
        return MidRound(state, self._actions) if self._actions else state

    def restore_state(self, state: EnvState | MidRound) -> _Observations:
        """Goes back to a state of an env with the same options, and returns its observations."""
        state, actions = state if isinstance(state, MidRound) else (state, ())
        observations: _Observations = self.env.restore_state(state)
        standings = zip(*_native.standings(self.env._batch), strict=True)
        self._begin_round(dict(observations), *map(self.env._by_name, standings))
        for action in actions:
            self.step(action)
        return observations


class _Ordered(_SharesRenderMode, OrderEnforcingWrapper):
    """Refuses calls that come before a reset."""

    def __str__(self) -> str:
        return str(self.env)


def parallel_env(env: str | os.PathLike[str] = "Duel-v0", **options: Any) -> AsteroidsParallelEnv:
    """An id or a task file, in PettingZoo's parallel API."""
    return AsteroidsParallelEnv(task=env, **options)


def env(env: str | os.PathLike[str] = "Duel-v0", **options: Any) -> AECEnv[str, Any, Any]:
    """The same in the turn-based API. The game moves once every player has acted."""
    return _Ordered(AsteroidsAECEnv(parallel_env(env, **options)))


# Older versions have no registry.
if hasattr(pettingzoo, "register"):
    for _id in (_native.NAMESPACE + name for name in _native.IDS):
        pettingzoo.register("parallel", _id, parallel_env, kwargs={"env": _id})
        pettingzoo.register("aec", _id, env, kwargs={"env": _id})
