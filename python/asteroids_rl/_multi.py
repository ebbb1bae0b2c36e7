"""The native batch in which the caller plays every seat."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from gymnasium import spaces
from gymnasium.vector.utils import batch_space

from ._vector import AsteroidsVectorEnv

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class AsteroidsMultiVectorEnv(AsteroidsVectorEnv):
    """Many games of several players. Make it with ``make_multi_vec``.

    It is an ``AsteroidsVectorEnv`` whose actions, observations, rewards and infos are
    ``(num_envs, players, ...)``. All players of a game end together, so terminations and
    truncations are ``(num_envs,)``.
    """

    _PLAYS_EVERY_SEAT = True

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        super().__init__(num_envs, **options)
        self.player_observation_space, self.player_action_space = self._spaces()
        self.single_state_space = self._state_space()

    def _spaces_of_one_env(self) -> tuple[spaces.Box, spaces.Space[Any]]:
        observations, actions = (batch_space(space, self.players) for space in self._spaces())
        assert isinstance(observations, spaces.Box)
        return observations, actions

    def state(self) -> NDArray[np.float32]:
        """For a centralised critic: each env's ``"state"`` of every player, with full sight."""
        return self._batch.states()


def make_multi_vec(
    env: str | os.PathLike[str], num_envs: int = 1, **options: Any
) -> AsteroidsMultiVectorEnv:
    """A batch of games of an id or a task file, with an axis for the players.

    It takes the options of ``gym.make_vec``, but for ``opponents`` and ``teammates``.
    """
    return AsteroidsMultiVectorEnv(num_envs, task=env, **options)


AsteroidsMultiVectorEnv.__module__ = make_multi_vec.__module__ = "asteroids_rl"
