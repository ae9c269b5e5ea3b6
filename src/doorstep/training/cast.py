"""Real people cut out of photos, with a parcel in their hands or with none."""

from functools import cache

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.core.chance import Dice
from doorstep.datasets.photos import Photo, Thing
from doorstep.synth.items import CARRIED, PERSON
from doorstep.synth.real import RealPictures, outline_mask

_LEAST_HEIGHT_PX = 110


class Cast:
    """Its figures are BGR with a fourth channel of codes."""

    def __init__(self, real: RealPictures) -> None:
        self.real = real
        self.couriers: list[Array] = []
        self.walkers: list[Array] = []
        for photo in real.photos:
            for person in photo.things:
                upright = person.box.height >= max(_LEAST_HEIGHT_PX, person.box.width)
                if person.kind != "person" or not person.outline or not upright:
                    continue
                if (held := parcels_held(photo, person)) is None:
                    continue
                image = real.image(photo)
                codes = np.sign(outline_mask(person, image.shape)) * np.uint8(PERSON)
                for each in held:
                    codes[outline_mask(each, image.shape) > 0] = CARRIED
                figure = cv2.merge((image, codes))[Box.from_xywh(*cv2.boundingRect(codes)).slices]
                (self.couriers if held else self.walkers).append(figure)


cast_of = cache(Cast)


def parcels_held(photo: Photo, person: Thing) -> list[Thing] | None:
    """None if a parcel touches the person and it isn't clear whether they hold it."""
    near = [each for each in photo.things if each.kind == "parcel" and each.box.overlap(person.box) > 0.1]
    held = [
        each
        for each in near
        if each.outline and each.box.overlap(person.box) > 0.45 and each.box.height < 0.7 * person.box.height
    ]
    return None if near and not held else held


def holding(dice: Dice, person: Array, bgra: Array) -> Array:
    """The same person with a thing at their chest or hip. It may be behind them, or under an arm."""
    height, width = person.shape[:2]
    body = min(width, 0.55 * height)
    person = cv2.copyMakeBorder(person, 0, 0, width // 2, width // 2, cv2.BORDER_CONSTANT)
    if dice.chance(0.2):
        offset, drop = dice.side() * dice.uniform(0.35, 0.6), dice.uniform(1.3, 2.1)
    else:
        offset, drop = dice.normal(0, 0.28), dice.uniform(0.9, 1.8)
    centre = np.array([width + offset * body, min(drop * body, 0.88 * height)])
    side = body * dice.uniform(0.65, 1.45)
    layer = _placed(dice, bgra, side, centre, person)
    shown, skin = layer[..., 3] > 200, person[..., 3] > 0
    if dice.chance(0.5 if abs(offset) > 0.3 else 0.15):
        shown &= ~skin
    else:
        arms = np.zeros(shown.shape, np.uint8)
        for _ in range(dice.integers(3)):
            wrist = centre + side * np.array([dice.side() * dice.uniform(0.3, 0.5), dice.uniform(0, 0.35)])
            cv2.ellipse(arms, (tuple(wrist), (0.5 * body, 0.16 * body), dice.uniform(0, 180)), (1,), -1)
        shown &= ~(skin & (arms > 0))
    layer[..., 3] = CARRIED
    person[shown] = layer[shown]
    return np.asarray(person)


def wearing(dice: Dice, person: Array, other: Array) -> Array:
    """The same person with part of another's clothes, so that a seam across the body doesn't mean a parcel."""
    height, width = person.shape[:2]
    cloth = cv2.resize(other, (width, height), interpolation=cv2.INTER_NEAREST)
    cloth[..., :3] = cv2.resize(np.ascontiguousarray(other[..., :3]), (width, height))
    patch = np.zeros((height, width), np.uint8)
    middle = (width / 2, min(height, 2.5 * width) * dice.uniform(0.3, 0.6))
    cv2.ellipse(patch, (middle, tuple(width * dice.uniform((0.7, 0.5), (2, 1.2))), dice.normal(0, 10)), (1,), -1)
    return np.where(((patch > 0) & (cloth[..., 3] > 0) & (person[..., 3] > 0))[..., None], cloth, person)


def _placed(dice: Dice, bgra: Array, side: float, centre: Array, person: Array) -> Array:
    """The thing on a layer of the person's size, tilted, and lit as they are."""
    middle = np.array(bgra.shape[1::-1]) / 2
    warp = cv2.getRotationMatrix2D(tuple(middle), dice.normal(0, 14), side / max(bgra.shape[:2]))
    warp[:, 2] += centre - middle
    layer = cv2.warpAffine(np.ascontiguousarray(bgra), warp, person.shape[1::-1])
    light = np.clip(person[person[..., 3] > 0, :3].mean() / 100, 0.5, 1.1)
    layer[..., :3] = cv2.convertScaleAbs(layer[..., :3], alpha=light)
    return layer
