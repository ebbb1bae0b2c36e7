"""Turns a folder of replays into a Minari dataset."""

import dataclasses
import errno
import math
import os
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import gymnasium as gym
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_dataset import parse_dataset_id
from minari.dataset.minari_storage import MinariStorage
from minari.namespace import create_namespace, list_local_namespaces
from minari.storage import get_dataset_path

from _asteroids_rl.text import printable

from . import _native, suite
from ._env import AsteroidsEnv
from ._evaluation import evaluate
from ._native import Replay, ReplayError, Rules
from ._replays import Transitions

__all__ = ["export_dataset"]

_TIME_LIMITS = ("max_episode_ticks", "max_episode_steps")
"""Episodes may differ in these, because each keeps its own truncation flags."""
_REFERENCE_AGENTS = {"ref_min_score": "random", "ref_max_score": "autopilot"}
_REFERENCE_EPISODES = 20


def export_dataset(
    folder: str | os.PathLike[str],
    dataset_id: str,
    *,
    incomplete: Literal["refuse", "skip", "keep"] = "refuse",
    evaluation_games: bool = False,
    metadata: dict[str, Any] | None = None,
    **options: Any,
) -> minari.MinariDataset:
    """Writes the replays in and below ``folder`` as a new, lossless dataset, whole or not at all.

    ``options``, such as ``player``, are those of ``Replay.transitions``, so a game that was taken
    over gives only the part after the takeover. All the episodes must then have the same options
    and rules. ``incomplete`` says what to do with a file that was cut short. ``evaluation_games``
    is as for ``Dataset``. ``metadata`` is stored with the dataset: Minari shows ``description``,
    ``algorithm_name``, ``author``, ``author_email`` and ``code_permalink``. It may give
    ``ref_min_score`` and ``ref_max_score`` too, which are otherwise the mean returns of ``random``
    and ``autopilot`` over 20 episodes.

    Episodes are in the order of the files' paths. Each keeps its seed, any ``cost`` in its infos,
    and the metadata ``source``, ``score``, ``first_tick``, ``file`` and ``agent_sha256``. A stopped
    one ends truncated. Duplicates and replays with no whole step are left out, with a warning.
    """
    if incomplete not in ("refuse", "skip", "keep"):
        raise ValueError(f'incomplete must be "refuse", "skip" or "keep", not {incomplete!r}')
    try:
        namespace, _, _ = parse_dataset_id(dataset_id)
    except (TypeError, ValueError):
        raise ValueError(f'a dataset id is like "asteroids/mine-v0", not {dataset_id!r}') from None
    target = get_dataset_path(dataset_id)
    if target.exists():
        raise FileExistsError(errno.EEXIST, f"the dataset {dataset_id} already exists", str(target))
    paths = Replay.find(Path(folder).expanduser())

    # Minari does not look into hidden folders.
    with tempfile.TemporaryDirectory(prefix=".", dir=get_dataset_path()) as scratch:
        draft = Path(scratch, "dataset")
        draft.mkdir()
        described, player = _describe(dataset_id, metadata or {}), options.get("player") or 0
        episodes = _episodes(paths, incomplete, evaluation_games, options)
        _write(draft / "data", episodes, described, player)
        if namespace is not None and namespace not in list_local_namespaces():
            create_namespace(namespace)
        draft.rename(target)
    return minari.load_dataset(dataset_id)


def _describe(dataset_id: str, metadata: dict[str, Any]) -> dict[str, Any]:
    described = {"requirements": ["asteroids-rl"], **metadata}
    for key in described.keys() & {"author", "author_email"}:
        names = described[key]
        described[key] = {names} if isinstance(names, str) else set(names)
    return described | {"dataset_id": dataset_id, "minari_version": minari.__version__}


def _episodes(
    paths: list[Path], incomplete: str, evaluation_games: bool, options: dict[str, Any]
) -> Iterator[tuple[Path, Replay, Transitions]]:
    for path, original in zip(paths, _native.repeated_replays(paths), strict=True):
        if original is not None:
            warnings.warn(f"{path}: left out, because its game is in {original}", stacklevel=4)
            continue
        replay = Replay.load(path)
        if not replay.complete and incomplete == "refuse":
            raise ReplayError(f'{path}: incomplete; pass incomplete="skip" or "keep"')
        if not replay.complete and incomplete == "skip":
            warnings.warn(f"{path}: left out, because it is incomplete", stacklevel=4)
            continue
        try:
            if not evaluation_games:
                _native.require_training_game(replay)
            steps = replay.transitions(**options)
        except ValueError as error:
            raise type(error)(f"{path}: {error}") from None
        if len(steps.actions) == 0:
            warnings.warn(f"{path}: left out, because it has no steps", stacklevel=4)
            continue
        yield path, replay, steps


