"""Other plates to compare, from inside a visit, for when somebody stands in the first or the last.

That happens where a clip starts or ends with people in view, and wherever people keep coming.
"""

from collections.abc import Iterator
from dataclasses import replace

from doorstep.core.arrays import Image
from doorstep.core.pictures import resize
from doorstep.delivery.candidates import changed_spots
from doorstep.delivery.footage import PLATE_S, Footage, plate_of
from doorstep.motion.registration import align

# How far inside: long enough for someone to move on, and further in a long visit.
_INSIDE_S, _INSIDE_SHARE = 2.5, 1 / 8
# A change that is this tall, beside the visit's tallest mover, may be somebody.
_LEAST_HEIGHT = 0.4


def with_inner_plates(footage: Footage) -> Iterator[Footage]:
    """The same visit with a later plate before it, and then with an earlier one after it."""
    visit, first_s, last_s = footage.visit, footage.frames[0].time_s, footage.frames[-1].time_s
    inside_s = max(_INSIDE_S, _INSIDE_SHARE * (last_s - first_s))
    if visit.end_s - visit.start_s > 2 * inside_s and any(
        spot.height > _LEAST_HEIGHT * visit.tallest for spot in changed_spots(footage)
    ):
        yield replace(footage, before=_plate_at(footage, first_s + inside_s))
        yield replace(footage, after=_plate_at(footage, last_s - inside_s))


def _plate_at(footage: Footage, time_s: float) -> Image:
    middle_s = footage.frame_at(time_s).time_s  # The frames of a long visit are sparse.
    frames = [each for each in footage.frames if abs(each.time_s - middle_s) <= PLATE_S / 2]
    return align(resize(plate_of(frames), footage.size_wh), footage.before)
