import av
import cv2
import numpy as np
import pytest

from doorstep.core.pictures import resize
from doorstep.video.planes import Planes


@pytest.mark.parametrize("matrix_code", [1, 2, 4, 5, 6, 7, 9])
@pytest.mark.parametrize(("pixel_format", "colour_range"), [("yuv420p", 0), ("yuv420p", 2), ("yuvj420p", 0)])
def test_shrunk_planes_look_as_ffmpegs_picture_does_when_that_is_shrunk(matrix_code, pixel_format, colour_range):
    colours = np.random.default_rng(0).integers(40, 216, (4, 5, 3), np.uint8)
    frame = av.VideoFrame.from_ndarray(cv2.resize(colours, (650, 490)), "bgr24").reformat(format=pixel_format)
    frame.colorspace, frame.color_range = matrix_code, colour_range
    theirs = frame.to_ndarray(format="bgr24", interpolation="AREA")
    planes = Planes.of(frame).shrunk((417, 313))
    for size_wh in ((417, 313), (180, 135)):
        error = planes.bgr(size_wh).astype(int) - resize(theirs, size_wh)
        assert np.abs(error).mean() < 1.5
        assert np.abs(error).max() <= 6
