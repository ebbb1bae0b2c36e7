"""Keeps glibc from giving XLA's buffers back to the system after each call."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """For the rest of the process. Faulting the pages in again costs a fifth of the time."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 1 << 30)
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 32 << 20)
