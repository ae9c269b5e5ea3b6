"""Giving freed memory back to the system. glibc would keep what one visit needed for the months that follow."""

import ctypes
import gc
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Or each thread hoards its own. Call it before any starts."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def give_back() -> None:
    gc.collect()  # A finished connection or clip holds its decoder in a cycle, and an idle process seldom collects.
    if _GLIBC:
        _GLIBC.malloc_trim(0)
