"""The suite, tournaments and pages, through the calls that a user makes."""

import itertools
from functools import cache, partial
from pathlib import Path
from typing import Any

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
BOTS = """
from asteroids_rl import Input, bot

@bot
def idle(view):
    return Input.FIRE

@bot
def with_memory(view, seen=[]):
    return Input.FIRE
"""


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


def _bot(name: str, path: Path | None = None) -> Work:
    """On the task with the most objects, so that the view is at its largest."""
    exec(BOTS, bots := dict[str, Any]())
    if path:
        path.write_text(BOTS)
    agent = Agent(f"{path}:{name}" if path else bots[name])
    return lambda: sum(it.ticks for it in evaluate(agent, "Swarm-v0", 64).replays) // 4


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
    bots = {
        "@bot, Swarm-v0": partial(_bot, "idle"),
        "@bot in its own process": partial(_bot, "idle", scratch / "bots.py"),
        "@bot in its own process, with memory": partial(_bot, "with_memory", scratch / "bots.py"),
    }
    return [
        *(Case(name, cache(prepare)) for name, prepare in bots.items()),
        *(Case(f"{it}, 256 envs", partial(_suite_task, it), ALE_VECTOR) for it in suite.TASKS),
        *(
            Case(name, cache(partial(work, scratch / path)), unit=unit)
            for name, work, path, unit in others
        ),
    ]
