"""What the single and the vector env have in common."""

from __future__ import annotations

import dataclasses
import enum
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from gymnasium import spaces

from . import _native, _seats
from ._native import BUTTONS, CONTINUOUS_ACTIONS, Batch, EnvState, Game, Replay, Rules
from ._recording import Recorder, is_beside

if TYPE_CHECKING:
    from gymnasium.envs.registration import EnvSpec
    from numpy.typing import ArrayLike, NDArray

    RulesLike = Rules | str | os.PathLike[str] | Mapping[str, Any]

RENDER_MODES = ["rgb_array", "human"]
PICTURE_SIZE = 512
PICKLE_FORMAT = 1
_OWN_KEYWORDS: dict[str, Any] = {
    "task": _native.IDS[0],
    "rules": None,
    "info": None,
    "render_mode": None,
    "record_dir": None,
    "record_every": 1,
}
"""Those that are no env options, with their defaults."""
_VECTOR_KEYWORDS = ("num_threads", "autoreset_mode", "copy")
_SEAT_KEYWORDS = ("opponents", "teammates")


class Rollouts(NamedTuple):
    """How K action sequences turned out."""

    returns: NDArray[np.float64]
    observations: NDArray[Any]
    """The last of each."""
    terminations: NDArray[np.bool_]
    truncations: NDArray[np.bool_]
    steps: NDArray[np.int64]
    """The steps that each took before its episode ended."""


class _Copied(NamedTuple):
    """What a copy of an env got from the original."""

    generator: np.random.Generator
    recorder: str | None
    """The token of the original's, if that keeps the copy from recording."""


