"""A process that outlives a bot's, to kill all that the bot has started."""

import ctypes
import os
import signal
import sys
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36
_LOOK_SECONDS = 0.1


def fork() -> None:
    """Returns in a child process. This one stays behind, and ends as the child does.

    It kills the child on SIGTERM, or when its own parent has died. It runs none of the bot's code,
    so nothing can keep it from that.
    """
    if sys.platform == "win32":
        return
    awaited, parent = {signal.SIGTERM, signal.SIGCHLD, signal.SIGALRM}, os.getppid()
    for number in awaited:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    if sys.platform == "linux":
        # Orphans, such as those that have left the process group, become children of this one.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    child = os.fork()
    if not child:
        os.setpgid(0, 0)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, awaited)
        return

    signal.setitimer(signal.ITIMER_REAL, _LOOK_SECONDS, _LOOK_SECONDS)
    ended = status = 0
    while ended != child and signal.sigwait(awaited) != signal.SIGTERM and os.getppid() == parent:
        ended, status = os.waitpid(-1, os.WNOHANG)
    with suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    _kill_children(None if ended == child else child)
    if os.WIFSIGNALED(status):
        os.kill(os.getpid(), os.WTERMSIG(status))
    os._exit(os.waitstatus_to_exitcode(status) % 256)


def _kill_children(known: int | None) -> None:
    """Each one's own children then become this process's, until there are none."""
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)
            for child in _children() or filter(None, [known]):
                with suppress(OSError):
                    os.kill(child, signal.SIGKILL)
            os.wait()


def _children() -> list[int]:
    found = []
    for name in filter(str.isdecimal, os.listdir("/proc") if sys.platform == "linux" else ()):  # noqa: PTH208
        with suppress(OSError), open(f"/proc/{name}/stat", "rb") as stat:  # noqa: PTH123
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found
