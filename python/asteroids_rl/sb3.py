"""A native ``VecEnv`` for Stable-Baselines3."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from . import _ids, _native
from ._shared import PICTURE_SIZE, Rollouts, refuse_unknown_reset_options
from ._vector import AsteroidsVectorEnv, plain_seeds

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray
    from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

    from ._native import EnvState, Game, Replay

__all__ = ["AsteroidsVecEnv", "make_vec_env"]

Seeds = int | Sequence[int] | None


def make_vec_env(id: str, n_envs: int = 1, seed: Seeds = None, **options: Any) -> AsteroidsVecEnv:
    """``n_envs`` games of a task file or an id such as "Classic-v0", stepped by one call into Rust.

    ``options`` are those of ``AsteroidsVectorEnv``, but for ``autoreset_mode`` and ``copy``.
    Wrap the result in ``VecMonitor`` for episode statistics.
    """
    fixed: dict[str, Any] = {"autoreset_mode": "SameStep", "copy": True}
    for key in fixed.keys() & options.keys():
        raise TypeError(f"{key} cannot be chosen: Stable-Baselines3 needs {key}={fixed[key]!r}")
    id, task = _ids.making(id)
    envs = gym.make_vec(id, n_envs, "vector_entry_point", **{"task": task, **fixed, **options})
    assert isinstance(envs, AsteroidsVectorEnv)
    vec_env = AsteroidsVecEnv(envs)
    vec_env.seed(seed)
    return vec_env


class _OneEnv:
    """What ``get_attr``, ``set_attr`` and ``env_method`` see of one game."""

    SHARED = ("render_mode", "spec", "options", "get_action_meanings")

    def __init__(self, envs: AsteroidsVectorEnv, slot: int) -> None:
        self._envs, self._slot = envs, slot
        self.observation_space = envs.single_observation_space
        self.action_space = envs.single_action_space
        self.metadata = {key: envs.metadata[key] for key in ("render_modes", "render_fps")}

    def __getattr__(self, name: str) -> Any:
        if name in self.SHARED:
            return getattr(self._envs, name)
        raise AttributeError(f"the games of a native VecEnv have no attribute {name!r}")

    @property
    def unwrapped(self) -> _OneEnv:
        return self

    def get_wrapper_attr(self, name: str) -> Any:
        return getattr(self, name)

    def has_wrapper_attr(self, name: str) -> bool:
        return name in self.SHARED or name in dir(self)

    def set_wrapper_attr(self, name: str, value: Any) -> None:
        if name in self.SHARED or name in ("rules", *self._envs.options):
            hint = "use set_options" if name == "rules" else "make a new VecEnv"
            raise AttributeError(f"{name} cannot be set: {hint}")
        setattr(self, name, value)

    @property
    def game(self) -> Game:
        return self._envs.game_of(self._slot)

    def replay(self) -> Replay:
        return self._envs.replay(self._slot)

    def render(self) -> NDArray[Any] | None:
        if self.render_mode == "rgb_array":
            return self._envs._batch.picture(self._slot, PICTURE_SIZE)
        # One window shows them all.
        if self._slot == 0:
            self._envs.render()
        return None

    def clone_state(self) -> EnvState:
        return self._envs.clone_state([self._slot])

    def restore_state(self, state: EnvState) -> Any:
        return self._envs.restore_state(state, [self._slot])[self._slot].copy()

    def rollouts(self, actions: ArrayLike, *, reseed: int | bool | None = None) -> Rollouts:
        return self._envs.rollouts(actions, slot=self._slot, reseed=reseed)


class AsteroidsVecEnv(VecEnv):
    """Steps as ``DummyVecEnv`` over single envs does. Make it with ``make_vec_env``."""

    def __init__(self, envs: AsteroidsVectorEnv) -> None:
        self._envs = envs
        self._games = [_OneEnv(envs, slot) for slot in range(envs.num_envs)]
        self._actions: Any = None
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self.spec = envs.spec
        self.metadata = self._games[0].metadata

    @property
    def render_mode(self) -> str | None:
        return self._envs.render_mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self._envs.render_mode = mode

    def seed(self, seed: Seeds = None) -> Sequence[int | None]:
        """Sets and returns each env's seed for the next reset.

        An int is mixed with each index: with the usual ``seed + index``, runs seeded 0 and 1 would
        share all but one of their games.
        """
        if seed is None:
            # As Stable-Baselines3's own does, so that its `set_random_seed` decides the games.
            seed = int(np.random.randint(0, np.iinfo(np.uint32).max, dtype=np.uint32))  # noqa: NPY002
        self._seeds = _native.seeds_of(plain_seeds(seed), self.num_envs)
        return list(self._seeds)

    def reset(self) -> NDArray[Any]:
        for options in self._options:
            refuse_unknown_reset_options(options or {}, ["rules"])
        rules = [(options or {}).get("rules") for options in self._options]
        observations, _ = self._envs.reset(seed=self._seeds, options={"rules": rules})
        self.reset_infos = _native.reset_infos(self._envs._batch)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: ArrayLike) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], list[dict[str, Any]]]:
        stepped = _native.step_for_sb3(self._envs._batch, self._actions)
        observations, rewards, dones, infos, begun = stepped
        for slot, info in begun:
            self.reset_infos[slot] = info
        if self._envs._is_shown:
            self._envs.render()
        return observations, rewards, dones, infos

    def set_opponents(self, opponents: Any, teammates: Any = None) -> None:
        """As ``AsteroidsEnv.set_opponents``, for every game."""
        self._envs.set_opponents(opponents, teammates)

    def close(self) -> None:
        self._envs.close()

    def get_images(self) -> Sequence[NDArray[Any] | None]:
        if self.render_mode != "rgb_array":
            warnings.warn('pictures need render_mode="rgb_array"', stacklevel=2)
            return [None] * self.num_envs
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(game, attr_name) for game in self._chosen(indices)]

    def has_attr(self, attr_name: str) -> bool:
        return self._games[0].has_wrapper_attr(attr_name)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Keeps a value of your own for ``get_attr``. An env's own settings cannot be changed."""
        for game in self._chosen(indices):
            game.set_wrapper_attr(attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._chosen(indices)]

    def _chosen(self, indices: VecEnvIndices) -> list[_OneEnv]:
        return [self._games[index] for index in self._get_indices(indices)]
