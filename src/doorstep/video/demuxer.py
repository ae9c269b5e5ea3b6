"""From a file or a camera to timed packets."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, cast

import av
import av.error
from av.container import InputContainer
from av.stream import Disposition

from doorstep.core.errors import VideoError
from doorstep.video.clock import Clock
from doorstep.video.containers import LIMITS, live_cause, open_file, open_live, unreadable
from doorstep.video.packets import MOST_SOURCE_PIXELS, Packet, Track

# Containers round their lengths, and some leave out the last frame's duration.
_LENGTH_SLACK_S = 1.0
_MOST_OPENING_PACKETS = 64
_LONGEST_KEY_WAIT_S = 120.0
_UNSTAMPED = {"avi", "h264", "hevc"}
_SEEKABLE = {"mov", "matroska"}


def demux(source: Path | str, timeout_s: float, from_s: float = 0.0) -> Generator[Track | Packet, None, None]:
    """The track, and then its packets from the first key frame on. A path is a file, and a string is live.

    Files with an index leap to a key frame before `from_s`. Errors don't name the source.
    """
    with open_file(source) if isinstance(source, Path) else open_live(source, timeout_s) as container:
        yield from _Demuxer(container, source, timeout_s).run(from_s)


class _Demuxer:
    def __init__(self, container: InputContainer, source: Path | str, timeout_s: float) -> None:
        self._container, self._source, self._timeout_s = container, source, timeout_s
        self._live = isinstance(source, str)
        self._format = container.format.name.partition(",")[0]
        self._stream = self._video_stream()
        self._rate = float(self._stream.guessed_rate or 25)
        self._duration_s = None if self._live else self._declared_duration_s()

    def run(self, from_s: float) -> Iterator[Track | Packet]:
        stored = self._stored()
        decoder = self._first_decoder()
        opening, first, count = self._first_frame(stored, decoder)
        track = self._track(first, decoder, count - len(opening))
        yield track

        clock, tick_s = Clock(1 / self._rate), float(self._stream.time_base or 0)
        start = opening[0][0].pts or 0
        # An edit list can hide the first frames.
        origin_s = (first.pts - start) * tick_s if opening[0][0].is_discard and first.pts is not None else 0.0
        del first, decoder
        if from_s and track.stamped and self._format in _SEEKABLE:
            self._container.seek(start + round(from_s / tick_s), stream=self._stream)
            if not (opening := list(islice(stored := self._stored(), 1))):
                return
            origin_s -= ((opening[0][0].pts or 0) - start) * tick_s
        # These streams have no timestamps, and FFmpeg makes up a rate.
        by_arrival = self._live and self._format in ("mpjpeg", "mjpeg")
        for packet, unix_s in chain(opening, stored):
            stamp, key = packet.pts if track.stamped else packet.dts, packet.is_keyframe
            time_s, skipped_s = clock.tick(unix_s if by_arrival else None if stamp is None else stamp * tick_s, key)
            yield Packet(time_s - origin_s, 0.0 if self._live else skipped_s, unix_s, key, packet.size, packet)

    def _video_stream(self) -> av.VideoStream:
        streams = [s for s in self._container.streams.video if not s.disposition & Disposition.attached_pic]
        decodable = [each for each in streams if each.codec_context]
        if not decodable:
            cause = "uses a video codec that can't be decoded" if streams else "has no video track"
            raise unreadable(self._source, cause)
        stream = max(decodable, key=lambda each: each.codec_context.width * each.codec_context.height)
        width, height = stream.codec_context.width, stream.codec_context.height
        if width * height > MOST_SOURCE_PIXELS:
            raise VideoError(f"has frames of {width}x{height}, and the limit is 8192x4608")
        return stream

    def _declared_duration_s(self) -> float | None:
        if self._format == "avi" and self._stream.time_base:
            # FFmpeg shortens the duration of a cut AVI to fit; the header's frame count stays.
            return float(self._stream.frames * self._stream.time_base) or None
        return self._container.duration / av.time_base if self._container.duration else None

    def _stored(self) -> Iterator[tuple[av.Packet[Any], float]]:
        """The video's packets, each with the time when it came. Damage is raised after the last."""
        tick_s = [float(stream.time_base or 0) for stream in self._container.streams]
        own, reached_s, cut_short, cause = self._stream.index, 0.0, False, None
        deadline = time.monotonic() + self._timeout_s
        try:
            for packet in self._container.demux():
                if not packet.size:
                    continue
                index, stamp = packet.stream_index, packet.dts if packet.pts is None else packet.pts
                reached_s = max(reached_s, ((stamp or 0) + (packet.duration or 0)) * tick_s[index])
                cut_short = packet.is_corrupt
                # The sound may go on without the picture, and a read that timed out gives the frame that it held back.
                if self._live and time.monotonic() > deadline:
                    raise TimeoutError
                if index == own:
                    yield packet, time.time()
                    deadline = time.monotonic() + self._timeout_s
        except (av.error.FFmpegError, TimeoutError) as error:
            damage = f"damaged after {reached_s:.1f} s: {error.strerror}"
            cause = live_cause(error, self._timeout_s) if self._live else damage
        if cause:
            raise VideoError(cause)
        # FFmpeg reports some interrupted reads as the stream's end.
        if self._live and time.monotonic() > deadline:
            raise VideoError(live_cause(TimeoutError(), self._timeout_s))
        # A file that is served over HTTP has a length, and an end that is no fault.
        if self._live and not self._container.duration:
            raise VideoError("the stream ended")
        if self._duration_s and (cut_short or reached_s < self._duration_s - _LENGTH_SLACK_S):
            raise VideoError(f"truncated: it ends after {reached_s:.1f} s of {self._duration_s:.1f} s")

    def _first_decoder(self) -> av.VideoCodecContext:
        """The stream's own knows what a container says of the picture, but would hold its memory to the end."""
        own = self._stream.codec_context
        if self._format not in ("rtsp", "mpegts"):
            return own
        decoder = cast(av.VideoCodecContext, av.CodecContext.create(own.name, "r"))
        decoder.extradata, decoder.reorder_depth = own.extradata, own.reorder_depth
        return decoder

    def _first_frame(
        self, stored: Iterator[tuple[av.Packet[Any], float]], decoder: av.VideoCodecContext
    ) -> tuple[list[tuple[av.Packet[Any], float]], av.VideoFrame, int]:
        """The packets from the first usable key frame on, the frame itself, and how many packets were read."""
        started = time.monotonic()
        decoder.options, decoder.thread_count = dict(LIMITS), 1
        opening: deque[tuple[av.Packet[Any], float]] = deque(maxlen=_MOST_OPENING_PACKETS)
        frames: list[av.VideoFrame] = []
        count = 0
        for each in chain(stored, [None]):
            if each:
                count += not each[0].is_discard
                opening.append(each)
                # Frames that an edit list hides are needed for those that follow, however many they are.
                opening = deque(opening, None) if each[0].is_discard and opening.maxlen else opening
            with suppress(av.error.FFmpegError):
                frames = decoder.decode(each[0] if each else None)
            if frames or (self._live and time.monotonic() > started + _LONGEST_KEY_WAIT_S):
                break
        if not frames:
            raise unreadable(self._source, "holds no frame that can be decoded, or none within the limit of 8192x4608")
        decoder.flush_buffers()
        first_key = next((index for index, (packet, _) in enumerate(opening) if packet.is_keyframe), 0)
        return list(opening)[first_key:], frames[0], count

    def _track(self, first: av.VideoFrame, decoder: av.VideoCodecContext, frames_before: int) -> Track:
        context = self._stream.codec_context
        return Track(
            codec=context.name,
            tag=context.codec_tag if self._format in ("avi", "asf") else "",
            extradata=context.extradata,
            pixel_format=first.format.name,
            bits_per_pixel=context.bits_per_coded_sample,
            coded_wh=(first.width, first.height),
            pixel_aspect=float(self._stream.sample_aspect_ratio or 1),
            turns=round(first.rotation / 90) % 4,
            rate=self._rate,
            duration_s=self._duration_s,
            stamped=self._format not in _UNSTAMPED,
            reordered=bool(decoder.has_b_frames),
            intra_only=context.codec.intra_only,
            frames_before=max(0, frames_before),
        )