class NativeEnv:
    """Owns the native batch, and rebuilds it when the env is pickled or copied."""

    _REBUILT: tuple[str, ...] = ("_batch", "_settings", "_is_shown", "_recorder", "_copied")
    """The attributes that a pickle leaves out."""

    _PLAYS_EVERY_SEAT = False

    _batch: Batch
    _spec: EnvSpec | None = None
    metadata: dict[str, Any]
    np_random: np.random.Generator
    _copied: _Copied | None = None

    def _make(self, keywords: dict[str, Any], **settings: Any) -> None:
        """Takes the ``keywords`` that all envs have, and the ``settings`` of a vector env."""
        own = {key: keywords.pop(key, default) for key, default in _OWN_KEYWORDS.items()}
        if not self._PLAYS_EVERY_SEAT:
            settings["pools"] = _seats.pools(*(keywords.pop(key, None) for key in _SEAT_KEYWORDS))
        elif given := keywords.keys() & _SEAT_KEYWORDS:
            raise TypeError(f"you play every seat of this env; {min(given)} is for gym.make")
        others = [
            *own,
            *_SEAT_KEYWORDS,
            *(() if settings["num_envs"] is None else _VECTOR_KEYWORDS),
        ]
        _, own["rules"], options = _native.load_task(
            own.pop("task"), keywords, others, own["rules"]
        )
        self._open({**settings, **own, "options": options})
        self._record()

    def _open(self, settings: dict[str, Any]) -> None:
        """``settings`` holds every argument, and is what a pickle keeps of them."""
        self._settings = settings
        self.render_mode = settings["render_mode"]
        if settings.get("info") not in (None, "full"):
            raise ValueError(f'info must be "full" or None, not {settings["info"]!r}')
        keys = ("rules", "options", "num_envs", "autoreset", "num_threads", "copy")
        arguments: dict[str, Any] = {key: settings[key] for key in keys}
        arguments["pools"] = None if self._PLAYS_EVERY_SEAT else settings.get("pools", ([], []))
        self._batch = Batch(**arguments, has_full_info=settings.get("info") == "full")
        self._recorder: Recorder | None = None
        if settings["record_dir"] is None and settings["record_every"] != 1:
            raise ValueError("record_every needs a record_dir")
        # Tools such as check_env open every mode that is listed.
        can_show = self._is_shown or _native.has_display()
        self.metadata = {
            "render_modes": list(RENDER_MODES) if can_show else ["rgb_array"],
            "render_fps": max(1, round(60 / self.options["frameskip"])),
        }

    def _record(self) -> None:
        if self._recorder is None and (folder := self._settings["record_dir"]) is not None:
            self._recorder = Recorder(self._batch, folder, self._settings["record_every"])

    @property
    def render_mode(self) -> str | None:
        """None, "rgb_array" or "human". It can be changed at any time."""
        mode: str | None = self._settings["render_mode"]
        return mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        if mode not in (None, *RENDER_MODES):
            raise ValueError(f"render_mode must be one of {RENDER_MODES} or None, not {mode!r}")
        self._settings, self._is_shown = self._settings | {"render_mode": mode}, mode == "human"

    @property
    def spec(self) -> EnvSpec | None:
        """What ``gym.make`` was given, as data that ``spec.to_json()`` can write."""
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        self._spec = spec and dataclasses.replace(spec, kwargs=_plain(spec.kwargs))

    @property
    def options(self) -> dict[str, Any]:
        """The options that decide observations, rewards and an episode's end."""
        return self._batch.options

    @property
    def players(self) -> int:
        """The players in each game."""
        return int(self._settings["rules"].players)

    def set_opponents(self, opponents: Any, teammates: Any = None) -> None:
        """Changes who plays the other seats, from each env's next episode on.

        Team-mates that were chosen before stay, unless ``teammates`` is given.
        """
        _, chosen = self._settings.get("pools", ([], []))
        pools = _seats.pools(opponents, (chosen or None) if teammates is None else teammates)
        self._batch.set_pools(pools)
        self._settings = self._settings | {"pools": pools}

    def _state_space(self) -> spaces.Box:
        return spaces.Box(-1.0, 1.0, (self._batch.state_size,), np.float32)

    def _spaces(self) -> tuple[spaces.Box, spaces.Space[Any]]:
        """One seat's observation and action spaces."""
        options, shape = self.options, tuple(self._batch.observation_shape)
        observations: spaces.Box[Any]
        if options["obs_type"] in ("state", "full_state"):
            rules = self._batch.appended_bounds
            low, high = np.array([(-1, 1)] * (shape[0] - len(rules)) + rules, np.float32).T
            observations = spaces.Box(low, high)
        elif options["obs_type"] == "objects":
            low, high = np.array(_native.OBJECT_BOUNDS, np.float32).T
            if self.players > 1:
                high[0] = _native.LAYOUT["LAST_KIND"]
            observations = spaces.Box(np.tile(low, (shape[0], 1)), np.tile(high, (shape[0], 1)))
        else:
            observations = spaces.Box(0, 255, shape, np.uint8)
        if options["action_set"] == "buttons":
            return observations, spaces.MultiBinary(len(BUTTONS))
        if options["action_set"] == "continuous":
            return observations, spaces.Box(-1.0, 1.0, (len(CONTINUOUS_ACTIONS),), np.float32)
        return observations, spaces.Discrete(len(_native.ALE_ACTIONS))

    def get_action_meanings(self) -> list[str]:
        """The name of each "ale" action, or of each value in an action."""
        if self.options["action_set"] == "continuous":
            return list(CONTINUOUS_ACTIONS)
        if self.options["action_set"] == "buttons":
            return list(BUTTONS)
        return list(_native.ALE_ACTIONS)

    def _rules_of(self, rules: RulesLike | None) -> Rules | None:
        """The ``rules`` of a reset. A dict holds changes to those that the env was made with."""
        if not isinstance(rules, Mapping):
            return None if rules is None else Rules(rules)
        if drawn := rules.keys() & self.options.get("random_rules", {}):
            raise ValueError(
                f"this env draws {min(drawn)} for each episode, so a reset cannot set it"
            )
        changed: Rules = self._settings["rules"].replace(**rules)
        return changed

    def _reset(self, seeds: Any, rules: Any, mask: list[bool] | None = None) -> tuple[Any, Any]:
        """A copy that is reset before it has played is a new worker: it has games of its own."""
        is_new = not self._batch.has_started
        if self._copied and self._batch.is_unused and (mask is None or all(mask)):
            if self.np_random is self._copied.generator:
                self.np_random = np.random.default_rng()
            self._record()
            is_new = True
        entropy = int(self.np_random.integers(2**64, dtype=np.uint64)) if is_new else None
        result = _native.reset(self._batch, seeds, rules, mask, entropy)
        if self._is_shown:
            self.render()
        return result

    def render(self) -> Any:
        """Under "rgb_array", a picture as uint8 (512, 512, 3), or a tuple of one for each env.

        Under "human", a window shows the first 16 games.
        """
        if self._is_shown:
            self._batch.show()
        if self.render_mode != "rgb_array":
            return None
        count = self._settings["num_envs"]
        pictures = tuple(self._batch.picture(slot, PICTURE_SIZE) for slot in range(count or 1))
        return pictures[0] if count is None else pictures

    def _rollouts(self, slot: int, actions: ArrayLike, reseed: int | bool | None) -> Rollouts:
        return Rollouts(*_native.rollouts(self._batch, slot, actions, reseed))

    def _close(self) -> None:
        if self._recorder:
            self._recorder.retire()
        self._batch.close()

    def __getstate__(self) -> dict[str, Any]:
        """These keys, and those of the settings, are a stored format."""
        return {
            "format": PICKLE_FORMAT,
            "settings": self._settings,
            "recorder": self._recorder.token
            if self._recorder
            else self._copied and self._copied.recorder,
            "state": self._batch.clone_state(None) if self._batch.has_started else None,
            "attributes": {key: it for key, it in vars(self).items() if key not in self._REBUILT},
        }

    def __setstate__(self, stored: dict[str, Any]) -> None:
        if stored["format"] != PICKLE_FORMAT:
            raise ValueError("this env was pickled by a later version of asteroids-rl")
        self._open(stored["settings"])
        for key, value in stored["attributes"].items():
            setattr(self, key, value)
        state, original = stored["state"], stored.get("recorder")
        # Beside the env that it was copied from, it is a look-ahead, and its episodes are made up.
        is_look_ahead = state is not None and is_beside(original)
        self._copied = _Copied(self.np_random, original if is_look_ahead else None)
        if not is_look_ahead:
            self._record()
        if state is not None:
            self._batch.restore_state(state, None)


