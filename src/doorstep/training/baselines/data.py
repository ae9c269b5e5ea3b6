"""Batches for the baselines: stills of the scenes that the 3D networks learn from, and the real photos."""

from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from torch.utils.data import Dataset

from doorstep.core.arrays import Array, Image
from doorstep.core.boxes import Box
from doorstep.core.chance import Dice
from doorstep.core.errors import DataError
from doorstep.core.events import DELIVERY
from doorstep.core.pictures import crop
from doorstep.synth import items
from doorstep.synth.real import RealPictures
from doorstep.training.baselines.systems import CLASSIFIER_SIDE, DETECTOR_SIDE, around_person, whole
from doorstep.training.samples import PLATES, stored_picture
from doorstep.training.tiny.multibox import IGNORED

Target = Literal["parcel", "person"]
BAG = 4
"""Crops of one visit that are max-pooled in training, as a video's are when it is scored."""
_PHOTO_SHARE = 0.5
_LEAST_SIDE_PX = 6


class BoxBatches(Dataset[tuple[Array, list[tuple[Array, Array]]]]):
    """Pictures, each with its boxes and their classes. Batch n depends on the seed and on n alone."""

    def __init__(self, target: Target, samples: list[Path], real: RealPictures, batch: int, seed: int) -> None:
        self._target, self._samples, self._real, self._batch, self._seed = target, samples, real, batch, seed

    def __getitem__(self, step: int) -> tuple[Array, list[tuple[Array, Array]]]:
        dice = Dice(self._seed, step)
        drawn = [self._draw(dice) for _ in range(self._batch)]
        return np.stack([picture for picture, _ in drawn]), [labels for _, labels in drawn]

    def _draw(self, dice: Dice) -> tuple[Image, tuple[Array, Array]]:
        if self._real.photos and dice.chance(_PHOTO_SHARE):
            photo = dice.pick(self._real.photos)
            # A bag may be a delivery or just a bag.
            classes = {self._target: 0} | ({"portable": IGNORED} if self._target == "parcel" else {})
            image, boxed = (
                self._real.image(photo),
                [(t.box, classes[t.kind]) for t in photo.things if t.kind in classes],
            )
        else:
            with np.load(dice.pick(self._samples)) as stored:
                image, codes = stored_picture(stored, dice.integers(PLATES + stored["glimpses"]))
            boxed = [(box, 0) for box in _boxes(codes, self._target)]
        full = whole(image)
        square = Box.square(tuple(full.centre + dice.normal(0, full.side / 12, 2)), full.side * dice.scale(0.6, 1.5))
        mirrored, rows = dice.chance(0.5), []
        for box, kind in boxed:
            box = box.shifted(-square.x0, -square.y0).scaled(DETECTOR_SIDE / square.side)
            x0, y0, x1, y1 = seen = box.clipped(DETECTOR_SIDE, DETECTOR_SIDE)
            if min(seen.width, seen.height) >= 2:
                across = (DETECTOR_SIDE - x1, DETECTOR_SIDE - x0) if mirrored else (x0, x1)
                rows.append((across[0], y0, across[1], y1, kind if seen.area > box.area / 3 else IGNORED))
        table = np.array(rows, float).reshape(-1, 5)
        return _recorded(dice, crop(image, square, DETECTOR_SIDE), mirrored), (table[:, :4], table[:, 4].astype(int))


class VisitorBatches(Dataset[tuple[Array, Array]]):
    """Bags of crops of a scene's closest person, and whether the scene holds a delivery."""

    def __init__(self, samples: list[Path], batch: int, seed: int) -> None:
        self._batch, self._seed, self._scenes = batch, seed, []
        for path in samples:
            with np.load(path) as stored:
                if stored["glimpses"] and len(stored["labels"]):
                    self._scenes.append((path, DELIVERY in stored["labels"]))
        if not self._scenes:
            raise DataError("the training scenes show nobody; the recipe needs more of them")

    def __getitem__(self, step: int) -> tuple[Array, Array]:
        dice, crops = Dice(self._seed, step), []
        scenes = [dice.pick(self._scenes) for _ in range(self._batch)]
        for path, _ in scenes:
            with np.load(path) as stored:
                for number in PLATES + dice.integers(stored["glimpses"], size=BAG):
                    image, codes = stored_picture(stored, number)
                    near = around_person(max(_boxes(codes, "person"), key=lambda box: box.area, default=whole(image)))
                    centre = tuple(near.centre + dice.normal(0, near.side / 20, 2))
                    picture = crop(image, Box.square(centre, near.side * dice.scale(0.85, 1.2)), CLASSIFIER_SIDE)
                    crops.append(_recorded(dice, picture, dice.chance(0.5)))
        return np.stack(crops), np.array([delivers for _, delivers in scenes], np.float32)


def _boxes(codes: Array, target: Target) -> list[Box]:
    """The codes are half the picture's size."""
    if target == "person":
        masks = [np.isin(codes, (items.PERSON, items.CARRIED))]
    else:
        masks = [codes == code for code in np.unique(codes) if code == items.CARRIED or code >= items.RESTING]
    closed = (cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)) for mask in masks)
    stats = (row for mask in closed for row in cv2.connectedComponentsWithStats(mask)[2][1:])
    return [box for row in stats if (box := Box.from_xywh(*row[:4]).scaled(2)).side >= _LEAST_SIDE_PX]


def _recorded(dice: Dice, image: Image, mirrored: bool) -> Image:
    """As another camera might show it: in other light, paler or grey, and perhaps soft."""
    saturation = np.clip(dice.uniform(-0.2, 1.3), 0, None)
    mix = (saturation * np.eye(3) + (1 - saturation) / 3) * dice.scale(0.55, 1.3) * dice.uniform(0.92, 1.08, (3, 1))
    image = cv2.transform(cv2.flip(image, 1) if mirrored else image, mix)
    return cv2.GaussianBlur(image, (0, 0), dice.uniform(0.4, 1.2)) if dice.chance(0.3) else image
