"""Brings every kind of agent to one form, for Rust to call."""

import hashlib
import importlib
import inspect
import os
import re
import sys
import traceback
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from ._native import Agent, Policy

_SPEC = re.compile(r"(?P<source>.+\.py|[A-Za-z_][\w.]+):(?P<name>[A-Za-z_][\w.]*)", re.DOTALL)
"""``bot.py:name`` or ``package.module:name``. One letter before the colon is a Windows drive."""
_OUR_MODULES = ("asteroids_rl", "importlib", "pathlib")


class PythonAgent:
    """A function, a class whose instances are functions, or an object with ``act_batch``."""

    def __init__(self, agent: Any, name: str, module: ModuleType | None) -> None:
        self.name, self.module = name, module
        file = Path(getattr(module, "__file__", None) or "")
        self.sha256 = hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else None
        self.is_batched = hasattr(agent, "act_batch")
        self._make: Callable[[], Any] | None = agent if isinstance(agent, type) else None
        # The first episode's instance is made now, since it may set its options as it starts.
        self._agent, self._is_fresh = self._make() if self._make else agent, True
        if not self.is_batched and not callable(self._agent):
            raise TypeError(
                f"{name} is no agent: that is a function, a class whose instances are functions, "
                "or an object with act_batch"
            )
        self.options = dict(getattr(self._agent, "options", None) or {})

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"module": None}

    def act(self, observation: Any, first: Any) -> Any:
        if self.is_batched:
            return self._agent.act_batch(observation, first)
        if first and self._make and not self._is_fresh:
            self._agent = self._make()
        self._is_fresh = False
        return self._agent(observation)


def resolve(agent: Any) -> Agent | PythonAgent:
    if isinstance(agent, Agent | PythonAgent):
        return agent
    if isinstance(agent, Policy):
        return Agent(agent)
    if not isinstance(agent, str | os.PathLike):
        named = agent if hasattr(agent, "__qualname__") else type(agent)
        module = inspect.getmodule(named)
        return PythonAgent(agent, f"{named.__module__}:{named.__qualname__}", module)
    given = os.fsdecode(agent)
    spec = _SPEC.fullmatch(given)
    if spec is None and given.endswith(".py"):
        raise ValueError(f"name the agent in that file too, as in {given}:agent")
    if spec is None or Path(given).exists():
        return Agent(agent)
    module = _import(spec["source"])
    try:
        found = reduce(getattr, spec["name"].split("."), module)
    except AttributeError:
        raise ValueError(f"{spec['source']} has no {spec['name']!r}") from None
    if isinstance(found, Agent | Policy):
        return resolve(found)
    return PythonAgent(found, f"{Path(spec['source']).name}:{spec['name']}", module)


def explain(error: BaseException) -> str:
    """The traceback from the agent's own first frame on; one line if it has none."""
    frames = error.__traceback__
    while frames and (str(frames.tb_frame.f_globals.get("__name__")).split(".")[0] in _OUR_MODULES):
        frames = frames.tb_next
    if frames or isinstance(error, SyntaxError):
        return "".join(traceback.format_exception(type(error), error, frames))
    return f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else str(error)


def _import(source: str) -> ModuleType:
    """As ``python bot.py`` and ``python -m package.module`` would find it and its neighbours."""
    is_file = source.endswith(".py")
    path = Path(source).expanduser().resolve()
    folder = str(path.parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.insert(0, folder)
    if not is_file:
        return importlib.import_module(source)
    # Two files may both be bot.py, and one may be random.py.
    name = f"agent_{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    # Not through a loader, whose cached bytecode could be older than the file that is digested.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module
