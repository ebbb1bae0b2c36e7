"""What the single and the vector env have in common."""

from __future__ import annotations

import multiprocessing.util
import os
import secrets
import weakref
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gymnasium import spaces

from . import _native
from ._native import Batch, Rules

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    RulesLike = Rules | str | os.PathLike[str] | dict[str, Any]

RENDER_MODES = ["rgb_array", "human"]
PICTURE_SIZE = 512
PICKLE_FORMAT = 1


class Rollouts(NamedTuple):
    """How K action sequences turned out."""

    returns: NDArray[np.float64]
    observations: NDArray[Any]
    """The last of each."""
    terminations: NDArray[np.bool_]
    truncations: NDArray[np.bool_]
    steps: NDArray[np.int64]
    """The steps that each took before its episode ended."""


class NativeEnv:
    """Owns the native batch, and rebuilds it when the env is pickled or copied."""

    _REBUILT: tuple[str, ...] = ("_batch", "_settings", "_is_shown")
    """The attributes that a pickle leaves out."""

    _batch: Batch
    metadata: dict[str, Any]
    render_mode: str | None

    def _open(self, settings: dict[str, Any]) -> None:
        """``settings`` holds every argument, and is what a pickle keeps of them."""
        if settings["render_mode"] not in (None, *RENDER_MODES):
            mode = settings["render_mode"]
            raise ValueError(f"render_mode must be one of {RENDER_MODES} or None, not {mode!r}")
        if settings["options"].get("max_episode_ticks", 1) is None:
            raise ValueError("max_episode_ticks cannot be None: a replay holds at most 21,600,000")
        options = {key: value for key, value in settings["options"].items() if value is not None}
        self._settings = settings
        self._batch = Batch(
            settings["rules"],
            options,
            settings["num_envs"],
            settings["autoreset"],
            settings["num_threads"],
            settings["copy"],
        )
        if settings["record_dir"] is not None:
            self._batch.record_into(settings["record_dir"], settings["record_every"])
            # Python does not promise to free objects at exit, but does run finalizers.
            weakref.finalize(self, _flush, self._batch, os.getpid())
            # A worker of multiprocessing runs only that module's own.
            multiprocessing.util.register_after_fork(self, NativeEnv._flush_when_worker_exits)
            if multiprocessing.parent_process() is not None:
                self._flush_when_worker_exits(owner=os.getpid())
        elif settings["record_every"] != 1:
            raise ValueError("record_every needs a record_dir")
        self.render_mode = settings["render_mode"]
        self._is_shown = self.render_mode == "human"
        # Tools such as check_env open every mode that is listed.
        can_show = self._is_shown or _native.has_display()
        self.metadata = {
            "render_modes": list(RENDER_MODES) if can_show else ["rgb_array"],
            "render_fps": max(1, round(60 / self.options["frameskip"])),
        }

    def _flush_when_worker_exits(self, owner: int | None = None) -> None:
        multiprocessing.util.Finalize(self, _flush, (self._batch, owner), exitpriority=0)

    @property
    def options(self) -> dict[str, Any]:
        """The options that decide observations, rewards and an episode's end."""
        return self._batch.options

    def _spaces(self) -> tuple[spaces.Box, spaces.Space[Any]]:
        """One env's observation and action spaces."""
        options, shape = self.options, tuple(self._batch.observation_shape)
        observations: spaces.Box[Any]
        if options["obs_type"] == "state":
            observations = spaces.Box(-1.0, 1.0, shape, np.float32)
        elif options["obs_type"] == "objects":
            low, high = np.array(_native.OBJECT_BOUNDS, np.float32).T
            observations = spaces.Box(np.tile(low, (shape[0], 1)), np.tile(high, (shape[0], 1)))
        else:
            observations = spaces.Box(0, 255, shape, np.uint8)
        if options["action_set"] == "buttons":
            return observations, spaces.MultiBinary(5)
        return observations, spaces.Discrete(len(_native.ALE_ACTIONS))

    def get_action_meanings(self) -> list[str]:
        """The name of each "ale" action, or of each button."""
        if self.options["action_set"] == "buttons":
            return ["LEFT", "RIGHT", "THRUST", "FIRE", "HYPERSPACE"]
        return list(_native.ALE_ACTIONS)

    def _rules_of(self, rules: RulesLike | None) -> Rules | None:
        """The ``rules`` of a reset. A dict holds changes to those that the env was made with."""
        if isinstance(rules, dict):
            return Rules(self._settings["rules"]).replace(**rules)
        return None if rules is None else Rules(rules)

    def _rollouts(self, slot: int, actions: ArrayLike, reseed: int | bool | None) -> Rollouts:
        if isinstance(reseed, bool):
            reseed = secrets.randbits(64) if reseed else None
        return Rollouts(*self._batch.rollouts(slot, actions, reseed))

    def _close(self) -> None:
        self._batch.close_window()
        self._batch.flush()

    def __getstate__(self) -> dict[str, Any]:
        """These keys, and those of the settings, are a stored format."""
        return {
            "format": PICKLE_FORMAT,
            "settings": self._settings,
            "state": self._batch.clone_state(None) if self._batch.has_started else None,
            "attributes": {key: it for key, it in vars(self).items() if key not in self._REBUILT},
        }

    def __setstate__(self, stored: dict[str, Any]) -> None:
        if stored["format"] != PICKLE_FORMAT:
            raise ValueError("this env was pickled by a later version of asteroids-rl")
        self._open(stored["settings"])
        vars(self).update(stored["attributes"])
        if stored["state"] is not None:
            self._batch.restore_state(stored["state"], None)


def _flush(batch: Batch, owner: int | None) -> None:
    try:
        batch.flush()
    except RuntimeError:
        # Forked during another thread's call, the copy was never usable and has nothing to write.
        if owner == os.getpid():
            raise


def refuse_unknown_reset_options(options: dict[str, Any], known: list[str]) -> None:
    for key in options:
        if key not in known:
            hint = ""
            if key in Rules().to_dict():
                hint = f"; to change that rule, pass options={{'rules': {{{key!r}: ...}}}}"
            raise ValueError(
                f"unknown reset option {key!r}: there is only {' and '.join(known)}{hint}"
            )
