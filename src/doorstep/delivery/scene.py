"""Scene evidence: the objects that appeared or vanished during a visit, and whether a person is there."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.boxes import Box
from doorstep.delivery.candidates import REACH, changed_spots, squares_to_search
from doorstep.delivery.footage import Footage
from doorstep.delivery.pairs import MAP_SIDE, OBJECT, PERSON, cut_pair, from_cells, peak, square_around
from doorstep.delivery.people import LIKELY, LOOKS, Steps, good_looks, second_best
from doorstep.models.runtime import Network

BEFORE, AFTER = 0, 1
_WORTH_A_LOOK, _CLEARLY = -2.0, 2.0  # logits
_LOOKS_AT_MOVER = 4
_LEAST_HEIGHT = 0.25  # of the visit's tallest mover: someone who crouches, behind someone who passed closer
_CLOSE_LOOKS = ((2.3, 1), (1.8, -1), (2.3, -1), (3.0, 1))  # context, and whether mirrored


class Change(NamedTuple):
    view: int
    """The one that has the object: BEFORE if it vanished, AFTER if it appeared."""
    box: Box
    logit: float


class SceneWitness:
    def __init__(self, network: Network) -> None:
        self.network = network

    def changes(self, footage: Footage) -> list[Change]:
        """Find objects around each changed spot, then judge each from close up. The surest come first."""
        plates = footage.before, footage.after
        candidates: list[Change] = []
        for square in squares_to_search(footage):
            candidates += _objects(self._maps(*plates, square)[:, OBJECT], square)
        return _distinct(self._close_look(footage, each) for each in _distinct(candidates))

    def still_there(self, footage: Footage, beside: Box | None = None) -> bool:
        """Whether a person who wasn't there before stands on the visit's path, and not far away."""
        spots = [spot for spot in changed_spots(footage) if spot.height >= _LEAST_HEIGHT * footage.visit.tallest]
        spots = [spot for spot in spots if not beside or spot.gap(beside) <= REACH * spot.side]
        looks = ((spot, square_around(spot, 1.5, footage.size_wh, least=0.25)) for spot in spots[:_LOOKS_AT_MOVER])
        return any(
            self.person_in(cut_pair(footage.after, footage.before, square), spot, square) > 0 for spot, square in looks
        )

    def people_at(self, footage: Footage, box: Box, at_the_lens: bool = False) -> list[float]:
        """For each view, the logit that a person covers a box. Someone `at_the_lens` fills any narrower look."""
        square = square_around(box, 5, footage.size_wh, least=0.25)
        if at_the_lens:
            side = max(min(footage.size_wh), box.side)
            x, y = np.clip(box.centre, side / 2, np.maximum(side, footage.size_wh) - side / 2)
            square = Box.square((x, y), side)
        maps = self._maps(footage.before, footage.after, square)[:, PERSON]
        return [float(each[_cells(box, square).slices].mean()) for each in maps]

    def person_logit(self, footage: Footage, steps: Steps) -> float:
        """Whether any of a few good looks at a mover shows a person. It stops at the first clear one."""
        best = -np.inf
        for logit in self._looks(footage, steps, _LOOKS_AT_MOVER):
            if (best := max(best, logit)) > _CLEARLY:
                break
        return best

    def is_person(self, footage: Footage, steps: Steps) -> bool:
        return second_best(self._looks(footage, steps, LOOKS)) >= LIKELY

    def _looks(self, footage: Footage, steps: Steps, most: int) -> Iterator[float]:
        return (self.person_in(*look) for look in good_looks(footage, steps, most))

    def person_in(self, pair: Array, box: Box, square: Box) -> float:
        """The logit that the first view shows a person at a box."""
        return peak(self.network(pair)[0, PERSON][_cells(box, square).padded(1).slices])

    def _close_look(self, footage: Footage, candidate: Change) -> Change:
        box, logits = candidate.box, []
        for context, mirror in _CLOSE_LOOKS:
            square = square_around(box, context, footage.size_wh)
            maps = self._maps(footage.before, footage.after, square, mirror)[:, OBJECT]
            logits.append(peak(maps[candidate.view][_cells(box, square).slices]))
            if len(logits) == 1:
                same = (
                    each
                    for each in _objects(maps, square)
                    if each.view == candidate.view and each.box.overlap(box) > 0.3
                )
                box = max(same, key=lambda each: each.logit, default=candidate).box
        return Change(candidate.view, box.clipped(*footage.size_wh), float(np.mean(logits)))

    def _maps(self, first: Image, second: Image, square: Box, mirror: int = 1) -> Array:
        return self.network(cut_pair(first, second, square)[:, :, ::mirror])[..., ::mirror]


def _cells(box: Box, square: Box) -> Box:
    return box.shifted(-square.x0, -square.y0).scaled(MAP_SIDE / square.width)


def _objects(maps: Array, square: Box) -> Iterator[Change]:
    for view, logits in enumerate(maps):
        if logits.max() > _WORTH_A_LOOK:
            fine = cv2.resize(logits, None, fx=4, fy=4)
            level = min(0.5, max(_WORTH_A_LOOK, float(fine.max()) - 1.5))
            _, labels, stats, _ = cv2.connectedComponentsWithStats((fine > level).view(np.uint8))
            for label, row in enumerate(stats[1:], start=1):
                box = from_cells(Box.from_xywh(*row[:4]), square, len(fine))
                yield Change(view, box, float(fine[labels == label].max()))


def _distinct(changes: Iterable[Change]) -> list[Change]:
    kept: list[Change] = []
    for change in sorted(changes, key=lambda each: -each.logit):
        if change.box.area > 0 and not any(
            each.view == change.view and each.box.overlap(change.box) > 0.3 for each in kept
        ):
            kept.append(change)
    return kept
