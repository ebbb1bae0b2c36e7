"""What is timed. Unless a name says otherwise: Classic-v0, default options, one thread, uniformly
random actions drawn beforehand, and resets included."""

import importlib.util
import itertools
import pickle
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from .. import Agent, AsteroidsEnv, AsteroidsVectorEnv, Game, Replay, Rules, evaluate
from .._native import NEAREST_ALE_ACTIONS

Work = Callable[[], int]
"""Does a few milliseconds of work, and says how many units that was."""

ALE_VECTOR, ALE_SINGLE = "ALE-vector", "ALE-single"
ALE_TICKS, ALE_CLONE = "ALE-single, in ticks", "ALE clone and restore"
ID = "AsteroidsRL/Classic-v0"
SCRIPT = "from _asteroids_rl.command import main; main()"
"""What the ``asteroids`` script runs."""
DRAWS = {
    "rock_speed": {"min": 60, "max": 140},
    "ship_radius": {"min": 9, "max": 15},
    "large_rock_radius": {"min": 48, "max": 80},
    "medium_rock_radius": {"min": 24, "max": 40},
    "small_rock_radius": {"min": 12, "max": 20},
}
"""Each is about its classic value."""
WARM_STEPS = 1500
"""About one game of random play, after which the envs are no longer in step with each other."""


@dataclass(frozen=True)
class Case:
    name: str
    prepare: Callable[[], Work]
    yardstick: str | None = None
    unit: str = "steps"
    is_headline: bool = False


