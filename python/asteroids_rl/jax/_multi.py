"""Several ships, with JaxMARL's interface."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from .._native import Replay, Stateless
from ._base import BaseEnv, EnvParams, EnvState, Spaces, jitted
from ._calls import call

if TYPE_CHECKING:
    from ._spaces import Box, Discrete

ByAgent = dict[str, jax.Array]
Transition = tuple[ByAgent, EnvState, ByAgent, ByAgent, dict[str, Any]]


class MultiAgentEnv(BaseEnv[ByAgent]):
    """A JaxMARL environment. Make it with ``asteroids_rl.jax.make``.

    Observations, actions, rewards and dones are dicts by agent, and ``dones["__all__"]`` is the
    episode's end, at which every agent is done. Each array of ``info`` has an item for each agent.
    Keys and invalid states are treated as in ``Env``.
    """

    def __init__(self, name: str, native: Stateless, spaces: Spaces, players: int) -> None:
        super().__init__(name, native, spaces)
        self.num_agents = players
        self.agents = [f"player_{seat}" for seat in range(players)]
        self.observation_spaces = dict.fromkeys(self.agents, self._observation_space)
        self.action_spaces = dict.fromkeys(self.agents, self._action_space)

    @jitted
    def step(
        self,
        key: jax.Array | None,
        state: EnvState,
        actions: Mapping[str, Any],
        reset_state: EnvState | EnvParams | None = None,
    ) -> Transition:
        """``observations, state, rewards, dones, info``.

        The step that ends an episode returns the first observations and state of the next, or
        ``reset_state`` and its observations. Params may be given in its place, as to ``Env.step``.
        """
        if not isinstance(reset_state, EnvState):
            return self._step_all("step", state, actions, reset_state)
        observations, state, rewards, dones, info = self._step_all("step_env", state, actions, None)
        observations, state = jax.tree.map(
            lambda new, old: jnp.where(dones["__all__"] & info["valid"][0], new, old),
            (self.get_obs(reset_state), reset_state),
            (observations, state),
        )
        return observations, state, rewards, dones, info

    @jitted
    def step_env(
        self,
        key: jax.Array | None,
        state: EnvState,
        actions: Mapping[str, Any],
        params: EnvParams | None = None,
    ) -> Transition:
        """As ``step``, with no reset. An episode that has ended stays as it is, and earns 0."""
        return self._step_all("step_env", state, actions, params)

    def _step_all(
        self, operation: str, state: EnvState, actions: Mapping[str, Any], params: EnvParams | None
    ) -> Transition:
        stacked = jnp.stack([self._action(action) for action in self._in_order(actions)])
        observations, state, rewards, info, _ = self._step(operation, state, stacked, params)
        ended = info["terminated"] | info["truncated"]
        dones = {**self._as_given(ended), "__all__": ended[0]}
        return self._as_given(observations), state, self._as_given(rewards), dones, info

    @jitted
    def get_world_state(self, state: EnvState) -> jax.Array:
        """For a centralised critic: every player's ``"state"``, with no limit of sight."""
        return call(self._native, "observe_globally", self._words(state))[0]

    def get_avail_actions(self, state: EnvState) -> ByAgent:
        """Every action is always allowed."""
        shape = getattr(self._action_space, "n", self._action_space.shape)
        return dict.fromkeys(self.agents, jnp.ones(shape, bool))

    def replay(
        self,
        first_state: EnvState,
        actions: Mapping[str, ArrayLike],
        params: EnvParams | None = None,
    ) -> Replay:
        """On the host: the episode that began at ``first_state``, to its end or the actions'."""
        return self._replay(first_state, np.stack(self._in_order(actions), 1), params)

    def observation_space(self, agent: str) -> Box | Discrete:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box | Discrete:
        return self.action_spaces[agent]

    def _as_given(self, values: jax.Array) -> ByAgent:
        return {agent: values[seat] for seat, agent in enumerate(self.agents)}

    def _in_order(self, actions: Mapping[str, Any]) -> list[Any]:
        if not isinstance(actions, Mapping) or actions.keys() != set(self.agents):
            given = list(actions) if isinstance(actions, Mapping) else type(actions).__name__
            raise ValueError(f"actions must be a dict with the keys {self.agents}, not {given}")
        return [actions[agent] for agent in self.agents]
