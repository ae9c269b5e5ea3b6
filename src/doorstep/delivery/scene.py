"""Scene evidence: the objects that appeared or vanished during a visit, and whether a person is there."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.boxes import Box
from doorstep.core.pictures import crop
from doorstep.delivery.candidates import changed_spots
from doorstep.delivery.clips import choose_shots
from doorstep.delivery.footage import Footage
from doorstep.delivery.pairs import LOAD, MAP_SIDE, OBJECT, PAIR_SIDE, PEAK_CELLS, PERSON, prepare_pair
from doorstep.models.runtime import Network

BEFORE, AFTER = 0, 1
_WORTH_A_LOOK, _LIKELY, _CLEARLY = -2.0, 1.0, 2.0  # logits
_LOOKS_AT_MOVER, _LOOKS_AT_CARRIER = 4, 6
_LEAST_HEIGHT = 0.25  # of the visit's tallest mover: someone who crouches, behind someone who passed closer
_CONTEXTS = (2.3, 1.2)  # A spot may be just the object, or the object with its shadow and reflection.
_CLOSE_LOOKS = ((2.3, 1), (1.8, -1), (2.3, -1), (3.0, 1))  # context, and whether mirrored
_LEAST_CROP_PX = 40
_EDGE_CELLS = 1.5


class Change(NamedTuple):
    view: int
    """The one that has the object: BEFORE if it vanished, AFTER if it appeared."""
    box: Box
    logit: float


class Glimpse(NamedTuple):
    """One look at a mover."""

    load: float
    """The logit that it shows a thing in someone's hands."""
    cut_height: float
    """Of the tallest person whom the picture's lower edge cuts, as a share of the picture's height. 0 if none."""


