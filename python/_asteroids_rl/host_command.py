"""How a bot's process is started. Every command imports this, so it imports next to nothing."""

import sys

# Under -c, a bot called random.py in the working folder would otherwise hide Python's own.
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[1:] or filter(None, sys.path); del sys.argv[1:]; "
    "from _asteroids_rl import keeper; keeper.fork(); "
    "from _asteroids_rl import host; host.serve()"
)


def words() -> tuple[str, list[str], list[str]]:
    """This Python, the arguments for any Python, and the further ones for this.

    It is unbuffered, since it may end by being killed.
    """
    return sys.executable, ["-u", "-c", _PROGRAM], list(map(str, sys.path))
