"""Tells whether a bot's episodes share nothing, so that it may play many in turns.

A message to a bot's process takes longer than a simple bot's move. With many episodes to a message
that cost is shared, but a bot with one memory for them all would then play other games.
"""

import builtins
import dis
import enum
from types import FunctionType, ModuleType
from typing import Any

from .digests import codes_in

_CONSTANTS = (int, float, str, bytes, slice, range, type(None), enum.EnumMeta)
_MODULES = {"math", "numpy", "asteroids_rl.layout"}
_BUILT_INS = {abs, all, any, bool, divmod, enumerate, float, int, len, list, max, min, pow, range}
_BUILT_INS |= {reversed, round, sorted, sum, tuple, zip}
_WAYS_OUT = {"random", "options", "load", "loadtxt", "fromfile", "memmap"}
_WRITES = {"STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR", "IMPORT_NAME"}
_OF_EVERY_CLASS = {"__dict__", "__weakref__", "__annotations__", "options"}


def shares_nothing(agent: Any) -> bool:
    """True of a pure function, and of a class whose instances change only themselves."""
    if type(agent) is not type:
        return is_pure(agent)
    own = (vars(kind).items() for kind in agent.__mro__[:-1])
    members = (it for items in own for name, it in items if name not in _OF_EVERY_CLASS)
    return all(is_pure(it, refused=_WRITES - {"STORE_ATTR"}) for it in members)


def is_pure(value: Any, callers: tuple[Any, ...] = (), refused: set[str] = _WRITES) -> bool:
    """Whether nothing that can change is reachable from ``value``. In any doubt, it says no."""
    if isinstance(value, ModuleType):
        return value.__name__ in _MODULES
    if isinstance(value, tuple | frozenset):
        return all(is_pure(item, callers) for item in value)
    if not isinstance(value, FunctionType):
        return isinstance(value, _CONSTANTS)
    if value in callers:
        return True
    if value.__closure__ or value.__kwdefaults__ or set(vars(value)) - {"options", "takes_view"}:
        return False
    reached = [value.__defaults__]
    for code in codes_in(value.__code__):
        if any(name in _WAYS_OUT or name.startswith("__") for name in code.co_names):
            return False
        for step in dis.get_instructions(code):
            if step.opname in refused:
                return False
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                unknown = None if getattr(builtins, step.argval, None) in _BUILT_INS else object()
                reached.append(value.__globals__.get(step.argval, unknown))
    return is_pure(tuple(reached), (*callers, value))