def _write(
    data: Path,
    episodes: Iterator[tuple[Path, Replay, Transitions]],
    metadata: dict[str, Any],
    player: int,
) -> None:
    first = next(episodes, None)
    if first is None:
        raise ValueError("none of the replays has an episode to export")
    first_path, rules, options = first[0], first[1].rules, dict(first[2].options)
    env = AsteroidsEnv(rules=rules, **options)
    storage = MinariStorage.new(data, env.observation_space, env.action_space, jpeg_encoding=False)
    storage.update_metadata(metadata)
    labels = [_label(*first, player)]
    storage.update_episodes([_buffer(*first[1:])])
    del first  # An episode of pictures can take gigabytes.

    def others() -> Iterator[EpisodeBuffer]:
        for path, replay, steps in episodes:
            _require_same(path, steps.options, first_path, options, "options")
            env.reset(seed=replay.episode_seed)  # It draws any rules as that episode did.
            _require_same(
                path, replay.rules.to_dict(), first_path, env.game.rules.to_dict(), "rules"
            )
            for key in _TIME_LIMITS:
                if steps.options.get(key) != options.get(key):
                    options.pop(key, None)
            labels.append(_label(path, replay, steps, player))
            yield _buffer(replay, steps)

    storage.update_episodes(others())
    storage.update_episode_metadata(labels)
    references = _references(rules, options, _REFERENCE_AGENTS.keys() - metadata.keys())
    storage.update_metadata({"env_spec": _spec_json(rules, options), **references})


def _label(path: Path, replay: Replay, steps: Transitions, player: int) -> dict[str, Any]:
    """Where an episode came from. ``score`` counts only the points of the steps that it has."""
    texts = {"source": replay.source, "file": path.name}
    if player == 0:
        texts |= {key: replay.metadata[key] for key in replay.metadata.keys() & {"agent_sha256"}}
    else:
        agents = replay.metadata.get("agents")
        texts["source"] = (agents and agents[player]) or "unknown"
    first, last = (replay.game_at(it).scores[player] for it in (steps.first_tick, replay.ticks))
    # HDF5 takes no NUL or lone surrogate in a text.
    return {key: printable(str(text)) for key, text in texts.items()} | {
        "score": last - first,
        "first_tick": steps.first_tick,
    }


def _references(rules: Rules, options: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    """Built-in agents' mean returns in the dataset's env, for Minari's normalised scores."""
    # They see the game itself, so pictures would only slow them. A keyboard game has no time limit.
    blind = {key: it for key, it in options.items() if key not in ("screen_size", "frame_stack")}
    usual_limit = AsteroidsEnv().options["max_episode_ticks"]
    limit = min(options.get("max_episode_ticks", usual_limit), usual_limit)
    blind |= {"obs_type": "state", "max_episode_ticks": limit, "rules": rules}
    references: dict[str, Any] = {}
    for key in keys:
        played = evaluate(_REFERENCE_AGENTS[key], None, _REFERENCE_EPISODES, **blind)
        references |= {key: float(played.returns.mean()), f"{key}_agent": _REFERENCE_AGENTS[key]}
    return references | ({"num_episodes_average_score": _REFERENCE_EPISODES} if keys else {})


def _require_same(
    path: Path, ours: dict[str, Any], other: Path, theirs: dict[str, Any], kind: str
) -> None:
    for key in {**ours, **theirs}:
        if key not in _TIME_LIMITS and ours.get(key) != theirs.get(key):
            raise ValueError(
                f"a dataset cannot mix {kind}: {path} has {key}={ours.get(key)!r}, "
                f"but {other} has {theirs.get(key)!r}"
            )


def _buffer(replay: Replay, steps: Transitions) -> EpisodeBuffer:
    # Minari's own collector, too, marks an unfinished episode as truncated.
    # d3rlpy refuses one that has both flags.
    steps.truncations[-1] = not steps.terminations[-1]
    arrays: dict[str, Any] = {
        key: value for key, value in vars(steps).items() if isinstance(value, np.ndarray)
    }
    # Minari has an info for each observation, the first too.
    infos = {"cost": np.append(0.0, arrays.pop("costs"))} if "costs" in arrays else {}
    return EpisodeBuffer(seed=replay.episode_seed, infos=infos, **arrays)


def _spec_json(rules: Rules, options: dict[str, Any]) -> str:
    """A spec from which Minari makes the env again."""
    # A suite's task would bring options that these episodes may not have had.
    plain = (name for name in _native.IDS if not suite.has_task(name))
    ids = (name for name in plain if _native.load_task(name)[1] == rules)
    name = next(ids, _native.IDS[0])
    spec = gym.spec(_native.NAMESPACE + name)
    kwargs = {"rules": rules.to_dict() if rules.name == "custom" else rules.name, **options}
    # d3rlpy needs a `max_episode_steps`. This one falls where the env truncates anyway.
    return dataclasses.replace(
        spec, kwargs=kwargs, max_episode_steps=_step_limit(options)
    ).to_json()


def _step_limit(options: dict[str, Any]) -> int:
    in_force = AsteroidsEnv(**options).options
    by_ticks: int = math.ceil(in_force["max_episode_ticks"] / in_force["frameskip"])
    return min(by_ticks, in_force.get("max_episode_steps") or by_ticks)
