"""From packets to pictures."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import cast

import av
import av.error
from av.video.reformatter import VideoReformatter

from doorstep.core.errors import VideoError
from doorstep.video.containers import LIMITS
from doorstep.video.packets import TICKS_PER_S, Packet, Track
from doorstep.video.picture import DecodedPicture

_MOST_DELAYED = 32


class Decoder:
    """Pictures come in rising time. Corrupt ones are counted and left out, and the next key frame mends the rest."""

    def __init__(self, track: Track) -> None:
        self._track, self._reformatter = track, VideoReformatter()
        context = self._context = cast(av.VideoCodecContext, av.CodecContext.create(track.codec, "r"))
        context.options = dict(LIMITS)
        context.thread_count, context.extradata = 1, track.extradata
        # Older codecs leave these to the container.
        (context.width, context.height), context.pix_fmt = track.coded_wh, track.pixel_format
        context.bits_per_coded_sample = track.bits_per_pixel
        if len(track.tag) == 4:
            context.codec_tag = track.tag
        self._delayed: deque[Packet] = deque(maxlen=_MOST_DELAYED)
        self._count, self._time_s = track.frames_before, -math.inf

    def run(self, packets: Iterable[Packet]) -> Iterator[DecodedPicture]:
        """Damage in the source is raised after the last good picture."""
        try:
            for packet in packets:
                yield from self.decode(packet)
        except VideoError:
            yield from self.flush()
            raise
        yield from self.flush()

    def decode(self, packet: Packet) -> list[DecodedPicture]:
        self._delayed.append(packet)
        try:
            return self._pictures(self._context.decode(packet.load()))
        except av.error.FFmpegError:
            self._delayed.pop()
            self._count += 1
            return []

    def flush(self) -> list[DecodedPicture]:
        """The pictures that are held back for reordering. Afterwards it can start again at any key frame."""
        try:
            return self._pictures(self._context.decode(None))
        except av.error.FFmpegError:
            return []
        finally:
            self._context.flush_buffers()
            self._delayed.clear()

    def _pictures(self, frames: list[av.VideoFrame]) -> list[DecodedPicture]:
        pictures = []
        for frame in frames:
            if packet := self._packet_of(frame):
                if packet.time_s > self._time_s and not frame.is_corrupt:
                    self._time_s = packet.time_s
                    pictures.append(DecodedPicture(self._count, packet, frame, self._track, self._reformatter))
                self._count += 1
        return pictures

    def _packet_of(self, frame: av.VideoFrame) -> Packet | None:
        """The packet whose time a frame has: its own or, where times are in stored order, the oldest."""
        delayed = self._delayed
        index = next((i for i, each in enumerate(delayed) if round(each.time_s * TICKS_PER_S) == frame.pts), 0)
        if not self._track.stamped:
            # Packets that gave no frame must not delay the rest for good.
            for _ in range(index if frame.key_frame else 0):
                delayed.popleft()
            index = 0
        if not delayed:
            return None
        packet = delayed[index]
        del delayed[index]
        return packet
