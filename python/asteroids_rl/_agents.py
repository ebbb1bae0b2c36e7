"""Brings every kind of agent to one form, for Rust to call."""

import hashlib
import importlib.util
import inspect
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from ._native import Agent, Policy

_SPEC = re.compile(r"(?P<source>.+\.py|[A-Za-z_][\w.]+):(?P<name>[A-Za-z_][\w.]*)", re.DOTALL)
"""``bot.py:name`` or ``package.module:name``. One letter before the colon is a Windows drive."""
_LIBRARIES = tuple(sysconfig.get_path(it) + os.sep for it in ("stdlib", "purelib", "platlib"))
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
        self._agent, self.is_fresh = self._make() if self._make else agent, True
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
        if first and self._make and not self.is_fresh:
            self._agent = self._make()
        self.is_fresh = False
        return self._agent(observation)


def resolve(agent: Any, code: bytes | None = None) -> Agent | PythonAgent:
    """``code`` stands in for the contents of the file that ``bot.py:name`` names."""
    if isinstance(agent, Agent | PythonAgent):
        return agent
    if isinstance(agent, Policy):
        return Agent(agent)
    if not isinstance(agent, str | os.PathLike):
        named = inspect.unwrap(agent.func if isinstance(agent, partial) else agent)
        named = named if hasattr(named, "__qualname__") else type(named)
        module = inspect.getmodule(named)
        # A library's file, such as that of torch.nn.Sequential, says nothing about this agent.
        is_own = not str(getattr(module, "__file__", "")).startswith(_LIBRARIES)
        name = f"{named.__module__}:{named.__qualname__}"
        return PythonAgent(agent, name, module if is_own else None)
    given = os.fsdecode(agent)
    spec = _SPEC.fullmatch(given)
    if spec is None and given.endswith(".py"):
        raise ValueError(f"name the agent in that file too, as in {given}:agent")
    if spec is None and ".py:" in given:
        raise ValueError(f"only a name can follow the colon, as in bot.py:agent, not {given!r}")
    if spec is None or Path(given).exists():
        return Agent(agent)
    module = _import(spec["source"], code)
    try:
        found = reduce(getattr, spec["name"].split("."), module)
    except AttributeError:
        raise ValueError(f"{spec['source']} has no {spec['name']!r}") from None
    if isinstance(found, Agent | Policy):
        return resolve(found)
    return PythonAgent(found, f"{_shown(spec['source'])}:{spec['name']}", module)


def _shown(source: str) -> str:
    """Tells ``a/bot.py`` from ``b/bot.py``, but puts no absolute path into a replay."""
    path = Path(source).expanduser()
    if not path.is_absolute():
        return path.as_posix()
    return path.relative_to(Path.cwd()).as_posix() if path.is_relative_to(Path.cwd()) else path.name


def explain(error: BaseException) -> str:
    """The traceback from the agent's own first frame on; one line if it has none."""
    frames = error.__traceback__
    while frames and (str(frames.tb_frame.f_globals.get("__name__")).split(".")[0] in _OUR_MODULES):
        frames = frames.tb_next
    if frames or isinstance(error, SyntaxError):
        return "".join(traceback.format_exception(type(error), error, frames))
    return f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else str(error)


def _import(source: str, code: bytes | None) -> ModuleType:
    """As ``python bot.py`` and ``python -m package.module`` would find it and its neighbours."""
    is_file = source.endswith(".py")
    path = Path(source).expanduser().resolve()
    folder = str(path.parent if is_file else Path.cwd())
    if folder not in sys.path:
        sys.path.insert(0, folder)
    if not is_file:
        return importlib.import_module(source)
    # The workers that it spawns import it by its own name. That may be taken: by another bot.py,
    # or because the file is random.py.
    name = path.stem
    is_free = name.isidentifier() and name not in sys.modules
    if not is_free or getattr(importlib.util.find_spec(name), "origin", None) != str(path):
        name = f"agent_{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    # Not through a loader, whose cached bytecode could be older than the file that is digested.
    exec(compile(path.read_bytes() if code is None else code, path, "exec"), vars(module))
    return module
