"""The suite, tournaments and pages, through the calls that a user makes."""

import itertools
from functools import cache, partial
from pathlib import Path

import gymnasium as gym

from .. import Agent, evaluate, suite
from .cases import (
    ALE_VECTOR,
    ID,
    SCRIPT,
    WARM_STEPS,
    Case,
    Work,
    python_command,
    repeat,
    step_vector,
)

SUITE_EPISODES, GAMES = 50, 1000


def _asteroids(*arguments: object) -> None:
    python_command("-c", SCRIPT, *map(str, arguments))()


def _suite_task(name: str) -> Work:
    envs = gym.make_vec(f"AsteroidsRL/{name}", 256, num_threads=1)
    envs.reset(seed=0)
    return step_vector(envs, 64, WARM_STEPS)


def _suite_score(folder: Path) -> Work:
    _asteroids("suite", "eval", "--agent", "autopilot", "--episodes", SUITE_EPISODES, "-o", folder)
    return repeat(partial(suite.score, folder), 1, SUITE_EPISODES * len(suite.TASKS))


def _tournament(folder: Path) -> Work:
    folders = (folder / str(number) for number in itertools.count())
    words = ["tournament", "autopilot", "duellist", "--games", 100, "-o"]
    return repeat(lambda: _asteroids(*words, next(folders)), 1, 100)


def _page(path: Path) -> Work:
    return repeat(partial(Agent("autopilot").record(1).export, path), 1)


def _report(path: Path) -> Work:
    return repeat(partial(evaluate("random", ID, GAMES).export, path), 1, GAMES)


def result_cases(scratch: Path) -> list[Case]:
    others = [
        ("suite score, the autopilot's games", _suite_score, "suite", "games"),
        ("asteroids tournament, 100 duels", _tournament, "tournaments", "games"),
        ("export, page of 30 minutes", _page, "game.html", "pages"),
        (f"export, report on {GAMES:,} games", _report, "report.html", "games"),
    ]
    return [
        *(Case(f"{it}, 256 envs", partial(_suite_task, it), ALE_VECTOR) for it in suite.TASKS),
        *(
            Case(name, cache(partial(work, scratch / path)), unit=unit)
            for name, work, path, unit in others
        ),
    ]