def step_vector(envs: Any, steps: int, warm_steps: int = 0, players: int = 1) -> Work:
    """``steps`` at each call, with too many different actions for a processor to learn."""
    calls = max(2, min(64, 2**20 // (steps * envs.num_envs)))
    rng, shape = np.random.default_rng(0), (calls, steps, envs.num_envs, *[players] * (players > 1))
    is_continuous = np.issubdtype(envs.action_space.dtype, np.floating)
    blocks: Any = (
        rng.uniform(-1, 1, (*shape, 4)).astype("f4")
        if is_continuous
        else rng.integers(0, 14, shape)
    )
    actions = itertools.cycle([list(block) for block in blocks])
    is_manual = (
        getattr(envs, "metadata", {}).get("autoreset_mode") is gym.vector.AutoresetMode.DISABLED
    )

    def work() -> int:
        for action in next(actions):
            result = envs.step(action)
            if is_manual and (ended := result[2] | result[3]).any():
                envs.reset(options={"reset_mask": ended})
        return steps * players * int(envs.num_envs)

    for _ in range(warm_steps // steps):
        work()
    return work


def step_single(env: gym.Env[Any, Any], steps: int) -> Work:
    env.reset(seed=0)
    actions = itertools.cycle(np.random.default_rng(0).integers(0, 14, (64, steps)).tolist())

    def work() -> int:
        for action in next(actions):
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return steps

    return work


def repeat(action: Callable[[], object], times: int, units: int = 1) -> Work:
    def work() -> int:
        for _ in range(times):
            action()
        return times * units

    return work


def _warm_vector(count: int, threads: int = 1, **options: Any) -> AsteroidsVectorEnv:
    envs = gym.make_vec(ID, count, num_threads=threads, **options)
    # Pictures and huge batches take too long to warm up, so they start from a small batch's states.
    plain: dict[str, Any] = {**options, "record_dir": None, "autoreset_mode": "SameStep"}
    is_slow = options.get("obs_type") == "rgb" and "screen_size" not in options
    small = AsteroidsVectorEnv(min(count, 4 if is_slow else 256), **plain)
    small.reset(seed=0)
    step_vector(small, 100, WARM_STEPS)
    assert isinstance(envs, AsteroidsVectorEnv)
    envs.restore_state(small.clone_state(np.arange(count) % small.num_envs))
    return envs


def _vector(count: int, **options: Any) -> Work:
    return step_vector(_warm_vector(count, **options), max(1, min(200, 16384 // count)))


def _into_rollout(count: int, is_copied: bool, **options: Any) -> Work:
    """Keeps 32 steps' observations in one buffer, as a learner does."""
    envs = _warm_vector(count, **options)
    space = envs.observation_space
    rows = list(np.zeros((32, *(space.shape or ())), space.dtype))
    blocks = np.random.default_rng(0).integers(0, 14, (64, len(rows), count))
    actions = itertools.cycle([list(block) for block in blocks])

    def work() -> int:
        for action, row in zip(next(actions), rows, strict=True):
            if is_copied:
                row[...] = envs.step(action)[0]
            else:
                envs.step_into(action, row)
        return len(rows) * count

    return work


def _beside_a_copy(obs_type: str) -> list[Case]:
    copied = f"{obs_type}, step and copy into a buffer, 256 envs"
    prepare = partial(_into_rollout, 256, obs_type=obs_type)
    return [
        Case(copied, partial(prepare, is_copied=True), ALE_VECTOR),
        Case(
            f"{obs_type}, step_into a buffer, 256 envs", partial(prepare, is_copied=False), copied
        ),
    ]


def _beside_fixed_rules(obs_type: str) -> list[Case]:
    """With one ship, so that a reset comes every hundred steps or so."""
    fixed = f"{obs_type}, one ship, 256 envs"
    prepare = partial(_vector, 256, obs_type=obs_type, rules={"ships": 1})
    return [
        Case(fixed, prepare, ALE_VECTOR),
        Case(f"{fixed}, drawn rules", partial(prepare, random_rules=DRAWS), fixed),
    ]


def _late_waves() -> Work:
    """The autopilot's own actions, from the 300th second of its games on."""
    envs = AsteroidsVectorEnv(256, num_threads=1, rules=Rules(ships=1000))
    autopilot = Agent("autopilot")

    def fly() -> NDArray[np.int64]:
        inputs = [autopilot.act(envs.game_of(slot)) for slot in range(256)]
        action = np.take(NEAREST_ALE_ACTIONS, inputs)
        envs.step(action)
        return action

    envs.reset(seed=0)
    for _ in range(4500):
        fly()
    start, actions = envs.clone_state(), [fly() for _ in range(600)]

    def work() -> int:
        envs.restore_state(start)
        for action in actions:
            envs.step(action)
        return 256 * len(actions)

    return work


def _played(**options: Any) -> AsteroidsEnv:
    env = AsteroidsEnv(**options)
    step_single(env, 300)()
    return env


def _clone() -> Work:
    env = _played()
    return repeat(lambda: env.restore_state(env.clone_state()), 1000)


def _pickle() -> Work:
    env = _played()
    return repeat(lambda: pickle.loads(pickle.dumps(env.clone_state())), 20)


def _rollouts() -> Work:
    env, actions = _played(), np.random.default_rng(0).integers(0, 14, (256, 30))
    return lambda: int(env.rollouts(actions).steps.sum())


def _sb3() -> Work:
    from ..sb3 import make_vec_env

    envs = make_vec_env(ID, 256, num_threads=1)
    envs.seed(0)
    envs.reset()
    return step_vector(envs, 64, WARM_STEPS)


def _long_replay() -> Replay:
    return Agent("autopilot").record(1)


def _verify() -> Work:
    replay = _long_replay()
    data = replay.to_bytes()
    return repeat(lambda: Replay.from_bytes(data).verify(), 1, replay.ticks)


class _Idle:
    """Plays random actions that were drawn beforehand, as the vector env's cases do."""

    def __init__(self) -> None:
        self.actions = itertools.cycle(np.random.default_rng(0).integers(0, 14, (4096, 256)))

    def act_batch(self, observations: NDArray[Any], first: NDArray[Any]) -> Any:
        return next(self.actions)


def _evaluate() -> Work:
    agent = _Idle()
    return lambda: sum(it.ticks for it in evaluate(agent, ID, 1000).replays) // 4


def _transitions(obs_type: str) -> Work:
    replay = _played().replay()
    return lambda: len(replay.transitions(obs_type=obs_type).actions)


def _export(path: Path) -> Work:
    return repeat(partial(_long_replay().export, path, to_tick=300), 1, 300)


def python_command(*arguments: str | Path, units: int = 1) -> Work:
    command = [sys.executable, *arguments]
    return repeat(partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL), 1, units)


def _on_files(command: str, folder: Path, count: int) -> Work:
    if not folder.exists():
        folder.mkdir()
        agent = Agent("random")
        for seed in range(count):
            (folder / f"{seed}.replay").write_bytes(agent.record(seed).to_bytes())
    return python_command("-c", SCRIPT, command, folder, units=count)


def our_cases(scratch: Path) -> list[Case]:
    def vector(name: str, count: int = 256, is_headline: bool = False, **options: Any) -> Case:
        prepare = partial(_vector, count, **options)
        return Case(
            f"{name}, {count:,} env{'s' * (count > 1)}",
            prepare,
            ALE_VECTOR,
            is_headline=is_headline,
        )

    def on_two_threads(name: str, count: int, **options: Any) -> Case:
        case = vector(f"{name}, 2 threads", count, threads=2, **options)
        return replace(case, yardstick=vector(name, count).name)

    def single(name: str, is_headline: bool = False, **options: Any) -> Case:
        def prepare() -> Work:
            return step_single(gym.make(ID, **options), 2000)

        return Case(f"{name}, gym.make", prepare, ALE_SINGLE, is_headline=is_headline)

    crowded = Rules(first_wave_rocks=64, large_rock_radius=16, medium_rock_radius=16)
    has_sb3 = importlib.util.find_spec("stable_baselines3") is not None
    return [
        vector("state", is_headline=True),
        vector("pixels", is_headline=True, obs_type="pixels"),
        single("state", is_headline=True),
        Case("clone and restore", _clone, ALE_CLONE, "pairs", is_headline=True),
        Case("verify, 30 minutes of play", cache(_verify), ALE_TICKS, "ticks", is_headline=True),
        *(vector("state", count) for count in (1, 16, 4096, 65536)),
        *(on_two_threads("state", count) for count in (256, 4096, 65536)),
        on_two_threads("pixels", 256, obs_type="pixels"),
        *(vector("pixels", count, obs_type="pixels") for count in (16, 4096)),
        vector("objects", obs_type="objects"),
        vector("full state", obs_type="full_state"),
        vector("rgb", 16, obs_type="rgb"),
        vector("rgb, 64 px", 64, obs_type="rgb", screen_size=64),
        single("pixels", obs_type="pixels"),
        Case("state, late waves, 256 envs", cache(_late_waves), ALE_VECTOR),
        vector("state, arcade", rules="arcade"),
        vector("state, 64 rocks", rules=crowded),
        vector("state, frameskip 1", frameskip=1),
        vector("state, sticky", repeat_action_probability=0.25),
        vector("state, continuous", action_set="continuous"),
        vector("state, limited sight", sight_radius=300, sight_angle=120),
        vector("state, full info", info="full"),
        vector("state, 200 levels", num_levels=200),
        vector("state, observed rules", random_rules=DRAWS, observe_rules=True),
        vector("state, near misses", cost={"near_misses": 1}),
        *(case for obs_type in ("state", "pixels") for case in _beside_fixed_rules(obs_type)),
        *(case for obs_type in ("state", "pixels") for case in _beside_a_copy(obs_type)),
        vector("state, same-step autoreset", autoreset_mode="SameStep"),
        vector("state, no autoreset", autoreset_mode="Disabled"),
        vector("state, recording", record_dir=scratch / "recorded"),
        *([Case("state, SB3 adapter, 256 envs", _sb3, ALE_VECTOR)] if has_sb3 else []),
        Case("rollouts, 256 of 30 steps", _rollouts),
        Case("Game.step", lambda: repeat(Game(0, Rules(ships=1000)).step, 5000), unit="ticks"),
        Case("reset, gym.make", lambda: repeat(_played().reset, 500), unit="resets"),
        Case("reset, 256 envs", lambda: repeat(gym.make_vec(ID, 256).reset, 5, 256), unit="resets"),
        Case("construction, gym.make", lambda: repeat(partial(gym.make, ID), 5), unit="envs"),
        Case(
            "construction, 4,096 envs",
            lambda: repeat(partial(gym.make_vec, ID, 4096), 1, 4096),
            unit="envs",
        ),
        Case("pickle and unpickle a state", _pickle, unit="pairs"),
        Case("evaluate, batched, 1,000 episodes", _evaluate, ALE_VECTOR),
        Case("transitions, state", partial(_transitions, "state")),
        Case("transitions, pixels", partial(_transitions, "pixels")),
        Case("export, GIF", cache(partial(_export, scratch / "film.gif")), unit="ticks"),
        Case("import gymnasium", partial(python_command, "-c", "import gymnasium"), unit="starts"),
        Case(
            "import asteroids_rl",
            partial(python_command, "-c", "import asteroids_rl"),
            "import gymnasium",
            "starts",
        ),
        Case(
            "asteroids --version",
            partial(python_command, "-c", SCRIPT, "--version"),
            unit="starts",
        ),
        Case(
            "asteroids verify, 1 file",
            partial(_on_files, "verify", scratch / "one", 1),
            unit="files",
        ),
        *(
            Case(
                f"asteroids {command}, 10,000 files",
                partial(_on_files, command, scratch / "many", 10_000),
                unit="files",
            )
            for command in ("verify", "stats")
        ),
    ]
