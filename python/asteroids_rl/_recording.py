"""Sees to it that a recording env's episodes are written, however its process ends."""

import multiprocessing.util
import os
import secrets
import weakref

from . import _native
from ._native import Batch

_RECORDERS: "weakref.WeakValueDictionary[str, Recorder]" = weakref.WeakValueDictionary()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_native.after_fork)


class Recorder:
    """Lives as long as its env. Rust looks after SIGTERM and SIGHUP."""

    def __init__(self, batch: Batch, folder: str | os.PathLike[str], every: int) -> None:
        batch.record_into(folder, every)
        self._batch, self.token = batch, f"{os.getpid()}-{secrets.token_hex(8)}"
        _RECORDERS[self.token] = self
        # Python does not promise to free objects at exit, but does run finalizers.
        weakref.finalize(self, _close, batch, os.getpid())
        # A worker of multiprocessing runs only that module's own.
        multiprocessing.util.register_after_fork(self, Recorder._close_when_worker_exits)
        if multiprocessing.parent_process() is not None:
            self._close_when_worker_exits(owner=os.getpid())

    def _close_when_worker_exits(self, owner: int | None = None) -> None:
        multiprocessing.util.Finalize(self, _close, (self._batch, owner), exitpriority=0)

    def retire(self) -> None:
        """From now on, a copy of the env takes its place."""
        _RECORDERS.pop(self.token, None)
        self.token = ""


def is_beside(token: str | None) -> bool:
    """Whether the env that had this token is open in this process, or was sent to this worker."""
    parent = multiprocessing.parent_process()
    return token in _RECORDERS or bool(parent and token and token.startswith(f"{parent.pid}-"))


def _close(batch: Batch, owner: int | None) -> None:
    try:
        batch.finish_recording()
    except RuntimeError:
        # Forked during another thread's call, the copy was never usable and has nothing to write.
        if owner == os.getpid():
            raise