class SceneWitness:
    def __init__(self, network: Network) -> None:
        self.network = network

    def changes(self, footage: Footage) -> list[Change]:
        """Find objects around each changed spot, then judge each from close up. The surest come first."""
        plates = footage.before, footage.after
        candidates: list[Change] = []
        squares = (_around(spot, context, footage) for spot in changed_spots(footage) for context in _CONTEXTS)
        for square in dict.fromkeys(squares):
            candidates += _objects(self._maps(*plates, square)[:, OBJECT], square)
        return _distinct(self._close_look(footage, each) for each in _distinct(candidates))

    def still_there(self, footage: Footage) -> bool:
        """Whether a person who wasn't there before stands on the visit's path, and not far away."""
        spots = [spot for spot in changed_spots(footage) if spot.height >= _LEAST_HEIGHT * footage.visit.tallest]
        return any(
            self._person(footage.after, footage.before, spot, _around(spot, 1.5, footage, least=0.25)) > 0
            for spot in spots[:_LOOKS_AT_MOVER]
        )

    def people_at(self, footage: Footage, box: Box) -> list[float]:
        """For each view, the logit that a person covers a box."""
        square = _around(box, 5, footage, least=0.25)
        maps = self._maps(footage.before, footage.after, square)[:, PERSON]
        return [float(each[_cells(box, square).slices].mean()) for each in maps]

    def person_logit(self, footage: Footage, steps: list[tuple[float, Box]]) -> float:
        """Whether any of a few good looks at a mover shows a person. It stops at the first clear one."""
        best = -np.inf
        for logit in self._looks(footage, steps, _LOOKS_AT_MOVER):
            if (best := max(best, logit)) > _CLEARLY:
                break
        return best

    def is_person(self, footage: Footage, steps: list[tuple[float, Box]]) -> bool:
        """Whether two looks at a mover show a person. An insect at the lens can pass for one once."""
        likely = (logit for logit in self._looks(footage, steps, _LOOKS_AT_CARRIER) if logit > _LIKELY)
        return len(list(islice(likely, 2))) == 2

    def glimpses(self, footage: Footage) -> list[Glimpse]:
        """Along the visitor's path, in order."""
        return [self._glimpse(footage, *shot) for shot in dict.fromkeys(choose_shots(footage, "follow"))]

    def _looks(self, footage: Footage, steps: list[tuple[float, Box]], most: int) -> Iterator[float]:
        """For each part of a mover's path, the logit that one of its larger boxes shows a person."""
        scale = footage.frame_scale
        for part in np.array_split(np.arange(len(steps)), min(most, len(steps))):
            time_s, box = sorted((steps[i] for i in part), key=lambda step: step[1].area)[len(part) * 2 // 3]
            square, plate = _around(box, 1.4, footage).scaled(scale), _without_mover(footage, time_s)
            yield self._person(footage.frame_at(time_s).image, plate, box.scaled(scale), square)

    def _glimpse(self, footage: Footage, time_s: float, square: Box) -> Glimpse:
        image, plate = footage.frame_at(time_s).image, _without_mover(footage, time_s)
        maps = self._maps(image, plate, square.scaled(footage.frame_scale))[0]
        height = footage.size_wh[1]
        _, _, stats, _ = cv2.connectedComponentsWithStats((maps[PERSON] > 0).view(np.uint8))
        people = (_from_cells(Box.from_xywh(*row[:4]), square, MAP_SIDE) for row in stats[1:])
        # The crop may end at their waist, a cell or two above the picture's edge.
        cut = [height - each.y0 for each in people if each.y1 > height - _EDGE_CELLS * square.side / MAP_SIDE]
        return Glimpse(_peak(maps[LOAD]), max(cut, default=0) / height)

    def _person(self, image: Image, without: Image, box: Box, square: Box) -> float:
        return _peak(self._maps(image, without, square)[0, PERSON][_cells(box, square).padded(1).slices])

    def _close_look(self, footage: Footage, candidate: Change) -> Change:
        box, logits = candidate.box, []
        for context, mirror in _CLOSE_LOOKS:
            square = _around(box, context, footage)
            maps = self._maps(footage.before, footage.after, square, mirror)[:, OBJECT]
            logits.append(_peak(maps[candidate.view][_cells(box, square).slices]))
            if len(logits) == 1:
                same = (
                    each
                    for each in _objects(maps, square)
                    if each.view == candidate.view and each.box.overlap(box) > 0.3
                )
                box = max(same, key=lambda each: each.logit, default=candidate).box
        return Change(candidate.view, box.clipped(*footage.size_wh), float(np.mean(logits)))

    def _maps(self, first: Image, second: Image, square: Box, mirror: int = 1) -> Array:
        pair = prepare_pair(crop(first, square, PAIR_SIDE), crop(second, square, PAIR_SIDE))
        return self.network(pair[:, :, ::mirror])[..., ::mirror]


def _without_mover(footage: Footage, time_s: float) -> Image:
    """The plate that is further away in time is the less likely to show them too."""
    return footage.small_plates[time_s - footage.visit.start_s < footage.visit.end_s - time_s]


def _around(box: Box, context: float, footage: Footage, least: float = 0.1) -> Box:
    shortest = min(footage.size_wh)
    side = min(context * box.side, max(1.2 * shortest, 1.2 * box.side))
    return Box.square(box.centre, max(side, least * shortest, _LEAST_CROP_PX))


def _cells(box: Box, square: Box) -> Box:
    return box.shifted(-square.x0, -square.y0).scaled(MAP_SIDE / square.width)


def _from_cells(cells: Box, square: Box, map_side: int) -> Box:
    return cells.scaled(square.width / map_side).shifted(square.x0, square.y0)


def _peak(logits: Array) -> float:
    return float(np.sort(logits, axis=None)[-PEAK_CELLS:].mean())


def _objects(maps: Array, square: Box) -> Iterator[Change]:
    for view, logits in enumerate(maps):
        if logits.max() > _WORTH_A_LOOK:
            fine = cv2.resize(logits, None, fx=4, fy=4)
            level = min(0.5, max(_WORTH_A_LOOK, float(fine.max()) - 1.5))
            _, labels, stats, _ = cv2.connectedComponentsWithStats((fine > level).view(np.uint8))
            for label, row in enumerate(stats[1:], start=1):
                box = _from_cells(Box.from_xywh(*row[:4]), square, len(fine))
                yield Change(view, box, float(fine[labels == label].max()))


def _distinct(changes: Iterable[Change]) -> list[Change]:
    kept: list[Change] = []
    for change in sorted(changes, key=lambda each: -each.logit):
        if change.box.area > 0 and not any(
            each.view == change.view and each.box.overlap(change.box) > 0.3 for each in kept
        ):
            kept.append(change)
    return kept
