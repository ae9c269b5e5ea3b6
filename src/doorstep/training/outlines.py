"""Model-labelled outlines of the parcels, bags, people, animals and vehicles in the photos."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.datasets.photos import Kind, Photo, Thing
from doorstep.training.teachers import Detector, Segmenter

# By COCO category. Portable: bags, cases, balls, bottles, cups, bowls, laptops, books, vases, soft toys.
_KINDS: dict[int, Kind] = {
    1: "person",
    **dict.fromkeys((27, 31, 33, 37, 44, 47, 51, 73, 84, 86, 88), "portable"),
    **dict.fromkeys((3, 4, 6, 8, 16, 17, 18, 19, 20, 21, 23), "other"),
}
_MIN_SIDE_PX = 28
_MOST_PER_PHOTO = 8


def outline_photos(data: Path, photos: list[Photo]) -> Iterator[Photo]:
    """Add the things that the photos' own labels leave out, and outline all that are large enough."""
    detect, segment = Detector(), Segmenter()
    for photo in photos:
        image = np.asarray(cv2.imread(str(data / photo.file)))
        things = list(photo.things)
        for category, box in detect(image, min_score=0.85):
            kind = _KINDS.get(category)
            rivals = ("person",) if kind == "person" else ("parcel", kind)
            if kind and not any(t.kind in rivals and t.box.overlap(box) > 0.6 for t in things):
                things.append(Thing(kind, box.clipped(image.shape[1], image.shape[0])))
        things.sort(key=lambda thing: (thing.kind == "person", -thing.box.area))
        chosen = [thing for thing in things if thing.box.side >= _MIN_SIDE_PX][:_MOST_PER_PHOTO]
        masks = segment(image, [thing.box for thing in chosen]) if chosen else []
        outlined = [Thing(t.kind, t.box, _outline(m, t.box)) for t, m in zip(chosen, masks, strict=True)]
        yield Photo(photo.file, outlined + [thing for thing in things if thing not in chosen])


def _outline(mask: Array, box: Box) -> list[tuple[int, int]] | None:
    """The mask's border, if the mask is one piece that fills a fair part of its box."""
    inside = np.zeros(mask.shape, np.uint8)
    inside[box.slices] = mask[box.slices]
    contours, _ = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    largest = max(contours, key=cv2.contourArea, default=None)
    if largest is None or cv2.contourArea(largest) < max(0.25 * box.area, 0.8 * inside.sum()):
        return None
    return [(int(x), int(y)) for x, y in cv2.approxPolyDP(largest, 0.7, closed=True)[:, 0]]
