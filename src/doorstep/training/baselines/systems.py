"""How each baseline scores a frame. They look once a second, and a video gets its highest score."""

from functools import cache

import numpy as np
from scipy.special import expit

from doorstep.core.arrays import Array, Image
from doorstep.core.boxes import Box
from doorstep.core.pictures import crop, size_wh
from doorstep.models.runtime import Network
from doorstep.tiny.anchors import anchor_grid, anchor_shapes, decode_anchors

LOOKS_PER_S = 1
DETECTOR_SIDE, CLASSIFIER_SIDE = 320, 224
ANCHORS_PER_CELL = 6
_MAP_SIDES = (20, 10, 5, 3, 2)
_ASPECTS = (0.5, 1, 2.2)
_LEAST_SCORE, _LEAST_PERSON = 1e-4, 0.3


@cache
def anchors() -> Array:
    """Two sizes on each map, from a parcel at the gate up to someone who fills the picture."""
    sides = DETECTOR_SIDE * np.geomspace(0.07, 0.95, 2 * len(_MAP_SIDES)).reshape(-1, 2)
    return np.concatenate(
        [
            anchor_grid(cells, cells, DETECTOR_SIDE / cells, np.vstack([anchor_shapes(side, _ASPECTS) for side in own]))
            for cells, own in zip(_MAP_SIDES, sides, strict=True)
        ]
    )


def whole(image: Image) -> Box:
    """The square that the detector sees."""
    return Box.square(Box(0, 0, *size_wh(image)).centre, max(size_wh(image)))


def around_person(box: Box) -> Box:
    """The square that the classifier sees. Its margin shows what they carry."""
    return Box.square(box.centre, max(1.15 * box.side, 8))


def best_box(detector: Network, image: Image) -> tuple[float, Box]:
    square = whole(image)
    predictions = detector(crop(image, square, DETECTOR_SIDE)[None])[0]
    best = predictions[:, 4].argmax()
    found = decode_anchors(predictions[best, None], anchors()[best, None], _LEAST_SCORE)
    if not len(found.scores):
        return 0.0, square
    return float(found.scores[0]), Box(*found.xyxy[0]).scaled(square.side / DETECTOR_SIDE).shifted(*square[:2])


def frame_score(image: Image, detector: Network, classifier: Network | None = None) -> float:
    """The likeliest parcel's score or, with a classifier, its score for the likeliest person."""
    score, box = best_box(detector, image)
    if classifier is None:
        return score
    if score < _LEAST_PERSON:
        return 0.0
    return float(expit(classifier(crop(image, around_person(box), CLASSIFIER_SIDE)[None]).item()))
