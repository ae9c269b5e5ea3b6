"""A frame that is converted only when it is asked for, and only at the size that is asked for."""

from functools import partial
from typing import Protocol

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from doorstep.core.arrays import Array, Image
from doorstep.core.pictures import AnyFrame, Frame, PackedFrame, resize, size_wh
from doorstep.video.packets import Packet, Track
from doorstep.video.planes import FORMATS, Planes

_STRETCH = np.clip(np.round((np.arange(256) - 16) * 255 / 219), 0, 255).astype(np.uint8)
_ROTATIONS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class Picture(Protocol):
    """Upright, and by default of the source's size."""

    @property
    def index(self) -> int:
        """From 0, counting every frame of the source."""

    @property
    def time_s(self) -> float: ...

    def grey(self, size_wh: tuple[int, int] | None = None) -> Array: ...

    def bgr(self, size_wh: tuple[int, int] | None = None) -> Image: ...


class DecodedPicture:
    def __init__(
        self, index: int, packet: Packet, frame: av.VideoFrame, track: Track, reformatter: VideoReformatter
    ) -> None:
        self.index, self.packet = index, packet
        self.time_s = packet.time_s + packet.skipped_s
        self.coded_wh = frame.width, frame.height
        self._frame, self._track, self._reformatter = frame, track, reformatter

    def detached(self) -> "DecodedPicture":
        """The same picture, for another thread to convert."""
        return DecodedPicture(self.index, self.packet, self._frame, self._track, VideoReformatter())

    def grey(self, size_wh: tuple[int, int] | None = None) -> Array:
        if self._frame.format.name not in FORMATS:
            return cv2.cvtColor(self.bgr(size_wh), cv2.COLOR_BGR2GRAY)
        planes, turns = Planes.of(self._frame), self._track.turns
        luma = fitted(planes.yuv[0], _stored_wh(size_wh or self._track.size_wh, turns))
        return _upright(luma.copy() if planes.full_range else cv2.LUT(luma, _STRETCH), turns)

    def bgr(self, size_wh: tuple[int, int] | None = None) -> Image:
        return np.ascontiguousarray(self.frame(size_wh).image)

    def frame(self, size_wh: tuple[int, int] | None = None) -> AnyFrame:
        """At its packet's time. One that is shrunk stays in YUV 4:2:0, which takes half the memory of BGR."""
        frame, turns, size_wh = self._frame, self._track.turns, size_wh or self._track.size_wh
        wanted_wh = _stored_wh(size_wh, turns)
        if frame.format.name in FORMATS and wanted_wh[0] < frame.width and wanted_wh[1] < frame.height:
            unpack = partial(_unpacked, Planes.of(frame).shrunk(wanted_wh), turns)
            return PackedFrame(self.packet.time_s, size_wh, unpack)
        image = self._reformatter.reformat(frame, format="bgr24", interpolation="AREA", threads=1).to_ndarray()
        return Frame(self.packet.time_s, _upright(fitted(image, wanted_wh), turns))


def fitted(image: Array, to_wh: tuple[int, int]) -> Array:
    return image if size_wh(image) == to_wh else resize(image, to_wh)


def _upright(image: Array, turns: int) -> Array:
    return cv2.rotate(image, _ROTATIONS[turns]) if turns else image


def _stored_wh(upright_wh: tuple[int, int], turns: int) -> tuple[int, int]:
    width, height = upright_wh
    return (height, width) if turns % 2 else (width, height)


def _unpacked(planes: Planes, turns: int, to_wh: tuple[int, int]) -> Image:
    return _upright(planes.bgr(_stored_wh(to_wh, turns)), turns)
