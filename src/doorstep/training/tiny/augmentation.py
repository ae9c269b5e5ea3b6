"""Widening scarce footage: other tones, real movers pasted elsewhere, and a poorer camera."""

import math
from collections.abc import Sequence
from functools import cache
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.training.tiny.multibox import IGNORED

_LEVELS = np.linspace(0, 1, 256)
_OPACITY = ((np.arange(256) - 7) / 9).clip(0, 1).astype(np.float32)
"""Of a pixel, by its difference from the background."""
_LEAST_SHOWN, _MOST_HIDDEN = 0.2, 0.6
_NOISE_PX = 1024
_PARALLAX_PX = 3
_BLUR_PX = 0.8, 2.0


class Crop(NamedTuple):
    pictures: Sequence[Array]
    """Before, now, after and the background."""
    xyxy: Array
    classes: Array


def toned(pictures: Sequence[Array], invert: float, chance: Random) -> list[Array]:
    """Another contrast, brightness and gamma, the same for all."""
    curve = math.exp(chance.uniform(-0.55, 0.5)) * _LEVELS ** math.exp(chance.uniform(-0.4, 0.4))
    # The new brightness is drawn, not the shift: bright footage would often burn out, with its labels left on it.
    mean = round(cv2.mean(pictures[1])[0])
    darkest, brightest = chance.uniform(0.05, 0.3), chance.uniform(0.55, 0.85)
    curve += min(max(mean / 255 + chance.uniform(-0.25, 0.25), darkest), brightest) - curve[mean]
    table = (255 * (1 - curve if chance.random() < invert else curve).clip(0, 1)).round().astype(np.uint8)
    return [cv2.LUT(each, table) for each in pictures]


def pasted(movers: Crop, onto: Crop, chance: Random) -> Crop:
    """What differs from its background, with its real motion and shadow, in front of another scene."""
    *frames, background = movers.pictures
    masks = [cv2.LUT(cv2.blur(cv2.absdiff(each, background), (3, 3)), _OPACITY) for each in frames]
    pictures = [
        cv2.blendLinear(front, back, mask, 1 - mask)
        for front, back, mask in zip(toned(frames, 0, chance), onto.pictures, masks, strict=False)
    ]
    seen = cv2.absdiff(pictures[1], onto.pictures[1]) > 8
    shown, hidden = (
        np.array([part[Box(*box).slices].mean() for box in crop.xyxy])
        for part, crop in ((seen, movers), (masks[1], onto))
    )
    classes = (
        np.where(shown < _LEAST_SHOWN, IGNORED, movers.classes),
        np.where(hidden > _MOST_HIDDEN, IGNORED, onto.classes),
    )
    return Crop([*pictures, onto.pictures[3]], np.vstack((movers.xyxy, onto.xyxy)), np.concatenate(classes))


def frozen(crop: Crop, parked: int) -> Crop:
    """Flat ground that is registered exactly, and on which nothing moves."""
    return Crop([crop.pictures[1]] * 4, crop.xyxy, np.where(crop.classes == IGNORED, IGNORED, parked))


def slid(pictures: Sequence[Array], chance: Random) -> list[Array]:
    """A patch of the scene drifts by a few pixels from frame to frame, with all that is in it."""
    before, now, after, background = pictures
    side, result = len(now), [before.copy(), now, after.copy(), background]
    patch = Box.square((chance.uniform(0, side), chance.uniform(0, side)), side * chance.uniform(0.5, 2)).slices
    x, y = chance.gauss(0, _PARALLAX_PX), chance.gauss(0, _PARALLAX_PX)
    for at, way in ((0, -1), (2, 1)):
        shift = np.array([[1, 0, way * x], [0, 1, way * y]])
        result[at][patch] = cv2.warpAffine(pictures[at], shift, (side, side), borderMode=cv2.BORDER_REPLICATE)[patch]
    return result


def softened(pictures: Sequence[Array], chance: Random) -> list[Array]:
    """As a few soft pixels look when they are enlarged. Their noise is as coarse as they are."""
    blur_px, strength = chance.uniform(*_BLUR_PX), chance.uniform(0, 10)
    return [cv2.GaussianBlur(_noisy(each, strength, chance), (0, 0), blur_px) for each in pictures]


def degraded(pictures: Sequence[Array], share: float, chance: Random) -> list[Array]:
    """Shake, flicker, noise and compression, each on `share` of the crops and different in each frame."""
    result, side = list(pictures), len(pictures[0])
    if chance.random() < share:
        reach = chance.uniform(0, 0.7)
        for at in (0, 2, 3):
            shift = np.array([[1, 0, chance.gauss(0, reach)], [0, 1, chance.gauss(0, reach)]])
            result[at] = cv2.warpAffine(result[at], shift, (side, side), borderMode=cv2.BORDER_REPLICATE)
    if chance.random() < share:
        spreads = (0.025, 0, 0.025, 0.08)
        result = [
            cv2.convertScaleAbs(each, alpha=chance.gauss(1, spread))
            for each, spread in zip(result, spreads, strict=True)
        ]
    if chance.random() < share:
        strength = chance.uniform(1, 5)
        result[:3] = (_noisy(each, strength, chance) for each in result[:3])
    if chance.random() < share / 2:
        quality = (cv2.IMWRITE_JPEG_QUALITY, chance.randint(30, 85))
        for at in range(3):
            result[at] = np.asarray(cv2.imdecode(cv2.imencode(".jpg", result[at], quality)[1], cv2.IMREAD_GRAYSCALE))
    return result


def _noisy(picture: Array, strength: float, chance: Random) -> Array:
    side = len(picture)
    top, left = (chance.randrange(_NOISE_PX - side) for _ in range(2))
    return cv2.addWeighted(picture, 1, _noise()[top : top + side, left : left + side], strength / 32, -4 * strength)


@cache
def _noise() -> Array:
    return np.random.default_rng(0).normal(128.5, 32, (_NOISE_PX, _NOISE_PX)).clip(0, 255).astype(np.uint8)
