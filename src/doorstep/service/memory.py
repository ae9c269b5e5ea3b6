"""Giving freed memory back to the system. glibc would keep what one visit needed for the months that follow."""

import ctypes
import gc
import mmap
import platform
import re
from contextlib import suppress
from pathlib import Path

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8
# A read-only mapping of a file, and how much of it was written to before that, in memory and in swap.
_MAPPED = re.compile(rb"^(\w+)-(\w+) r-.p [^/\n]*/.*?^Anonymous: +(\d+).*?^Swap: +(\d+)", re.MULTILINE | re.DOTALL)


def share_one_heap() -> None:
    """Or each thread hoards its own. Call it before any starts."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release_start_up_pages() -> None:
    """Much of the libraries' code and tables serves only to load them. What is needed again comes from their files.

    Call it before any thread starts, which might load or unload a library meanwhile.
    """
    if not _GLIBC:
        return
    with suppress(OSError):
        mappings = _MAPPED.findall(Path("/proc/self/smaps").read_bytes())
        clean = [(int(start, 16), int(end, 16)) for start, end, *written in mappings if written == [b"0", b"0"]]
        # The loader always writes to some. A kernel that says otherwise, as an emulated one may, can't be relied on.
        for start, end in clean if len(clean) < len(mappings) else ():
            _GLIBC.madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)


def give_back() -> None:
    gc.collect()  # A finished connection or clip holds its decoder in a cycle, and an idle process seldom collects.
    if _GLIBC:
        _GLIBC.malloc_trim(0)
