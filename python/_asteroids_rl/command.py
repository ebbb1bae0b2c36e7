"""The ``asteroids`` command."""

import signal
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType

_NATIVE = "asteroids_rl._native"


def native() -> ModuleType:
    """Imports the extension, but not the package around it."""
    if _NATIVE not in sys.modules:
        package = find_spec("asteroids_rl")
        spec = package and PathFinder.find_spec(_NATIVE, package.submodule_search_locations)
        if not spec or not spec.loader:
            raise ModuleNotFoundError(f"No module named {_NATIVE!r}", name=_NATIVE)
        sys.modules[_NATIVE] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[_NATIVE])
    return sys.modules[_NATIVE]


def main() -> None:
    # Python's handler only sets a flag, which Rust would never see. An ignored SIGINT has none.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(native().run_command(sys.argv))
