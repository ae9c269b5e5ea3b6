"""YUV 4:2:0 pictures, shrunk plane by plane and only then converted. OpenCV is faster at that than FFmpeg."""

from functools import cache
from typing import NamedTuple

import av
import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.pictures import halved, size_wh

FORMATS = ("yuv420p", "yuvj420p")
_FULL_RANGE = 2
# The shares of red and of blue in luma, by the matrix codes of ITU-T H.273. As in FFmpeg, others count as BT.601.
_SHARES = {1: (0.2126, 0.0722), 4: (0.30, 0.11), 7: (0.212, 0.087), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
_BT601 = (0.299, 0.114)


class Planes(NamedTuple):
    yuv: list[Array]
    matrix_code: int
    full_range: bool

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Planes":
        """Views of the frame's own memory."""
        yuv = [
            np.ndarray((plane.height, plane.width), np.uint8, memoryview(plane), strides=(plane.line_size, 1))
            for plane in frame.planes
        ]
        return cls(yuv, frame.colorspace, frame.color_range == _FULL_RANGE or frame.format.name == "yuvj420p")

    def shrunk(self, to_wh: tuple[int, int]) -> "Planes":
        luma, *chroma = self.yuv
        half_wh = (to_wh[0] + 1) // 2, (to_wh[1] + 1) // 2
        return self._replace(yuv=[_resized(luma, to_wh), *(_resized(each, half_wh) for each in chroma)])

    def bgr(self, to_wh: tuple[int, int]) -> Image:
        merged = cv2.merge([_resized(each, to_wh) for each in self.yuv])
        return cv2.transform(merged, _to_bgr(self.matrix_code, self.full_range))


def _resized(plane: Array, to_wh: tuple[int, int]) -> Array:
    """As `core.pictures.resize`, to within a grey level, in half the time."""
    plane = halved(plane, to_wh)
    if size_wh(plane) == to_wh:
        return plane
    x, y = plane.shape[1] / to_wh[0], plane.shape[0] / to_wh[1]
    to_source = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(plane, to_source, to_wh, flags=flags, borderMode=cv2.BORDER_REPLICATE)


@cache
def _to_bgr(matrix_code: int, full_range: bool) -> Array:
    """3 x 4, from (Y, U, V, 1)."""
    red, blue = _SHARES.get(matrix_code, _BT601)
    luma = np.array([blue, 1 - blue - red, red])
    to_yuv = np.array([luma, ((1, 0, 0) - luma) / (2 - 2 * blue), ((0, 0, 1) - luma) / (2 - 2 * red)])
    black, steps = ((0, 128, 128), (255, 255, 255)) if full_range else ((16, 128, 128), (219, 224, 224))
    matrix = np.linalg.inv(to_yuv) * 255 / steps
    return np.column_stack((matrix, -matrix @ black)).astype(np.float32)
