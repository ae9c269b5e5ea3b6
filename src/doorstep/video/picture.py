"""A frame that is converted only when it is asked for, and only at the size that is asked for."""

from typing import Protocol

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import VideoReformatter

from doorstep.core.arrays import Array, Image
from doorstep.core.pictures import resize, size_wh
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
        return self._upright(luma.copy() if full else cv2.LUT(luma, _STRETCH))

    def bgr(self, size_wh: tuple[int, int] | None = None) -> Image:
        frame, wanted_wh = self._frame, self._stored_wh(size_wh)
        if frame.format.name in _PLANAR and wanted_wh[0] < frame.width and wanted_wh[1] < frame.height:
            frame = _shrunk(frame, wanted_wh)
        image = self._reformatter.reformat(frame, format="bgr24", interpolation="AREA", threads=1).to_ndarray()
        if frame is not self._frame:
            image = image[: wanted_wh[1], : wanted_wh[0]]
        return self._upright(np.ascontiguousarray(fitted(image, wanted_wh)))

    def _stored_wh(self, size_wh: tuple[int, int] | None) -> tuple[int, int]:
        width, height = size_wh or self._track.size_wh
        return (height, width) if self._track.turns % 2 else (width, height)

    def _upright(self, image: Array) -> Array:
        return cv2.rotate(image, _ROTATIONS[self._track.turns]) if self._track.turns else image


def fitted(image: Array, to_wh: tuple[int, int]) -> Array:
    return image if size_wh(image) == to_wh else resize(image, to_wh)


def _view(plane: VideoPlane) -> Array:
    rows = np.frombuffer(memoryview(plane), np.uint8)[: plane.height * plane.line_size]
    return rows.reshape(plane.height, plane.line_size)[:, : plane.width]


def _shrunk(frame: av.VideoFrame, to_wh: tuple[int, int]) -> av.VideoFrame:
    """OpenCV shrinks the planes several times as fast as FFmpeg does. Even sizes keep the conversion fast too."""
    width, height = to_wh
    small = av.VideoFrame(width + width % 2, height + height % 2, frame.format.name)
    small.colorspace, small.color_range = frame.colorspace, frame.color_range
    luma, *chroma = (_view(plane) for plane in small.planes)
    luma[:height, :width] = resize(_view(frame.planes[0]), to_wh)
    for target, plane in zip(chroma, frame.planes[1:], strict=True):
        target[:] = resize(_view(plane), size_wh(target))
    return small