class SingleGame(NativeEnv):
    """An env of one game."""

    def close(self) -> None:
        """Writes every episode to ``record_dir``, the one in play too, and closes the window."""
        self._close()

    @property
    def game(self) -> Game:
        """A copy of the game now."""
        return self._batch.game(0)

    def replay(self) -> Replay:
        """The episode so far."""
        return self._batch.replay(0)

    def clone_state(self) -> EnvState:
        """Everything about the env now, for ``restore_state``."""
        return self._batch.clone_state(None)


def is_sequence(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _plain(value: Any) -> Any:
    """A copy of a keyword's value, made of JSON's types where it can be."""
    if isinstance(value, Rules):
        return value.to_dict() if value.name == "custom" else value.name
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if is_sequence(value):
        return [_plain(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, enum.Enum):
        return value.value
    return value.item() if isinstance(value, np.generic) else value


def refuse_unknown_reset_options(options: Mapping[str, Any], known: list[str]) -> None:
    # Minari's collector passes its own option on.
    for key in options.keys() - {"minari_autoseed"}:
        if key not in known:
            hint = ""
            if key in Rules().to_dict():
                hint = f"; to change that rule, pass options={{'rules': {{{key!r}: ...}}}}"
            raise ValueError(
                f"unknown reset option {key!r}: there is only {' and '.join(known)}{hint}"
            )
