"""The yardsticks. ALE emulates a console and plays another Asteroids: they are for speed alone."""

import importlib.util
from typing import Any

import gymnasium as gym

from .cases import (
    ALE_CLONE,
    ALE_SINGLE,
    ALE_TICKS,
    ALE_VECTOR,
    Case,
    Work,
    repeat,
    step_single,
    step_vector,
)
from .players import MPE, step_parallel

ALE_FRAMESKIP = 4


def _ale_vector() -> Work:
    from ale_py.vector_env import AtariVectorEnv

    envs = AtariVectorEnv("asteroids", 16, num_threads=1)
    envs.reset(seed=0)
    return step_vector(envs, 4)


def _ale() -> Any:
    return gym.make("ALE/Asteroids-v5", obs_type="ram")


def _ale_ticks() -> Work:
    work = step_single(_ale(), 50)
    return lambda: ALE_FRAMESKIP * work()


def _ale_clone() -> Work:
    env = _ale().unwrapped
    step_single(env, 50)()
    return repeat(lambda: env.restore_state(env.clone_state(include_rng=True)), 50)


def _envpool() -> Work:
    import envpool

    envs = envpool.make_gymnasium("Asteroids-v5", num_envs=16, num_threads=1)
    envs.reset()
    return step_vector(envs, 4)


def _simple_tag() -> Work:
    from mpe2.simple_tag import simple_tag

    return step_parallel(simple_tag.parallel_env(), 25)


def installed_peers() -> list[Case]:
    return _ale_peers() + [Case(MPE, _simple_tag)] * bool(importlib.util.find_spec("mpe2"))


def _ale_peers() -> list[Case]:
    if importlib.util.find_spec("ale_py") is None:
        return []
    import ale_py

    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    return [
        Case(ALE_VECTOR, _ale_vector),
        Case(ALE_SINGLE, lambda: step_single(_ale(), 50)),
        Case(ALE_TICKS, _ale_ticks, unit="ticks"),
        Case(ALE_CLONE, _ale_clone, unit="pairs"),
        *([Case("envpool", _envpool, ALE_VECTOR)] if importlib.util.find_spec("envpool") else []),
    ]
