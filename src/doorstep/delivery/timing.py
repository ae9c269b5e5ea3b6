"""When a change happened, and whether the visit made it: the change must last, and a mover must be there."""

from typing import NamedTuple

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.core.pictures import match_exposure
from doorstep.delivery.candidates import REACH
from doorstep.delivery.footage import Footage, within_a_pixel
from doorstep.delivery.scene import AFTER, Change

# A frame shows a plate's state if it is this much closer to that plate than to the other.
_CLOSER = 0.45
# How much a difference counts that a pixel of shake explains. It still tells plain surfaces from patterned ones.
_SHAKEN = 0.1
_LEAST_REST_S = 0.35
# What comes and goes more often than this is a lamp or an overlay.
_MOST_RELAPSES = 2
_SLACK_S = 1.5
_LEAST_TOUCHES = 4


class Handover(NamedTuple):
    time_s: float
    rest_s: float
    """How long the object was seen lying there."""
    empty_s: float
    """How long the spot was seen without it."""
    unrest: float
    """How much it varied meanwhile, as a share of how much it differs from the empty spot."""
    relapses: int
    """How often the spot was empty again after the object had been there."""
    movers: list[tuple[float, Box]]
    """Those who were at it around that time or, failing that, within reach."""
    touched: bool
    """Whether they were at it."""


def find_handover(footage: Footage, change: Change) -> Handover | None:
    """None if the object never rests, or if none of the visit's movers was there when it came or went."""
    patch = change.box.padded(-0.12 * min(change.box.width, change.box.height)).scaled(footage.frame_scale).slices
    # A pickup is a delivery in reverse, so its frames are read from the end.
    direction = 1 if change.view == AFTER else -1
    frames, (empty_plate, full_plate) = footage.frames[::direction], footage.small_plates[::direction]
    pictures = (empty_plate, full_plate, *(frame.image for frame in frames))
    without, with_object, *seen = (match_exposure(each, full_plate, patch).astype(np.float32) for each in pictures)
    if not without.size:
        return None
    to_empty, to_object = (_distances(np.array(seen), each) for each in (without, with_object))

    state = (to_object < _CLOSER * to_empty).astype(int) - (to_empty < _CLOSER * to_object)
    present, empty = np.flatnonzero(state > 0), np.flatnonzero(state < 0)
    if not len(present):
        return None
    last_empty = empty[empty < present[-1]].max(initial=0)
    resting = present[present >= last_empty]
    first_s = frames[resting[0]].time_s
    rest_s = abs(frames[resting[-1]].time_s - first_s)
    empty_s = abs(frames[last_empty].time_s - frames[empty.min(initial=last_empty)].time_s)
    relapses = int((np.diff(state[state != 0]) < 0).sum())

    start_s, end_s = sorted((frames[last_empty].time_s, first_s))
    movers = [
        (time_s, box)
        for time_s, boxes in footage.visit.boxes.items()
        for box in boxes
        if start_s - _SLACK_S <= time_s <= end_s + _SLACK_S and box.gap(change.box) <= REACH * box.side
    ]
    # A van in the street is within its own reach of much of the picture, and would pass for the carrier.
    touching = [(time_s, box) for time_s, box in movers if _could_handle(box, change.box)]
    touched = len(touching) >= _LEAST_TOUCHES
    movers = touching if touched else movers
    if rest_s < _LEAST_REST_S or relapses > _MOST_RELAPSES or not movers:
        return None
    # Between the two sightings a body hides the spot. The object's own sighting is the closer bound.
    time_s = np.clip((start_s + end_s) / 2, first_s - _SLACK_S, first_s + _SLACK_S)
    time_s = np.clip(time_s, footage.visit.start_s, footage.visit.end_s)
    unrest = np.median(to_object[resting]) / (np.abs(without - with_object).mean() + 1)
    return Handover(float(time_s), rest_s, empty_s, float(unrest), relapses, movers, touched)


def _could_handle(mover: Box, thing: Box) -> bool:
    """It is at the thing, and too large to be the thing's own blob."""
    return mover.gap(thing) < thing.side / 2 and mover.side > 1.5 * thing.side


def _distances(patches: Array, plate: Array) -> Array:
    """Of each from a plate's. The plates are registered to each other, but a camera shakes between them."""
    unexplained = np.abs(patches - patches.clip(*within_a_pixel(plate)))
    return np.asarray((unexplained + _SHAKEN * np.abs(patches - plate)).mean(axis=(1, 2, 3)))
