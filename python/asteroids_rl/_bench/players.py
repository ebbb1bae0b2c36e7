"""The cases with several players. Actions are random unless a name says otherwise."""

import importlib.util
import itertools
from functools import partial
from typing import Any

import numpy as np

from .. import AsteroidsVectorEnv, make_multi_vec
from .cases import ALE_VECTOR, WARM_STEPS, Case, Work, step_vector

MPE = "mpe2 simple_tag"


def step_parallel(env: Any, steps: int) -> Work:
    """For any PettingZoo env with discrete actions. A step moves every agent."""
    env.reset(seed=0)
    rng, agents = np.random.default_rng(0), env.possible_agents
    rows = rng.integers(0, env.action_space(agents[0]).n, (4096, len(agents))).tolist()
    actions = itertools.cycle([dict(zip(agents, row, strict=True)) for row in rows])

    def work() -> int:
        for action in itertools.islice(actions, steps):
            env.step(action)
            if not env.agents:
                env.reset()
        return steps

    return work


def _every_seat(task: str, count: int = 256, **options: Any) -> Work:
    envs = make_multi_vec(task, count, num_threads=1, **options)
    envs.reset(seed=0)
    return step_vector(envs, max(1, min(200, 16384 // count)), WARM_STEPS, envs.players)


def _one_seat(opponents: str) -> Work:
    envs = AsteroidsVectorEnv(256, task="Duel-v0", num_threads=1, opponents=opponents)
    envs.reset(seed=0)
    return step_vector(envs, 16, WARM_STEPS // 5)


def _pettingzoo() -> Work:
    from ..pettingzoo import parallel_env

    return step_parallel(parallel_env("Duel-v0"), 2000)


def player_cases() -> list[Case]:
    def every_seat(name: str, *arguments: Any, is_headline: bool = False, **options: Any) -> Case:
        prepare = partial(_every_seat, *arguments, **options)
        return Case(name, prepare, ALE_VECTOR, "agent steps", is_headline)

    has_pettingzoo = importlib.util.find_spec("pettingzoo") is not None
    return [
        every_seat("Duel-v0, 256 envs", "Duel-v0", is_headline=True),
        every_seat("Duel-v0, 16 envs", "Duel-v0", 16),
        every_seat("Duel-v0, 4096 envs", "Duel-v0", 4096),
        every_seat("Duel-v0, pixels, 64 envs", "Duel-v0", 64, obs_type="pixels"),
        every_seat("Coop-v0, 256 envs", "Coop-v0"),
        every_seat("Teams-v0, 256 envs", "Teams-v0"),
        every_seat("eight players, 256 envs", "Classic-v0", rules={"players": 8}),
        *(
            Case(f"Duel-v0 against {name}, 256 envs", partial(_one_seat, name), ALE_VECTOR)
            for name in ("autopilot", "duellist")
        ),
        *[Case("Duel-v0 through PettingZoo", _pettingzoo, MPE)] * has_pettingzoo,
    ]
