"""The native vector env."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.lib.stride_tricks import as_strided

from ._native import EnvState, Game, Replay, step_many, step_many_into
from ._shared import RENDER_MODES, NativeEnv, Rollouts, is_sequence, refuse_unknown_reset_options

if TYPE_CHECKING:
    from gymnasium import spaces
    from numpy.typing import ArrayLike, NDArray

_Observations = TypeVar("_Observations")


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    """Takes Gymnasium's "NextStep" as well as "next_step"."""
    for known in AutoresetMode:
        if mode is known or str(mode).replace("_", "").lower() == known.value.lower():
            return known
    names = [known.value for known in AutoresetMode]
    raise ValueError(f"autoreset_mode must be an AutoresetMode or one of {names}, not {mode!r}")


def plain_seeds(seed: Any) -> Any:
    """None, one seed, or a list."""
    if isinstance(seed, np.ndarray):
        return seed.tolist()
    return list(seed) if is_sequence(seed) else seed


def _batch_box(one: spaces.Box, count: int) -> spaces.Box:
    """``batch_space``, without its four arrays the size of a whole batch of observations."""
    box = batch_space(one, 1)
    assert isinstance(box, type(one))
    box._shape = (count, *one.shape)
    for name in ("low", "high", "bounded_below", "bounded_above"):
        # Unlike broadcast_to's, this view is writable, which torch wants.
        bound = getattr(box, name)
        setattr(box, name, as_strided(bound, box.shape, (0, *bound.strides[1:])))
    return box


class AsteroidsVectorEnv(NativeEnv, VectorEnv[Any, Any, Any]):
    """Many games, stepped by one call into Rust. Make it with ``gym.make_vec(id, num_envs)``.

    It takes every option of ``AsteroidsEnv``, and these:

    =================  ====================  =====================================================
    num_threads        the cores available   the most threads to use; never changes a result
    autoreset_mode     next step             any of Gymnasium's three modes
    copy               True                  False gives the same array of observations each time
    max_episode_steps  None                  truncate after this many steps
    =================  ====================  =====================================================
    """

    metadata = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "render_fps": 15,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    # Pickle would write out each of the box's broadcast arrays in full.
    _REBUILT = (*NativeEnv._REBUILT, "observation_space")

    def __init__(
        self,
        num_envs: int = 1,
        *,
        num_threads: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        **options: Any,
    ) -> None:
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        autoreset = self.autoreset_mode.value
        self._make(
            options, num_envs=num_envs, autoreset=autoreset, num_threads=num_threads, copy=copy
        )
        self.metadata["autoreset_mode"] = self.autoreset_mode
        self.num_envs = int(num_envs)
        observations, self.single_action_space = self._spaces_of_one_env()
        self.single_observation_space = observations
        self.observation_space = _batch_box(observations, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def _spaces_of_one_env(self) -> tuple[spaces.Box, spaces.Space[Any]]:
        return self._spaces()

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | NDArray[np.integer[Any]] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        """Starts new episodes. A list gives each env its seed; an int is mixed with each index.

        ``options["reset_mask"]`` chooses the envs. ``options["rules"]`` changes their rules from
        this episode on: one value for all of them, or a list with an item for each env.
        """
        options = options or {}
        refuse_unknown_reset_options(options, ["rules", "reset_mask"])
        rules: Any = options.get("rules")
        mask = options.get("reset_mask")
        if is_sequence(rules):
            rules = [self._rules_of(one) for one in rules]
        elif rules is not None:
            rules = [self._rules_of(rules)] * self.num_envs
        if mask is not None:
            mask = np.asarray(mask)
            if mask.dtype != np.bool_ or mask.ndim != 1:
                raise TypeError(
                    f"reset_mask must be a bool for each env, not {mask.dtype} {mask.shape}"
                )
            mask = mask.tolist()

        seeds = plain_seeds(seed)
        result = self._reset(seeds, rules, mask)
        if seeds is not None and not isinstance(seeds, list):
            super().reset(seed=int(seeds))
        return result

    def step(
        self, actions: ArrayLike
    ) -> tuple[
        NDArray[Any], NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]
    ]:
        """Steps every env, with the GIL released. If it raises, no env has moved."""
        result = step_many(self._batch, actions)
        if self._is_shown:
            self.render()
        return result

    def step_into(
        self, actions: ArrayLike, observations: _Observations
    ) -> tuple[
        _Observations, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]
    ]:
        """As ``step``, but writes the observations straight into ``observations``, and returns it.

        That is a numpy array or a CPU tensor, such as one step of a rollout buffer. It must be
        writable and C-contiguous, with the shape and dtype of ``observation_space``.
        """
        result = step_many_into(self._batch, actions, observations)
        if self._is_shown:
            self.render()
        return result

    def close_extras(self, **kwargs: Any) -> None:
        """Writes every episode to ``record_dir``, those in play too, and closes the window."""
        if hasattr(self, "_batch"):
            self._close()

    def game_of(self, slot: int) -> Game:
        """A copy of one env's game now."""
        return self._batch.game(slot)

    def replay(self, slot: int) -> Replay:
        """One env's episode so far."""
        return self._batch.replay(slot)

    def clone_state(self, slots: Iterable[int] | None = None) -> EnvState:
        """Everything about the chosen envs, or all of them, for ``restore_state``."""
        return self._batch.clone_state(slots)

    def restore_state(self, state: EnvState, slots: Iterable[int] | None = None) -> NDArray[Any]:
        """Restores the chosen envs, or all of them, and returns every env's observation.

        ``state`` holds one env for all of those slots, one for each in order, or a whole batch.
        """
        return self._batch.restore_state(state, slots)

    def rollouts(
        self, actions: ArrayLike, *, slot: int = 0, reseed: int | bool | None = None
    ) -> Rollouts:
        """As ``AsteroidsEnv.rollouts``, from the state of env ``slot``."""
        return self._rollouts(slot, actions, reseed)

    def __setstate__(self, stored: dict[str, Any]) -> None:
        super().__setstate__(stored)
        self.observation_space = _batch_box(self._spaces_of_one_env()[0], self.num_envs)


AsteroidsVectorEnv.__module__ = "asteroids_rl"
