"""Looks at a visitor along their path: where they are, and whether they hold something."""

from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.delivery.clips import choose_shots, least_side
from doorstep.delivery.footage import Footage
from doorstep.delivery.pairs import cut_pair, from_cells, peak
from doorstep.models.runtime import Network

PERSON, LOAD, HOLDS = range(3)
"""The hands network's maps. The last one's mean is the logit that the visitor has a load, be it seen or hidden."""

_MOST_GLIMPSES = 40
_FINE = 4
_EDGE = 0.06  # of their size: the map is coarse
# A blob of motion may take in a shadow, a door or a car, and leave the person too small to make out.
_TOO_LOOSE, _MARGIN = 1.8, 1.35


class Figure(NamedTuple):
    """Where a person is, in shares of the picture's height. The defaults say that there is none."""

    size: float = 0
    top: float = 1
    cut_height: float = 0
    """How much of them shows, if the picture's lower edge cuts them."""
    across: float = 0


class Glimpse(NamedTuple):
    time_s: float
    holds: float
    person: float
    """Logits."""
    box: Box | None
    figure: Figure
    """Of the largest person."""


def glimpses(network: Network, footage: Footage) -> list[Glimpse]:
    """In order. Every second one is mirrored, so that neighbours make different mistakes."""
    shots = dict(choose_shots(footage, "follow", _MOST_GLIMPSES))
    return [_glimpse(network, footage, *shot, mirror=(-1) ** n) for n, shot in enumerate(shots.items())]


def mover_pair(footage: Footage, time_s: float, square: Box) -> Array:
    """A square of the visit at one moment, beside the same place without the mover."""
    views = footage.frame_at(time_s).image, footage.plate_without_mover(time_s)
    return cut_pair(*views, square.scaled(footage.frame_scale))


def _glimpse(network: Network, footage: Footage, time_s: float, square: Box, mirror: int) -> Glimpse:
    def look(square: Box) -> Glimpse:
        maps = network(mover_pair(footage, time_s, square)[:1, :, ::mirror])[0, ..., ::mirror]
        box = _largest(maps[PERSON], square)
        figure = _figure(box.scaled(1 / footage.size_wh[1])) if box else Figure()
        return Glimpse(time_s, float(maps[HOLDS].mean()), peak(maps[PERSON]), box, figure)

    first = look(square)
    if first.box and square.side > _TOO_LOOSE * first.box.side and square.side > _MARGIN * least_side(footage):
        return look(Box.square(first.box.centre, max(_MARGIN * first.box.side, least_side(footage))))
    return first


def _figure(box: Box) -> Figure:
    top, is_cut = min(max(box.y0, 0), 1), box.y1 > 1 - _EDGE * max(box.side, 0.5)
    return Figure(box.side, top, (1 - top) * is_cut, box.centre[0])


def _largest(logits: Array, square: Box) -> Box | None:
    fine = cv2.resize(np.ascontiguousarray(logits), None, fx=_FINE, fy=_FINE)
    parts = cv2.connectedComponentsWithStats((fine > 0).view(np.uint8))[2][1:]
    if not len(parts):
        return None
    return from_cells(Box.from_xywh(*parts[parts[:, cv2.CC_STAT_AREA].argmax(), :4]), square, len(fine))
