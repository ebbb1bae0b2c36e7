"""Brings every kind of Python agent to one form, for Rust to call."""

import copy
import inspect
import sys
import weakref
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from . import digests

_USERS: "weakref.WeakValueDictionary[int, Rows]" = weakref.WeakValueDictionary()
"""By the id of an object with memory, the rows among which it is playing itself."""


class PythonAgent:
    """A function, a class whose instances are functions, or an object with ``act_batch``."""

    def __init__(self, agent: Any, name: str) -> None:
        self.given, self.name = agent, name
        self.sha256: str | None = None
        self.is_batched = self.has_act_batch = hasattr(agent, "act_batch")
        self.seed: Callable[[int], None] = lambda _: None
        """Called before each episode."""
        # The first episode's instance is made now, since it may set its options as it starts.
        first = agent() if isinstance(agent, type) else agent
        self.unused = [first] if isinstance(agent, type) else []
        if not self.has_act_batch and not callable(first):
            raise TypeError(
                f"{name} is no agent: that is a function, a class whose instances are functions, "
                "or an object with act_batch"
            )
        self.options = dict(getattr(first, "options", None) or {})
        marked = (first, getattr(first, "func", None), type(first).__call__)
        self.takes_view = any(getattr(it, "takes_view", None) is True for it in marked)
        if self.takes_view:
            obs_type = self.options.setdefault("obs_type", "full_state")
            if self.has_act_batch or obs_type not in ("state", "full_state"):
                raise TypeError(f"{name} is a @bot, so it takes no act_batch and no other obs_type")

    def connect(self) -> "Rows":
        return Rows(self)


class Rows:
    """An agent in one seat of several games, with a separate memory for each."""

    def __init__(self, agent: PythonAgent) -> None:
        self._agent = agent
        self._instances: dict[int, Any] = {}
        self._functions: list[Any] = []

    def start(self, seeds: list[int | None], is_lockstep: bool) -> Any:
        """Begins an episode in each row that has a seed.

        Gives an ``act_batch`` for all the rows, or else a list with a function for each.
        """
        agent, begun = self._agent, {row: it for row, it in enumerate(seeds) if it is not None}
        if agent.has_act_batch and (is_lockstep or len(seeds) == 1):
            agent.seed(min(begun.values()))
            # It clears a row's memory by `first`. A reset would clear the other rows' too.
            if not self._instances or len(begun) == len(seeds):
                self._renew(0)
            return self._instances[0].act_batch
        self._functions = self._functions or [None] * len(seeds)
        for row, seed in begun.items():
            agent.seed(seed)
            instance = self._renew(row)
            self._functions[row] = _one_row(instance) if agent.has_act_batch else instance
        return self._functions

    def _renew(self, row: int) -> Any:
        """The object that plays a row's next episode."""
        agent, given = self._agent, self._agent.given
        is_kept = row in self._instances
        if isinstance(given, type):
            if not (is_kept and agent.has_act_batch):
                self._instances[row] = agent.unused.pop() if agent.unused else given()
        elif not is_kept:
            # An object with memory can play only one game at a time, and copies play the others.
            has_memory = agent.has_act_batch or hasattr(given, "reset")
            is_busy = has_memory and (self._instances or _USERS.setdefault(id(given), self) != self)
            self._instances[row] = copy.deepcopy(given) if is_busy else given
        if callable(reset := getattr(self._instances[row], "reset", None)):
            reset()
        return self._instances[row]


def _one_row(batched: Any) -> Callable[[Any], Any]:
    """A function that plays one episode."""
    flags = iter([True])
    return lambda seen: batched.act_batch(seen[None], np.array([next(flags, False)]))[0]


def in_process(agent: Any) -> PythonAgent:
    """``agent`` is the object itself, or ``__main__:name``."""
    if isinstance(agent, str):
        agent = find(sys.modules["__main__"], *agent.split(":", 1))
    named = inspect.unwrap(agent.func if isinstance(agent, partial) else agent)
    named = named if hasattr(named, "__qualname__") else type(named)
    loaded = PythonAgent(agent, f"{named.__module__}:{named.__qualname__}")
    loaded.sha256 = digests.of_object([agent, *loaded.unused], inspect.getmodule(named))
    return loaded


def find(module: Any, source: str, name: str) -> Any:
    """What ``name`` stands for in a module. It may have dots, and ``Ice-v0`` finds ``Ice_v0``."""

    def step(holder: Any, key: str) -> Any:
        if isinstance(holder, dict) and key in holder:
            return holder[key]
        return getattr(holder, key if hasattr(holder, key) else key.replace("-", "_"))

    try:
        return reduce(step, name.split("."), module)
    except AttributeError:
        raise ValueError(f"{source} has no {name.replace('-', '_')!r}") from None
