"""Our head: a map of object centres at stride 4, with each centre's offset and the logarithm of its size."""

import math

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.tiny.boxes import Found, around

STRIDE = 4
USUAL_PX = 16
"""The size that a zero stands for."""
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def decode_centres(maps: Array, least_score: float) -> Found:
    """`maps` is (4 + classes) x rows x columns. An object is a peak of its class's logits."""
    logits = maps[4:]
    peaks = np.flatnonzero(logits >= math.log(least_score / (1 - least_score)))
    if not len(peaks):
        return Found.joined([])
    rivals = np.stack([cv2.dilate(each, _NEIGHBOURS) for each in logits])
    peaks = peaks[logits.take(peaks) >= rivals.take(peaks)]
    classes, rows, columns = np.unravel_index(peaks, logits.shape)
    shapes = maps[:4, rows, columns].T
    centres_xy = (np.column_stack((columns, rows)) + 0.5 + shapes[:, :2]) * STRIDE
    xyxy = around(centres_xy, USUAL_PX * np.exp(shapes[:, 2:].clip(-4, 4)))
    return Found(xyxy, 1 / (1 + np.exp(-logits.take(peaks))), classes)
