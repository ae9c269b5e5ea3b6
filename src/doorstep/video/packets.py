"""Video as it is stored: a track, and its packets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Protocol

import av

MOST_SOURCE_PIXELS = 8192 * 4608
TICKS_PER_S = 1_000_000
"""Of the timestamps that packets carry through a decoder."""


@dataclass(frozen=True)
class Track:
    """All that is needed to decode packets, also after their source has closed."""

    codec: str
    tag: str
    extradata: bytes | None
    pixel_format: str
    bits_per_pixel: int
    coded_wh: tuple[int, int]
    pixel_aspect: float
    turns: int
    """Quarter turns, anticlockwise, that make the picture upright."""
    rate: float
    duration_s: float | None
    stamped: bool
    """Whether packets say when they are shown. In AVI and raw streams only the decoder knows the order."""
    reordered: bool
    intra_only: bool
    frames_before: int
    """Those that precede the first key frame, and can't be decoded."""

    @property
    def size_wh(self) -> tuple[int, int]:
        width, height = self.coded_wh
        return (height, width) if self.turns % 2 else (width, height)

    @property
    def shape_wh(self) -> tuple[float, float]:
        """The upright size with square pixels."""
        width, height = self.coded_wh[0] * self.pixel_aspect, self.coded_wh[1]
        return (height, width) if self.turns % 2 else (width, height)


class Stored(Protocol):
    def load(self) -> av.Packet[Any]: ...


@dataclass(slots=True, eq=False)
class Packet:
    time_s: float
    skipped_s: float
    """See `clock.Tick`."""
    arrived_unix_s: float
    key: bool
    size: int
    data: av.Packet[Any] | Stored

    def load(self) -> av.Packet[Any]:
        data = self.data
        packet = data if isinstance(data, av.Packet) else data.load()
        packet.pts, packet.dts = round(self.time_s * TICKS_PER_S), None
        return packet
