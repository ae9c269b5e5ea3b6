"""The latest packets, from which clips are cut."""

from __future__ import annotations

import tempfile
import threading
import weakref
from collections import deque
from typing import Any, NamedTuple

import av

from doorstep.video.packets import Packet

MOST_HELD_BYTES = 24 * 2**20
"""Ten seconds of a 4K camera fit. A long visit's older packets wait in a temporary file."""
REORDER_S = 0.5
"""B-frames come up to this long after frames that are shown later."""
# Some streams mark no key frames. This is twice the longest clip.
_LONGEST_S = 400.0


class Tape:
    def __init__(self) -> None:
        self._groups: deque[list[Packet]] = deque()
        """Each begins with a key frame."""
        self._in_memory: deque[Packet] = deque()
        self._bytes = 0
        self._overflow: _Overflow | None = None

    def add(self, packet: Packet, keep_from_s: float) -> None:
        groups = self._groups
        if packet.key or not groups or packet.time_s - groups[-1][0].time_s > _LONGEST_S:
            groups.append([])
        groups[-1].append(packet)
        self._in_memory.append(packet)
        self._bytes += packet.size
        while len(groups) > 1 and groups[1][0].time_s <= keep_from_s:
            for each in groups.popleft():
                if self._in_memory[0] is each:
                    self._bytes -= self._in_memory.popleft().size
        while self._bytes > MOST_HELD_BYTES and len(self._in_memory) > 1:
            self._spill(self._in_memory.popleft())

    def span(self, start_s: float, end_s: float) -> list[Packet]:
        """What is needed to show a span of time, as far as it is still held."""
        first = max((index for index, group in enumerate(self._groups) if group[0].time_s <= start_s), default=0)
        packets = [packet for group in list(self._groups)[first:] for packet in group]
        last = max((index for index, packet in enumerate(packets) if packet.time_s <= end_s + REORDER_S), default=0)
        return packets[: last + 1]

    def _spill(self, packet: Packet) -> None:
        self._bytes -= packet.size
        try:
            if not self._overflow or self._overflow.length > 4 * MOST_HELD_BYTES:
                self._overflow = _Overflow()
            packet.data = self._overflow.store(bytes(packet.load()))
        except OSError:
            # With the disk full, a clip loses its start. The camera is still watched.
            self._overflow = None
            while self._groups[0][0] is not self._in_memory[0]:
                del self._groups[0][0]
                if not self._groups[0]:
                    self._groups.popleft()


class _Overflow:
    """A private file without a name, which goes when the last of its packets does."""

    def __init__(self) -> None:
        self._file, self._lock, self.length = tempfile.TemporaryFile(buffering=0), threading.Lock(), 0  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def store(self, data: bytes) -> _Spilled:
        with self._lock:
            self._file.seek(self.length)
            if self._file.write(data) != len(data):
                raise OSError("the disk is full")
        self.length += len(data)
        return _Spilled(self, self.length - len(data), len(data))

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)


class _Spilled(NamedTuple):
    overflow: _Overflow
    offset: int
    size: int

    def load(self) -> av.Packet[Any]:
        return av.Packet(self.overflow.read(self.offset, self.size))
