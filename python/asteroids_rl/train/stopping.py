"""Holds back Ctrl-C, SIGTERM and SIGHUP until a run's work is saved."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator
from dataclasses import dataclass

from .._commands import STOP_SIGNALS


@dataclass
class Stop:
    received: int | None = None
    """The first signal to arrive."""
    is_saved: bool = False
    """Once it is, Ctrl-C need not wait for the report."""

    def handle(self, number: int, _frame: object) -> None:
        if number == signal.SIGINT and self.is_saved:
            raise KeyboardInterrupt
        self.received = self.received or number


@contextlib.contextmanager
def deferred_signals() -> Iterator[Stop]:
    """Notes a signal in place of acting on it, and gives it to its own handler at the end."""
    stop = Stop()
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in STOP_SIGNALS:
                # nohup ignores SIGHUP. None is a handler that Python could not put back.
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    stack.callback(signal.signal, number, signal.signal(number, stop.handle))
        yield stop
    if stop.received:
        is_fatal = signal.getsignal(stop.received) == signal.SIG_DFL
        signal.raise_signal(stop.received)
        if is_fatal:
            # A container's first process outlives such a signal, and must not report success.
            os._exit(128 + stop.received)
