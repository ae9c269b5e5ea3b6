"""Registering the frames of a moving camera to each other (T-RexNet, section 4.1.1)."""

import math

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.pictures import shrink, size_wh

_PIXELS = 512 * 512
_CORNERS = 300
_LEAST_CORNERS = 12
_MOST_ERROR_PX = 0.7
_WINDOW = 16, 16  # It fills the vector registers, and takes half the time of 15.


def homography(grey: Array, onto: Array) -> Array:
    """What takes the points of `grey` to the same ground in `onto`. Without enough texture, it moves nothing."""
    own, other = shrink(grey, _PIXELS), shrink(onto, _PIXELS)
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
    return cv2.warpPerspective(grey, matrix, size_wh(onto), onto.copy(), borderMode=cv2.BORDER_TRANSPARENT)


def moved(points_xy: Array, matrix: Array) -> Array:
    mapped = points_xy @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(mapped[:, :2] / mapped[:, 2:])
