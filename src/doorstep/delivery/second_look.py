"""Other plates to compare, from inside a visit.

Somebody stands in the first or the last where a clip starts or ends with people in view. And where the scene never
falls quiet, a parcel can come and go between the two.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from doorstep.core.arrays import Image
from doorstep.core.pictures import resize
from doorstep.delivery.candidates import changed_spots
from doorstep.delivery.footage import PLATE_S, Footage, plate_of
from doorstep.motion.registration import align

# How far inside: long enough for someone to move on, and further in a long visit.
_INSIDE_S, _INSIDE_SHARE = 2.5, 1 / 8
# A change that is this tall, beside the visit's tallest mover, may be somebody.
_LEAST_HEIGHT = 0.4
# A parcel counts as left when nobody has moved beside it for this long. Coming and going take some time too.
_ALONE_S, _WALK_S = 3.0, 4.0
_BESIDE = 0.3  # of a mover's side
_MOST_MOMENTS = 12
_LEAST_AREA_PX = 30


def with_inner_plates(footage: Footage) -> Iterator[Footage]:
    """The same visit with a later plate before it, and then with an earlier one after it."""
    visit, first_s, last_s = footage.visit, footage.frames[0].time_s, footage.frames[-1].time_s
    inside_s = max(_INSIDE_S, _INSIDE_SHARE * (last_s - first_s))
    if visit.end_s - visit.start_s > 2 * inside_s and any(
        spot.height > _LEAST_HEIGHT * visit.tallest for spot in changed_spots(footage)
    ):
        yield replace(footage, before=_plate_at(footage, first_s + inside_s))
        yield replace(footage, after=_plate_at(footage, last_s - inside_s))


def halves(footage: Footage) -> tuple[Footage, Footage] | None:
    """The visit up to the moment at which most lies alone that is in neither plate, and the visit from then on."""
    first_s, last_s = footage.visit.start_s + _WALK_S, footage.visit.end_s - _WALK_S
    count = min(int(2 * (last_s - first_s) / _ALONE_S), _MOST_MOMENTS)
    if last_s - first_s < _ALONE_S:
        return None
    area, time_s = max((_area_left_alone(footage, each), each) for each in np.linspace(first_s, last_s, count))
    if area < _LEAST_AREA_PX:
        return None
    plate, frames = _plate_at(footage, time_s), footage.frames
    return (
        replace(footage, after=plate, frames=[each for each in frames if each.time_s <= time_s + PLATE_S]),
        replace(footage, before=plate, frames=[each for each in frames if each.time_s >= time_s - PLATE_S]),
    )


def _area_left_alone(footage: Footage, time_s: float) -> int:
    alone = np.zeros(footage.changed.shape, bool)
    for box in footage.visit.every_box:
        alone[box.scaled(footage.frame_scale).slices] = True
    for moment_s, boxes in footage.visit.boxes.items():
        if abs(moment_s - time_s) <= _ALONE_S / 2:
            for box in boxes:
                alone[box.padded(_BESIDE * box.side).scaled(footage.frame_scale).slices] = False
    meanwhile = replace(footage, after=_plate_at(footage, time_s))
    return int((alone & meanwhile.changed & ~footage.changed).sum())


def _plate_at(footage: Footage, time_s: float) -> Image:
    middle_s = footage.frame_at(time_s).time_s  # The frames of a long visit are sparse.
    frames = [each for each in footage.frames if abs(each.time_s - middle_s) <= PLATE_S / 2]
    return align(resize(plate_of(frames), footage.size_wh), footage.before)
