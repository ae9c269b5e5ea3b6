"""A stretch of held packets, which can be saved as an MP4 that browsers play."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path

import av
import av.error
import numpy as np

from doorstep.core.arrays import Image
from doorstep.core.errors import VideoError
from doorstep.core.pictures import Frame, fit_wh
from doorstep.video import h264
from doorstep.video.decoder import Decoder
from doorstep.video.packets import Packet, Track
from doorstep.video.picture import DecodedPicture
from doorstep.video.reader import Pace
from doorstep.video.writer import VideoWriter

_MOST_RATE, _MOST_PIXELS = 30, 1280 * 720
_TICKS_PER_S = 90_000


@dataclass(frozen=True)
class Clip:
    """It needs nothing of its reader, so it can be saved later and on another thread."""

    track: Track
    packets: list[Packet]
    start_s: float
    end_s: float

    @cached_property
    def remuxable(self) -> bool:
        """Whether browsers play the packets as they are, which makes saving almost free."""
        track = self.track
        playable = track.codec == "h264" and track.pixel_format in ("yuv420p", "yuvj420p")
        upright = track.pixel_aspect == 1 and not track.turns
        return playable and upright and (track.stamped or not track.reordered) and self._coded_wh is not None

    def still(self) -> Image | None:
        """The first picture."""
        return next((each.bgr(self._shown_wh) for each in self._pictures()), None)

    def save(self, path: Path) -> None:
        """The file appears whole or not at all."""
        unfinished = path.with_name(f"{path.name}.part")
        try:
            (self._remux if self.remuxable else self._encode)(unfinished)
            if not unfinished.exists():
                raise VideoError(f"{path}: none of the clip's frames can be decoded")
            unfinished.replace(path)
        except av.error.FFmpegError as error:
            if isinstance(error, OSError):
                raise OSError(error.errno, error.strerror, str(path)) from error
            raise VideoError(f"{path}: can't be written: {error.strerror}") from error
        finally:
            unfinished.unlink(missing_ok=True)

    @property
    def _shown_wh(self) -> tuple[int, int]:
        return fit_wh(*self.track.shape_wh, _MOST_PIXELS)

    @cached_property
    def _coded_wh(self) -> tuple[int, int] | None:
        """None if it changes on the way, or if the clip doesn't start at a key frame."""
        keys = [packet for packet in self.packets if packet.key]
        if not keys or keys[0] is not self.packets[0]:
            return None
        if not any(h264.brings_new_parameters(bytes(key.load()), self.track.extradata) for key in keys):
            return self.track.coded_wh
        pictures = (next(Decoder(self.track).run([key]), None) for key in {keys[0], keys[-1]})
        sizes = {each.coded_wh if each else None for each in pictures}
        return sizes.pop() if len(sizes) == 1 else None

    def _pictures(self) -> Iterator[DecodedPicture]:
        pictures = Decoder(self.track).run(self.packets)
        return (each for each in pictures if self.start_s <= each.packet.time_s <= self.end_s)

    def _encode(self, path: Path) -> None:
        pace = Pace(_MOST_RATE)
        with VideoWriter(path, self._shown_wh, min(self.track.rate, _MOST_RATE), preset="superfast") as writer:
            for picture in self._pictures():
                if pace.takes(picture.packet.time_s):
                    writer.write(Frame(picture.packet.time_s, picture.bgr(self._shown_wh)))

    def _remux(self, path: Path) -> None:
        track, first = self.track, self.packets[0]
        last = max((index for index, each in enumerate(self.packets) if each.time_s <= self.end_s), default=0)
        # Frames that are shown before their key frame need the one before it.
        packets = list({each.time_s: each for each in self.packets[: last + 1] if each.time_s >= first.time_s}.values())
        # Those before the start get negative times, by which players know to pass over them.
        zero_s = min((each.time_s for each in packets if each.time_s >= self.start_s), default=first.time_s)
        shown = np.array([round((each.time_s - zero_s) * _TICKS_PER_S) for each in packets])
        decoded = np.sort(shown) - (np.sort(shown) - shown).max()
        width, height = self._coded_wh or track.coded_wh
        with av.open(f"file:{path}", "w", format="mp4", options={"movflags": "faststart"}) as container:
            stream = container.add_mux_stream("h264", width=width, height=height)
            for each, pts, dts in zip(packets, shown.tolist(), decoded.tolist(), strict=True):
                data = h264.with_start_codes(bytes(each.load()), track.extradata)
                packet = av.Packet(h264.with_parameters(data, track.extradata) if each is first else data)
                packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, _TICKS_PER_S), each.key
                packet.pts, packet.dts, packet.duration = pts, dts, round(_TICKS_PER_S / track.rate)
                container.mux_one(packet)
