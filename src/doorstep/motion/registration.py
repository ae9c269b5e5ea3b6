"""Undoing the small drift of a camera that is meant to be fixed."""

import cv2
import numpy as np

from doorstep.core.arrays import Image
from doorstep.core.pictures import shrink, size_wh

_PIXELS = 320 * 180
_MOST_DRIFT = 0.05  # of the width
_LEAST_RESPONSE = 0.15


def align(image: Image, reference: Image) -> Image:
    """Shift `image` onto `reference`, by phase correlation. An unclear or large shift is left alone."""
    own, other = (
        cv2.cvtColor(shrink(each, _PIXELS), cv2.COLOR_BGR2GRAY).astype(np.float32) for each in (image, reference)
    )
    if min(own.shape) < 16:
        return image
    (x, y), response = cv2.phaseCorrelate(own, other, cv2.createHanningWindow(size_wh(own), cv2.CV_32F))
    if response < _LEAST_RESPONSE or not 0.25 < np.hypot(x, y) < _MOST_DRIFT * own.shape[1]:
        return image
    scale = image.shape[1] / own.shape[1]
    shift = np.array([[1, 0, x * scale], [0, 1, y * scale]])
    return cv2.warpAffine(image, shift, size_wh(image), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
