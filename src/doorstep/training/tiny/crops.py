"""Training crops, cut at given places and augmented."""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from torch.utils.data import Dataset

from doorstep.core.arrays import Array
from doorstep.core.pictures import median
from doorstep.tiny.boxes import around, centres, sizes
from doorstep.tiny.stacks import stack
from doorstep.training.tiny.augmentation import Crop, degraded, frozen, pasted, slid, softened, toned
from doorstep.training.tiny.examples import Example
from doorstep.training.tiny.multibox import IGNORED
from doorstep.training.tiny.places import Place, Places
from doorstep.training.tiny.recipe import Augmentation
from doorstep.training.tiny.traffic import with_decoys, with_traffic

_GHOST_SHARE = _NO_BACKGROUND_SHARE = 0.08
_MOST_STRETCH = 0.15
_FROZEN_SHARE = 0.5
_PARKED = 1  # A recipe with traffic has one label, and this class after it.
# A box that the crop's edge cuts counts if this much of it is inside, and is ignored down to the second share.
_WHOLE_ENOUGH, _SLIVER = 0.5, 0.1


class Order(NamedTuple):
    """All that decides a batch, so that another process can cut it."""

    seed: int
    places: list[Place]


class Cropper(Dataset[tuple[Array, list[tuple[Array, Array]], Order]]):
    def __init__(self, places: Places, photos: Sequence[Array], side: int, how: Augmentation) -> None:
        self.places, self._photos, self._side, self._how = places, photos, side, how
        self._random = Random()

    def order(self, seed: int, count: int) -> Order:
        chance = Random(seed)
        return Order(chance.getrandbits(64), [self.places.draw(chance) for _ in range(count)])

    def __getitem__(self, order: Order) -> tuple[Array, list[tuple[Array, Array]], Order]:
        """Stacks, the boxes and classes in each, and the order."""
        self._random.seed(order.seed)
        crops = [self._augmented(place) for place in order.places]
        return np.stack([stack(*each.pictures) for each in crops]), [(each.xyxy, each.classes) for each in crops], order

    def _example(self, place: Place) -> Example:
        return self.places.sequences[place.sequence][place.example]

    def _augmented(self, place: Place) -> Crop:
        chance, crop = self._random, self._cut(place)
        if chance.random() < self._how.paste:
            onto = self._photo() if self._photos and chance.random() < 0.6 else self._cut(self.places.draw(chance))
            crop = pasted(crop, onto, chance)
        distant = self._how.distant > 0 and chance.random() < self._how.distant
        drawn = distant and chance.random() < self._how.traffic
        if drawn and chance.random() < _FROZEN_SHARE:
            crop = frozen(crop, _PARKED)
        crop = crop._replace(pictures=toned(crop.pictures, self._how.invert, chance))
        if distant and self._how.traffic:
            crop = crop._replace(pictures=with_decoys(crop.pictures, chance))
        if chance.random() < self._how.parallax:
            crop = crop._replace(pictures=slid(crop.pictures, chance))
        if drawn:
            crop = with_traffic(crop, chance)
        if distant:
            crop = crop._replace(pictures=softened(crop.pictures, chance))
        before, now, after, background = degraded(crop.pictures, self._how.degrade, chance)
        if not self._example(place).has_background or chance.random() < _NO_BACKGROUND_SHARE:
            background = median((before, now, after))
        if chance.random() < 0.5:
            before, after = after, before
        return crop._replace(pictures=[before, now, after, background])

    def _photo(self) -> Crop:
        photo = self._random.choice(self._photos)
        top, left = (self._random.randint(0, length - self._side) for length in photo.shape)
        return Crop([photo[top : top + self._side, left : left + self._side]] * 4, np.zeros((0, 4)), np.zeros(0, int))

    def _cut(self, place: Place) -> Crop:
        chance, side, example = self._random, self._side, self._example(place)
        zoom = example.zoom * math.exp(chance.uniform(*map(math.log, self._how.zoom)))
        stretch = math.exp(chance.uniform(-_MOST_STRETCH, _MOST_STRETCH))
        turn = math.radians(
            chance.uniform(-1, 1) * self._how.turn_deg + 90 * self._how.quarter_turns * chance.randrange(4)
        )
        cos, sin, mirror = math.cos(turn), math.sin(turn), chance.choice((-1, 1))
        linear = zoom * np.array([[mirror * cos * stretch, -sin * stretch], [mirror * sin / stretch, cos / stretch]])
        shift = side * np.array([chance.uniform(0.1, 0.9), chance.uniform(0.1, 0.9)]) - linear @ place.centre_xy

        view = chance.choice(example.views)
        layers = list(view.layers)
        if example.has_background and chance.random() < _GHOST_SHARE:
            # What has left since the background was taken shows in the difference, and is no object.
            layers[3] = chance.choice(self.places.sequences[place.sequence]).views[0].layers[1]
        detail = zoom / chance.choice((2, 2, 3)) if chance.random() < self._how.coarse else zoom
        pictures = []
        for layer in layers:
            picture = layer.at(detail)
            matrix = linear * np.divide(example.size_wh, picture.shape[::-1])
            # OpenCV counts from the centres of pixels, and boxes from their corners.
            warp = np.column_stack((matrix, shift + matrix.sum(1) / 2 - 0.5))
            pictures.append(cv2.warpAffine(picture, warp, (side, side)))

        # A turned box is taken for the ellipse in it, whose bounds don't swell as a rectangle's do.
        whole = around(centres(example.xyxy) @ linear.T + shift, np.sqrt(sizes(example.xyxy) ** 2 @ linear.T**2))
        xyxy = whole.clip(0, side)
        inside = sizes(xyxy).prod(1) / sizes(whole).prod(1)
        classes = np.where(inside >= _WHOLE_ENOUGH, view.classes, IGNORED)
        return Crop(pictures, xyxy[inside > _SLIVER], classes[inside > _SLIVER])
