"""Registering the frames of a moving camera to each other (T-RexNet, section 4.1.1)."""

import math

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.pictures import shrink, size_wh

_PIXELS = 512 * 512
_EXPOSURE_SAMPLES = 128 * 128
_CORNERS = 300
_LEAST_CORNERS = 12
_MOST_ERROR_PX = 0.7
_WINDOW = 16, 16  # It fills the vector registers, and takes half the time of 15.


def homography(grey: Array, onto: Array) -> Array:
    """What takes the points of `grey` to the same ground in `onto`. Without enough texture, it moves nothing."""
    own, other = shrink(grey, _PIXELS), shrink(onto, _PIXELS)
    own = _exposed_as(own, np.eye(3), other)  # Following a corner assumes that it keeps its brightness.
    # Weak corners, evenly spread. The strongest are on roofs, which slide against the ground.
    coarse = shrink(own, _PIXELS // 4)
    corners = cv2.goodFeaturesToTrack(coarse, 0, 0.001, 0.8 * math.sqrt(coarse.size / _CORNERS))
    if corners is None or len(corners) < _LEAST_CORNERS:
        return np.eye(3)
    corners = corners * np.divide(size_wh(own), size_wh(coarse), dtype=np.float32)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(own, other, corners, corners.copy(), winSize=_WINDOW, maxLevel=4)
    followed = found.ravel() > 0
    if followed.sum() < _LEAST_CORNERS:
        return np.eye(3)
    matrix, agree = cv2.findHomography(corners[followed], moved[followed], cv2.USAC_FAST, _MOST_ERROR_PX)
    if matrix is None or agree.sum() < max(_LEAST_CORNERS, len(corners) / 5):
        return np.eye(3)
    enlarge = np.diag([*np.divide(size_wh(grey), size_wh(own)), 1])
    return np.asarray(enlarge @ matrix @ np.linalg.inv(enlarge))


def registered(grey: Array, matrix: Array, onto: Array) -> Array:
    """`grey` as the camera of `onto` would see it. What it doesn't cover is taken from `onto`, so shows no motion."""
    exposed = _exposed_as(grey, matrix, onto)
    return cv2.warpPerspective(exposed, matrix, size_wh(onto), onto.copy(), borderMode=cv2.BORDER_TRANSPARENT)


def _exposed_as(grey: Array, matrix: Array, onto: Array) -> Array:
    """With the brightness and contrast that `onto` has on the same ground. A change of exposure can outshine a car."""
    step = math.ceil(math.sqrt(onto.size / _EXPOSURE_SAMPLES))
    wanted = onto[::step, ::step]
    own = cv2.warpPerspective(grey, np.diag([1 / step, 1 / step, 1]) @ matrix, size_wh(wanted), flags=cv2.INTER_NEAREST)
    shared = cv2.min(own, wanted)  # Black is what a frame doesn't cover.
    (own_mean, own_spread), (mean, spread) = (np.ravel(cv2.meanStdDev(each, mask=shared)) for each in (own, wanted))
    gain = float((spread + 1) / (own_spread + 1))
    return cv2.addWeighted(grey, gain, grey, 0, float(mean - gain * own_mean))


def moved(points_xy: Array, matrix: Array) -> Array:
    mapped = points_xy @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(mapped[:, :2] / mapped[:, 2:])
