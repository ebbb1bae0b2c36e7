"""An agent's SHA-256. It is that of its file, unless it has helpers or weights too."""

import hashlib
import inspect
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

_PACKAGES = [it for it in sys.path if it.endswith(("site-packages", "dist-packages"))]
LIBRARIES = tuple(it + os.sep for it in (*_PACKAGES, sysconfig.get_path("stdlib")))
_NOT_ITS_OWN = (*LIBRARIES, "/dev/", "/etc/", "/proc/", "/sys/", "/usr/lib/", "/usr/share/")
_WEIGHTS = "bin ckpt h5 joblib keras msgpack npy npz onnx pkl pt pth safetensors zip"
_MOST_OBJECTS = 100_000
"""An agent may refer to a whole program."""


def _combined(own: bytes | None, others: Iterable[bytes]) -> str | None:
    more = sorted(hashlib.sha256(it).digest() for it in others)
    return hashlib.sha256(b"".join([own or b"", *more])).hexdigest() if more or own else None


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


@contextmanager
def files_read() -> Iterator[set[Path]]:
    """Collects the files that the block reads, and the modules that it imports."""
    found, is_on, imported = set[Path](), True, set(sys.modules)

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if is_on and event == "open" and not isinstance(arguments[0], int):
            path, _, flags = arguments
            if not flags & (os.O_WRONLY | os.O_RDWR):
                found.add(Path(os.fsdecode(path)).absolute())

    sys.addaudithook(hear)
    try:
        yield found
    finally:
        is_on = False
    modules = (sys.modules[name] for name in set(sys.modules) - imported)
    found.update(
        Path(file) for it in modules if (file := getattr(it, "__dict__", {}).get("__file__"))
    )


def of_file(path: Path, source: bytes, read: set[Path]) -> str | None:
    """With the files that it ``read`` as it was loaded, and any files of weights that it names."""
    with suppress(SyntaxError, ValueError):
        constants = (it for code in codes_in(compile(source, "", "exec")) for it in code.co_consts)
        names = [
            it
            for it in constants
            if isinstance(it, str) and it.rpartition(".")[2] in _WEIGHTS.split()
        ]
        read = read | {folder / name for name in names for folder in (Path.cwd(), path.parent)}

    def is_its_own(file: Path) -> bool:
        is_ours = any(it.endswith("asteroids_rl") for it in file.parts[-3:-1])
        is_hidden = not file.is_relative_to(path.parent) and any(it[0] == "." for it in file.parts)
        is_cache = file.suffix == ".pyc" or is_hidden
        return not (is_ours or is_cache or str(file).startswith(_NOT_ITS_OWN)) and file.is_file()

    files = {it.resolve() for it in read if is_its_own(it)} - {path.resolve()}
    return _combined(source, (file.read_bytes() for file in files))


def of_object(roots: list[Any], module: ModuleType | None) -> str | None:
    """Of the file that defines an agent, and of the arrays and policies that it refers to."""
    file = Path(getattr(module, "__file__", None) or "")
    # A library's file, such as that of torch.nn.Sequential, says nothing about this agent.
    is_own = file.is_file() and not str(file).startswith(LIBRARIES)
    return _combined(file.read_bytes() if is_own else None, _weights_in(roots))


def _weights_in(waiting: list[Any]) -> Iterator[bytes]:
    seen: dict[int, Any] = {}
    while waiting and len(seen) < _MOST_OBJECTS:
        item = waiting.pop()
        if id(item) in seen or isinstance(item, ModuleType):
            continue
        seen[id(item)] = item
        # Whatever the user's objects do when they are looked at must not stop an evaluation.
        with suppress(Exception):
            if type(item).__name__ == "Policy" and type(item).__module__ == "asteroids_rl":
                yield item.__reduce__()[1][0]
            elif hasattr(type(item), "__array__"):
                array = np.asarray(
                    item.detach().cpu().double() if hasattr(item, "detach") else item
                )
                if not array.dtype.hasobject:
                    yield array.tobytes()
            else:
                waiting.extend(_parts_of(item))


def _parts_of(item: Any) -> Iterable[Any]:
    if isinstance(item, dict | list | tuple):
        return item.values() if isinstance(item, dict) else item
    if isinstance(item, partial):
        return [item.func, item.args, item.keywords]
    if inspect.ismethod(item):
        return [item.__self__, item.__func__]
    if inspect.isfunction(item):
        closed = [*(cell.cell_contents for cell in item.__closure__ or ()), item.__defaults__]
        if item.__code__.co_filename.startswith(LIBRARIES):
            return closed
        names = (name for code in codes_in(item.__code__) for name in code.co_names)
        return [*closed, *map(item.__globals__.get, names)]
    if isinstance(item, type) and inspect.getfile(item).startswith(LIBRARIES):
        return []
    return [*getattr(item, "__dict__", {}).values(), type(item)]
