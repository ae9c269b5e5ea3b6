"""A frame that is converted only when it is asked for, and only at the size that is asked for."""

from functools import partial
from typing import Protocol

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import VideoReformatter

from doorstep.core.arrays import Array, Image
from doorstep.core.pictures import AnyFrame, Frame, PackedFrame, resize, size_wh
from doorstep.video.packets import Packet, Track

_PLANAR = ("yuv420p", "yuvj420p")
_FULL_RANGE = 2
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
        frame, wanted_wh = self._frame, self._stored_wh(size_wh)
        if frame.format.name not in _PLANAR:
            return cv2.cvtColor(self.bgr(size_wh), cv2.COLOR_BGR2GRAY)
        luma = fitted(_view(frame.planes[0]), wanted_wh)
        full = frame.color_range == _FULL_RANGE or frame.format.name == "yuvj420p"
        return _upright(luma.copy() if full else cv2.LUT(luma, _STRETCH), self._track.turns)

    def bgr(self, size_wh: tuple[int, int] | None = None) -> Image:
        return np.ascontiguousarray(self.frame(size_wh).image)

    def frame(self, size_wh: tuple[int, int] | None = None) -> AnyFrame:
        """At its packet's time. One that is shrunk stays in YUV 4:2:0, which takes half the memory of BGR."""
        frame, wanted_wh, turns = self._frame, self._stored_wh(size_wh), self._track.turns
        if frame.format.name in _PLANAR and wanted_wh[0] < frame.width and wanted_wh[1] < frame.height:
            unpack = partial(_unpacked, _shrunk(frame, wanted_wh), self._reformatter, wanted_wh, turns)
            return PackedFrame(self.packet.time_s, unpack)
        return Frame(self.packet.time_s, _upright(fitted(_bgr(frame, self._reformatter), wanted_wh), turns))

    def _stored_wh(self, size_wh: tuple[int, int] | None) -> tuple[int, int]:
        width, height = size_wh or self._track.size_wh
        return (height, width) if self._track.turns % 2 else (width, height)


def fitted(image: Array, to_wh: tuple[int, int]) -> Array:
    return image if size_wh(image) == to_wh else resize(image, to_wh)


def _upright(image: Array, turns: int) -> Array:
    return cv2.rotate(image, _ROTATIONS[turns]) if turns else image


def _bgr(frame: av.VideoFrame, reformatter: VideoReformatter) -> Image:
    return reformatter.reformat(frame, format="bgr24", interpolation="AREA", threads=1).to_ndarray()


def _unpacked(shrunk: av.VideoFrame, reformatter: VideoReformatter, to_wh: tuple[int, int], turns: int) -> Image:
    return _upright(_bgr(shrunk, reformatter)[: to_wh[1], : to_wh[0]], turns)


def _view(plane: VideoPlane) -> Array:
    rows = np.frombuffer(memoryview(plane), np.uint8)[: plane.height * plane.line_size]
    return rows.reshape(plane.height, plane.line_size)[:, : plane.width]


def _shrunk(frame: av.VideoFrame, to_wh: tuple[int, int]) -> av.VideoFrame:
    """OpenCV shrinks the planes several times as fast as FFmpeg does. Even sizes keep the conversion fast too."""
    width, height = to_wh
    small = av.VideoFrame(width + width % 2, height + height % 2, frame.format.name)
    small.colorspace, small.color_range = frame.colorspace, frame.color_range
    luma, *chroma = (_view(plane) for plane in small.planes)
    resize(_view(frame.planes[0]), to_wh, into=luma[:height, :width])
    for target, plane in zip(chroma, frame.planes[1:], strict=True):
        resize(_view(plane), size_wh(target), into=target)
    return small
