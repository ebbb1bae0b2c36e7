"""The process in which a tournament runs one Python agent. Rust talks to the tournament."""

import os
import random
import sys
from contextlib import suppress

import numpy as np

from ._agents import PythonAgent, resolve
from ._native import Agent

# Under -c, a bot called random.py in the working folder would otherwise hide Python's own.
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; "
    "from asteroids_rl._native import host_bot; host_bot()"
)


def command() -> list[str]:
    """Starts such a process. It is unbuffered, since it ends by being killed."""
    return [sys.executable, "-u", "-c", _PROGRAM, *map(str, sys.path)]


def hide_pipes() -> None:
    """What the agent reads or prints, even from C, must not be the tournament's messages."""
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)


def load(spec: bytes, folder: bytes, code: bytes | None) -> Agent | PythonAgent:
    # Another node of a cluster may lack the folder.
    with suppress(OSError):
        os.chdir(folder)
    seed(0)
    agent = resolve(os.fsdecode(spec), code)
    if isinstance(agent, PythonAgent):
        # A process's first game must be like its others, whose instances are made after seeding.
        agent.is_fresh = False
    return agent


def seed(value: int) -> None:
    """Makes an agent that draws from the global generators play alike in any process."""
    random.seed(value)
    np.random.seed(value)  # noqa: NPY002
