"""Drawn cars, for crops that are then blurred. At 6 px a real car is no more than a patch of grey and its shadow.

Labelled aerial footage is of town traffic, which seldom moves its own length in a frame. These cars move up to four.
"""

import cmath
import math
from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.tiny.boxes import around
from doorstep.training.tiny.augmentation import Crop
from doorstep.training.tiny.multibox import IGNORED

_LENGTH_PX = 10, 24
_LENGTHS_A_FRAME = 0.5, 4
_CONTRAST = 12, 110  # grey levels
_CORNERS = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j]) / 2
_END_SHARE = 0.15  # At a video's ends, both neighbours are on one side.
_MOST_DECOYS = 8
_FRACTION_BITS = 3


def with_traffic(crop: Crop, chance: Random) -> Crop:
    """Up to three lanes, side by side. Points are complex numbers."""
    frames, side = [each.copy() for each in crop.pictures[:3]], len(crop.pictures[1])
    ground = cv2.blur(crop.pictures[1], (9, 9))
    usual_px, way = chance.uniform(*_LENGTH_PX), cmath.rect(1, chance.uniform(0, math.tau))
    shadow = cmath.rect(chance.uniform(0, 0.45) * usual_px, chance.uniform(0, math.tau))
    shade = chance.uniform(0.5, 1)
    lane, pace = complex(chance.uniform(0, side), chance.uniform(0, side)), chance.uniform(*_LENGTHS_A_FRAME)
    times = (1, 0, 2) if chance.random() < _END_SHARE else (-1, 0, 1)
    xyxy, classes = [crop.xyxy], [crop.classes]
    for _ in range(chance.randint(1, 3)):
        along = -side * chance.uniform(1, 1.5)
        while (along := along + usual_px * (1.4 + chance.expovariate(1 / (1 + 1.5 * pace)))) < 1.5 * side:
            centre, move = lane + along * way, way * usual_px * pace * chance.uniform(0.85, 1.15)
            length, width = usual_px * chance.uniform(0.8, 1.25), usual_px * chance.uniform(0.38, 0.65)
            outline = _outline(way, length, width)
            road = int(ground[min(max(int(centre.imag), 0), side - 1), min(max(int(centre.real), 0), side - 1)])
            paint = _paint(road, chance)
            for frame, when in zip(frames, times, strict=True):
                _fill(frame, centre + when * move + shadow + outline, shade * road)
                _fill(frame, centre + when * move + outline, paint)
            beyond_px = max(-centre.real, -centre.imag, centre.real - side, centre.imag - side)
            if beyond_px < width / 2:
                size = np.hypot(length * np.array([way.real, way.imag]), width * np.array([way.imag, way.real]))
                xyxy.append(around(np.array([[centre.real, centre.imag]]), size[None]).clip(0, side))
                classes.append(np.array([IGNORED if beyond_px > 0 else 0]))
        lane += 1j * way * usual_px * chance.uniform(0.7, 2)
    return Crop([*frames, crop.pictures[3]], np.vstack(xyxy), np.concatenate(classes))


def with_decoys(pictures: Sequence[Array], chance: Random) -> list[Array]:
    """Patches like the cars that stay with the ground, as chimneys do. Without them, every patch would be a car."""
    result, side = [each.copy() for each in pictures], len(pictures[1])
    for _ in range(chance.randrange(_MOST_DECOYS)):
        x, y, length = chance.randrange(side), chance.randrange(side), chance.uniform(4, _LENGTH_PX[1])
        outline = _outline(cmath.rect(1, chance.uniform(0, math.tau)), length, length * chance.uniform(0.35, 0.8))
        paint = _paint(int(pictures[1][y, x]), chance)
        for picture in result:
            _fill(picture, complex(x, y) + outline, paint)
    return result


def _outline(way: complex, length: float, width: float) -> Array:
    return np.asarray(way * (_CORNERS.real * length + 1j * _CORNERS.imag * width))


def _paint(ground: int, chance: Random) -> float:
    contrast = math.exp(chance.uniform(*map(math.log, _CONTRAST)))
    darker = ground > contrast and (chance.random() < 0.5 or ground + contrast > 255)
    return ground - contrast if darker else ground + contrast


def _fill(frame: Array, corners: Array, grey: float) -> None:
    # OpenCV counts from the centres of pixels.
    points = ((corners.view(float).reshape(-1, 2) - 0.5) * 2**_FRACTION_BITS).astype(np.int32)
    cv2.fillConvexPoly(frame, points, grey, cv2.LINE_8, _FRACTION_BITS)
