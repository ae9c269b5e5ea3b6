"""Upright frames from a video file or a camera, timed by their timestamps."""

import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from doorstep.core.errors import VideoError
from doorstep.core.pictures import Frame, fit_wh
from doorstep.video.address import is_live, public_name, scheme
from doorstep.video.decoder import Decoder
from doorstep.video.demuxer import demux
from doorstep.video.live import in_bursts, read_ahead
from doorstep.video.packets import Packet, Track
from doorstep.video.picture import DecodedPicture

TIMEOUT_S = 10.0


class VideoReader(AbstractContextManager["VideoReader"]):
    """One pass over one source. Opening waits for its first frame.

    Args:
        source: A file or, as a string, a URL or a USB camera.
        name: For errors and events. By default the path, or the URL without its login and path.
        stop: Ends a live source early.
        from_s: Begins a file at the last key frame before this time.
    """

    def __init__(
        self,
        source: str | os.PathLike[str],
        name: str | None = None,
        stop: threading.Event | None = None,
        timeout_s: float = TIMEOUT_S,
        from_s: float = 0.0,
    ) -> None:
        self.live = is_live(source)
        self.path = None if self.live else Path(source)
        self.name = name or public_name(os.fspath(source))
        self._from_s = from_s
        self._stop = stop or threading.Event()
        items = demux(self.path or str(source), timeout_s, from_s)
        if scheme(str(source)) in ("rtsp", "rtsps"):  # Other cameras' frames may be timed by their arrival.
            items = in_bursts(items)
        self._items = read_ahead(items, self._stop, timeout_s) if self.live else items
        if not isinstance(track := self._next(), Track):
            raise VideoError(f"{self.name}: stopped before the first frame")
        self.track = track
        self.codec, self.rate = track.codec, track.rate
        self.duration_s = track.duration_s
        """The length that a file claims, if it claims one."""

    def __exit__(self, *_: object) -> None:
        self._items.close()

    @property
    def size_wh(self) -> tuple[int, int]:
        """Of the upright source picture."""
        return self.track.size_wh

    def rotate(self, degrees: int) -> None:
        """Turn the pictures clockwise, for a camera that is mounted sideways and doesn't say so."""
        self.track = replace(self.track, turns=(self.track.turns - degrees // 90) % 4)

    def packets(self) -> Iterator[Packet]:
        """Damage, or the loss of a camera, is raised after the last good one."""
        passed: list[Packet] = []
        while (self.live or not self._stop.is_set()) and isinstance(packet := self._next(), Packet):
            if self._from_s and packet.time_s + packet.skipped_s < self._from_s:
                passed = [] if packet.key else passed
                passed.append(packet)
                continue
            self._from_s = 0
            yield from passed
            passed.clear()
            yield packet

    def pictures(self) -> Iterator[DecodedPicture]:
        return Decoder(self.track).run(self.packets())

    def frames(self, most_per_s: float, most_pixels: int) -> Iterator[Frame]:
        """Frames with square pixels, all of the first one's size."""
        pace, size_wh = Pace(most_per_s), fit_wh(*self.track.shape_wh, most_pixels)
        return (Frame(each.time_s, each.bgr(size_wh)) for each in self.pictures() if pace.takes(each.time_s))

    def _next(self) -> Track | Packet | None:
        try:
            return next(self._items, None)
        except VideoError as error:
            raise VideoError(f"{self.name}: {error}") from None


class Pace:
    """Takes the first frame of each slot of time, so that the choice doesn't depend on where reading began."""

    def __init__(self, most_per_s: float) -> None:
        self._most_per_s, self._slot = most_per_s, -1

    def takes(self, time_s: float) -> bool:
        last, self._slot = self._slot, int(time_s * self._most_per_s + 0.01)
        return self._slot != last
