"""The process in which one bot runs. Rust talks to the command that started it."""

import hashlib
import importlib.util
import os
import random
import re
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from . import digests
from .agents import PythonAgent, find
from .command import native
from .purity import shares_nothing

_SPEC = re.compile(r"(?P<source>.+\.py|[A-Za-z_][\w.]+):(?P<name>[A-Za-z_][\w.-]*)", re.DOTALL)
"""``bot.py:name`` or ``package.module:name``. One letter before the colon is a Windows drive."""


def serve() -> None:
    native().host_bot(sys.modules[__name__])


def hide_pipes() -> None:
    """What the agent reads or prints, even from C, must not be the messages."""
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)


def load(name: str, given: str, folder: str, code: bytes | None) -> Any:
    """``code`` stands in for the contents of the file that ``bot.py:name`` names."""
    # Another node of a cluster may lack the folder.
    with suppress(OSError):
        os.chdir(folder)
    spec = _SPEC.fullmatch(given)
    if spec is None and given.endswith(".py"):
        raise ValueError(f"name the agent in that file too, as in {given}:agent")
    if spec is None:
        raise ValueError(f"only a name can follow the colon, as in bot.py:agent, not {given!r}")
    _seed([], 0)
    with digests.files_read() as read:
        module, path, source = _import(spec["source"], code)
        found = find(module, spec["source"], spec["name"])
        if isinstance(found, native().Agent | native().Policy) and not getattr(
            found, "is_python", 0
        ):
            return found
        agent = PythonAgent(found, name)
    agent.sha256 = digests.of_file(path, source, read)
    # A process's first game must be like its others, whose instances are made after seeding.
    agent.unused.clear()
    if shares_nothing(found):
        agent.is_batched = True
    else:
        agent.seed = partial(_seed, _generators_in(module, found))
    return agent


def _generators_in(*holders: Any) -> list[tuple[Any, int]]:
    """The random generators that these hold, each with a number that depends on its own seed."""
    values = (it for holder in holders for it in getattr(holder, "__dict__", {}).values())
    kinds = (random.Random, np.random.RandomState, np.random.Generator)
    generators = {id(it): it for it in values if isinstance(it, kinds)}
    return [(it, int(it.random() * 2**32)) for it in generators.values()]


def _seed(generators: list[tuple[Any, int]], value: int) -> None:
    """Makes a bot that draws random numbers play alike in any process."""
    random.seed(value)
    np.random.seed(value)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(value)
    for generator, own in generators:
        if isinstance(generator, np.random.Generator):
            generator.bit_generator.state = type(generator.bit_generator)([own, value]).state
        else:
            generator.seed((own + value) % 2**32)


def _import(source: str, code: bytes | None) -> tuple[ModuleType, Path, bytes]:
    """As ``python bot.py`` and ``python -m package.module`` would find it and its neighbours."""
    is_file = source.endswith(".py")
    path = Path(source).expanduser().resolve()
    sys.path.insert(0, str(path.parent if is_file else Path.cwd()))
    if not is_file:
        module = importlib.import_module(source)
        path = Path(module.__file__ or "")
        return module, path, path.read_bytes() if path.is_file() else b""
    try:
        code = path.read_bytes() if code is None else code
    except OSError as error:
        raise ValueError(f"{source}: {error.strerror}") from None
    # The workers that it spawns import it by its own name, which is taken if the file is random.py.
    name = path.stem
    is_free = name.isidentifier() and name not in sys.modules
    if not is_free or getattr(importlib.util.find_spec(name), "origin", None) != str(path):
        name = f"agent_{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    # Not through a loader, whose cached bytecode could be older than the file that is digested.
    exec(compile(code, path, "exec"), vars(module))
    return module, path, code
