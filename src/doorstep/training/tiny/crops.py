"""Training crops: cut around objects, around other motion, and where the network was lately most wrong."""

import math
import random
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.pictures import median
from doorstep.tiny.boxes import around, centres, sizes
from doorstep.tiny.stacks import stack
from doorstep.training.tiny.augmentation import Crop, degraded, pasted, slid, toned
from doorstep.training.tiny.examples import Example
from doorstep.training.tiny.multibox import IGNORED
from doorstep.training.tiny.recipe import Augmentation

_HARD_SHARE, _OBJECT_SHARE, _MOTION_SHARE = 0.2, 0.55, 0.93
_HARD_KEPT = 2000
_GHOST_SHARE = _NO_BACKGROUND_SHARE = 0.08
_MOST_STRETCH = 0.15
# A box that the crop's edge cuts counts if this much of it is inside, and is ignored down to the second share.
_WHOLE_ENOUGH, _SLIVER = 0.5, 0.1


class Place(NamedTuple):
    sequence: Sequence[Example]
    example: Example
    centre_xy: Array


class Cropper:
    def __init__(
        self, sequences: Sequence[Sequence[Example]], photos: Sequence[Array], side: int, how: Augmentation, seed: int
    ) -> None:
        self._sequences, self._photos, self._side, self._how = sequences, photos, side, how
        # Between an equal share for each sequence and one for each label: long ones repeat themselves.
        self._weights = [math.sqrt(sum(1 + len(e.objects_xy) for e in each)) for each in sequences]
        self._random = random.Random(seed)
        self._hard: deque[Place] = deque(maxlen=_HARD_KEPT)
        self._places: list[Place] = []

    def batch(self, count: int) -> tuple[Array, list[tuple[Array, Array]]]:
        """Stacks, and the boxes and classes in each."""
        self._places = [self._place() for _ in range(count)]
        crops = [self._augmented(place) for place in self._places]
        return np.stack([stack(*crop.pictures) for crop in crops]), [(crop.xyxy, crop.classes) for crop in crops]

    def learn(self, losses: Array) -> None:
        """Remember the last batch's hardest places."""
        self._hard.extend(self._places[at] for at in np.argsort(-losses)[: max(1, len(losses) // 8)])

    def _place(self) -> Place:
        chance = self._random
        if self._hard and chance.random() < _HARD_SHARE:
            return chance.choice(self._hard)
        (sequence,) = chance.choices(self._sequences, self._weights)
        example = chance.choice(sequence)
        draw = chance.random()
        for share, points in ((_OBJECT_SHARE, example.objects_xy), (_MOTION_SHARE, example.motion_xy)):
            if draw < share and len(points):
                return Place(sequence, example, points[chance.randrange(len(points))])
        return Place(sequence, example, np.multiply(example.size_wh, (chance.random(), chance.random())))

    def _augmented(self, place: Place) -> Crop:
        chance, crop = self._random, self._cut(place)
        if chance.random() < self._how.paste:
            crop = pasted(
                crop, self._photo() if self._photos and chance.random() < 0.6 else self._cut(self._place()), chance
            )
        if chance.random() < self._how.parallax:
            crop = crop._replace(pictures=slid(crop.pictures, chance))
        before, now, after, background = degraded(
            toned(crop.pictures, self._how.invert, chance), self._how.degrade, chance
        )
        if not place.example.has_background or chance.random() < _NO_BACKGROUND_SHARE:
            background = median((before, now, after))
        if chance.random() < 0.5:
            before, after = after, before
        return crop._replace(pictures=[before, now, after, background])

    def _photo(self) -> Crop:
        photo = self._random.choice(self._photos)
        top, left = (self._random.randint(0, length - self._side) for length in photo.shape)
        return Crop([photo[top : top + self._side, left : left + self._side]] * 4, np.zeros((0, 4)), np.zeros(0, int))

    def _cut(self, place: Place) -> Crop:
        chance, side, example = self._random, self._side, place.example
        zoom = example.zoom * math.exp(chance.uniform(*map(math.log, self._how.zoom)))
        stretch = math.exp(chance.uniform(-_MOST_STRETCH, _MOST_STRETCH))
        turn = math.radians(
            chance.uniform(-1, 1) * self._how.turn_deg + 90 * self._how.quarter_turns * chance.randrange(4)
        )
        cos, sin, mirror = math.cos(turn), math.sin(turn), chance.choice((-1, 1))
        linear = zoom * np.array([[mirror * cos * stretch, -sin * stretch], [mirror * sin / stretch, cos / stretch]])
        shift = side * np.array([chance.uniform(0.1, 0.9), chance.uniform(0.1, 0.9)]) - linear @ place.centre_xy

        layers = list(chance.choice(example.layers))
        if example.has_background and chance.random() < _GHOST_SHARE:
            # What has left since the background was taken shows in the difference, and is no object.
            layers[3] = chance.choice(place.sequence).layers[0][1]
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
        classes = np.where(inside >= _WHOLE_ENOUGH, example.classes, IGNORED)
        return Crop(pictures, xyxy[inside > _SLIVER], classes[inside > _SLIVER])
