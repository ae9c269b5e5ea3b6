"""Giving freed memory back to the system. glibc would keep what one visit needed for the months that follow."""

import ctypes
import mmap
import platform
import re
from contextlib import suppress
from pathlib import Path

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
# A decoded frame of a 5 MP camera fits into the first, and all that a visit needs into the second.
_LARGEST_BLOCK, _MOST_SPARE = 8 * 2**20, 64 * 2**20
# A read-only mapping of a file, and how much of it was written to before that, in memory and in swap.
_MAPPED = re.compile(rb"^(\w+)-(\w+) r-.p [^/\n]*/.*?^Anonymous: +(\d+).*?^Swap: +(\d+)", re.MULTILINE | re.DOTALL)


def share_one_heap() -> None:
    """Or each thread hoards its own. Call it before any starts.

    The heap keeps what is freed until `give_back`, since fresh pages for each visit add 3% to its cost.
    """
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, _LARGEST_BLOCK)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, _MOST_SPARE)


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
    if _GLIBC:
        _GLIBC.malloc_trim(0)
