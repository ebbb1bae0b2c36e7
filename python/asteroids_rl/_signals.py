"""Python's handling of Ctrl-C, SIGTERM and SIGHUP."""

import contextlib
import os
import signal
import threading
from collections.abc import Collection, Iterator
from dataclasses import dataclass

STOP_SIGNALS = [it for it in signal.Signals if it.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@dataclass
class Stop:
    """A signal handler that notes the request to stop."""

    interrupting: Collection[int] = ()
    """The signals that also raise KeyboardInterrupt, which libraries expect wherever they wait."""
    received: int | None = None
    """The first signal to arrive."""

    def __call__(self, number: int, _frame: object) -> None:
        # A closing terminal sends SIGHUP twice, and the second must not cut the clean-up short.
        is_repeat = self.received is not None and number != signal.SIGINT
        self.received = self.received or number
        if number in self.interrupting and not is_repeat:
            raise KeyboardInterrupt


@contextlib.contextmanager
def handled(stop: Stop | None = None, numbers: Collection[int] = STOP_SIGNALS) -> Iterator[None]:
    """Gives these signals to ``stop`` in the block, and then puts their handlers back."""
    with contextlib.ExitStack() as restore:
        for number in numbers if threading.current_thread() is threading.main_thread() else ():
            # None is a handler that Python could not put back. nohup ignores SIGHUP.
            if (earlier := signal.getsignal(number)) is not None:
                restore.callback(signal.signal, number, earlier)
                if stop and earlier is not signal.SIG_IGN:
                    signal.signal(number, stop)
        yield


@contextlib.contextmanager
def unwinding(numbers: Collection[int] = STOP_SIGNALS) -> Iterator[None]:
    """A signal unwinds the block, which then exits with 128 + its number."""
    stop = Stop(interrupting=numbers)
    with handled(stop, numbers):
        try:
            yield
        finally:
            # Whatever else went wrong, such as workers dying, came of the signal.
            if stop.received:
                raise SystemExit(128 + stop.received)


@contextlib.contextmanager
def deferred() -> Iterator[Stop]:
    """A signal is only noted in the block, and goes to its own handler at the end."""
    stop = Stop()
    with handled(stop):
        yield stop
    if stop.received:
        is_fatal = signal.getsignal(stop.received) == signal.SIG_DFL
        signal.raise_signal(stop.received)
        if is_fatal:
            # A container's first process outlives such a signal, and must not report success.
            os._exit(128 + stop.received)
