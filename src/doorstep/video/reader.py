"""Upright frames from a video file, timed by their timestamps."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

import av
import av.error
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from doorstep.core.errors import VideoError, describe
from doorstep.core.pictures import Frame, fit_wh
from doorstep.video.clock import Clock
from doorstep.video.mp4 import lacks_whole_index

# Self-contained formats only: a playlist or a concat script would open other files, or the network.
_FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,h264,hevc,m4v,mpegvideo,mjpeg,dhav,ivf,yuv4mpegpipe"
MOST_SOURCE_PIXELS = 8192 * 4608
# Containers round their lengths, and some leave out the last frame's duration.
_LENGTH_SLACK_S = 1.0


class VideoReader(AbstractContextManager["VideoReader"]):
    """One pass over one file, holding one frame at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._container = self._open()
        try:
            self._stream = self._video_stream()
        except VideoError:
            self._container.close()
            raise
        self._stream.codec_context.options = {"max_pixels": str(MOST_SOURCE_PIXELS)}
        self.duration_s = self._declared_duration_s()
        """The length that the file claims, if it claims one."""
        self.rate = float(self._stream.guessed_rate or 25)
        self.size_wh = (0, 0)
        """Of the upright source picture. Known from the first frame on."""

    def __exit__(self, *_: object) -> None:
        self._container.close()

    def frames(self, most_per_s: float, most_pixels: int) -> Iterator[Frame]:
        """Frames with square pixels, all of the first one's size. Damage is raised after the last good one."""
        clock, reformatter = Clock(1 / self.rate), VideoReformatter()
        last_slot = -1
        for decoded in self._decode():
            time_s = clock.tick(decoded.time)
            slot = int(time_s * most_per_s + 0.01)
            if slot == last_slot:
                continue
            if last_slot < 0:
                turns = round(decoded.rotation / 90) % 4
                self.size_wh = (decoded.height, decoded.width) if turns % 2 else (decoded.width, decoded.height)
                aspect = float(self._stream.sample_aspect_ratio or 1)
                width, height = fit_wh(decoded.width * aspect, decoded.height, most_pixels)
            last_slot = slot
            picture = reformatter.reformat(decoded, width, height, "bgr24", interpolation="AREA")
            yield Frame(time_s, np.ascontiguousarray(np.rot90(picture.to_ndarray(), turns)))

    def _open(self) -> InputContainer:
        try:
            if self.path.stat().st_size == 0:
                raise self._error("the file is empty")
            options = {"format_whitelist": _FORMATS}
            return av.open(f"file:{self.path}", container_options=options, metadata_errors="ignore")
        except OSError as error:
            raise self._error(describe(error)) from error
        except av.error.FFmpegError as error:
            raise self._unreadable("not a video file") from error

    def _video_stream(self) -> av.VideoStream:
        streams = [s for s in self._container.streams.video if not s.disposition & Disposition.attached_pic]
        decodable = [each for each in streams if each.codec_context]
        if not decodable:
            raise self._unreadable("uses a video codec that can't be decoded" if streams else "has no video track")
        stream = max(decodable, key=lambda each: each.width * each.height)
        if stream.width * stream.height > MOST_SOURCE_PIXELS:
            raise self._error(f"has frames of {stream.width}x{stream.height}, and the limit is 8192x4608")
        return stream

    def _unreadable(self, cause: str) -> VideoError:
        return self._error("truncated: its index is missing or cut off" if lacks_whole_index(self.path) else cause)

    def _declared_duration_s(self) -> float | None:
        if self._container.format.name == "avi" and self._stream.time_base:
            # FFmpeg shortens the duration of a cut AVI to fit; the header's frame count stays.
            return float(self._stream.frames * self._stream.time_base) or None
        return self._container.duration / av.time_base if self._container.duration else None

    def _decode(self) -> Iterator[av.VideoFrame]:
        decoded, reached_s, cut_short = 0, 0.0, False
        try:
            for packet in self._container.demux():
                if packet.size:
                    stamp = packet.dts if packet.pts is None else packet.pts
                    reached_s = max(reached_s, float(((stamp or 0) + (packet.duration or 0)) * packet.time_base))
                    cut_short = packet.is_corrupt
                if packet.stream is not self._stream:
                    continue
                try:
                    frames = self._stream.decode(packet)
                except av.error.InvalidDataError:
                    continue  # The next key frame mends the picture.
                decoded += len(frames)
                yield from (frame for frame in frames if not frame.is_corrupt)
        except av.error.FFmpegError as error:
            raise self._error(f"damaged after {reached_s:.1f} s: {error.strerror}") from error
        if self.duration_s and (cut_short or reached_s < self.duration_s - _LENGTH_SLACK_S):
            raise self._error(f"truncated: it ends after {reached_s:.1f} s of {self.duration_s:.1f} s")
        if not decoded:
            raise self._unreadable("holds no frame that can be decoded")

    def _error(self, cause: str) -> VideoError:
        return VideoError(f"{self.path}: {cause}")
