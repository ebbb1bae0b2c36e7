"""The ``asteroids`` command."""

import signal
import sys

from ._native import run_command


def main() -> None:
    # Python's handler only sets a flag, which Rust would never see.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(run_command(sys.argv))


if __name__ == "__main__":
    main()
