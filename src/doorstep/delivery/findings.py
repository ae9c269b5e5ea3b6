"""The lasting changes that a visit made, with those that belong together merged."""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.boxes import Box
from doorstep.core.events import DELIVERY, PICKUP
from doorstep.delivery import glimpses
from doorstep.delivery.cues import Cues, log_odds, read_cues
from doorstep.delivery.footage import Footage
from doorstep.delivery.model import Model
from doorstep.delivery.pairs import peak
from doorstep.delivery.people import LIKELY, LOOKS, Look, Steps, good_looks, second_best
from doorstep.delivery.scene import AFTER, BEFORE
from doorstep.delivery.second_look import halves, with_inner_plates
from doorstep.delivery.timing import Handover, find_handover

_LEAST_LOGIT = -2.0
# As a share of the picture's diagonal. Training shows no smaller parcel, and real specks are leaves and litter.
_LEAST_SIDE = 0.016
# Down to these log odds, the action network may still confirm a change.
_DOUBTFUL = -1.5
# Each further pair of plates is one more chance of a fluke, so its findings lose these log odds.
_SECOND_LOOK = 1.0
_LEAST_CHANGED, _SAME_PLACE = 0.3, 0.3  # of a spot
# Leaves, drops and insects come to rest far more often than parcels that are thrown from out of reach. Validation
# scenes hold none of them, so the cues' fit can't weigh this: the log odds for each logit that the carrier falls short.
_UNATTENDED, _MOST_UNATTENDED = 1.5, 6.0
# Logits: the least that is worth a second opinion, and how much less a person counts who is out of reach.
_NOBODY, _OUT_OF_REACH = -3.0, 2.0
# One person walks away from a parcel, and another comes for it. Someone who ducks into view is gone sooner.
_LEAST_STAY_S = 8.0
# Parcels that one visit leaves within this time are one delivery.
_ONE_EVENT_S = 10.0
# Two views of one object: their sizes differ by less than this factor, and their mean colours by this share.
_SAME_SIZE, _SAME_COLOUR = 1.5, 0.12


class Finding(NamedTuple):
    view: int
    box: Box
    time_s: float
    cues: Cues
    carrier: float = LIKELY
    """The logit that a person was within reach when it came or went."""
    log_odds: float = 0.0

    @property
    def event(self) -> int:
        return DELIVERY if self.view == AFTER else PICKUP


def findings_in(model: Model, footage: Footage) -> list[Finding]:
    """Those that could be true, the surest first."""
    weights = model.card.cue_weights
    best = weigh(found := find(model, footage), footage, weights)
    if best and best[0].log_odds > _SECOND_LOOK:
        return best
    # What was plain and is not among the best was only moved. Other plates may show just one half of that.
    moved = [each.box for each in found if _log_odds(each, weights) > _SECOND_LOOK]
    for inner in with_inner_plates(footage):
        # Inner plates also show what was put down and taken up again, which leaves its spot as it was.
        likely = [each for each in _at_second_look(model, inner) if _has_changed(footage, each.box)]
        likely = [each for each in likely if not any(each.box.overlap(box) > _SAME_PLACE for box in moved)]
        if likely and not (best and best[0].log_odds > likely[0].log_odds):
            best = likely
    return best if best and best[0].log_odds > 0 else _came_and_went(model, footage) or best


def _at_second_look(model: Model, footage: Footage) -> list[Finding]:
    found = weigh(find(model, footage), footage, model.card.cue_weights)
    return [each._replace(log_odds=each.log_odds - _SECOND_LOOK) for each in found if each.log_odds > _SECOND_LOOK]


def _came_and_went(model: Model, footage: Footage) -> list[Finding]:
    """A delivery and its pickup. Bags that wait beside their owner are neither."""
    if not (parts := halves(footage)):
        return []
    for come in _at_second_look(model, parts[0]):
        if come.view == AFTER and not model.scene.still_there(parts[0], come.box):
            for gone in _at_second_look(model, parts[1]):
                is_same = gone.view == BEFORE and gone.box.overlap(come.box) > _SAME_PLACE
                if is_same and gone.time_s - come.time_s >= _LEAST_STAY_S:
                    return sorted((come, gone), key=lambda each: -each.log_odds)
    return []


def _has_changed(footage: Footage, box: Box) -> bool:
    return bool(footage.changed[box.scaled(footage.frame_scale).slices].mean() > _LEAST_CHANGED)


def find(model: Model, footage: Footage) -> list[Finding]:
    @cache
    def thrower() -> float:
        return min(_person_logit(model, footage, footage.visit.path), LIKELY) - _OUT_OF_REACH

    def carrier(handover: Handover) -> float:
        near = _person_logit(model, footage, handover.movers)
        if not handover.touched:  # A tree that sways nearby is half a person too, so doubt counts twice.
            near -= max(LIKELY - near, 0)
        return near if near >= LIKELY - _OUT_OF_REACH else max(near, thrower())

    return [
        Finding(
            change.view,
            change.box,
            handover.time_s,
            read_cues(model.scene, footage, change, handover),
            carrier(handover),
        )
        for change in model.scene.changes(footage)
        if change.logit > _LEAST_LOGIT
        and change.box.side >= _LEAST_SIDE * math.hypot(*footage.size_wh)
        and (handover := find_handover(footage, change))
    ]


def _person_logit(model: Model, footage: Footage, movers: Steps) -> float:
    """The lower of two networks' logits. One is fooled by drops on the lens, and the other by plants and light."""

    def logit(look: Look) -> float:
        first = peak(model.hands(look.pair[:1])[0, glimpses.PERSON])
        return first if first < _NOBODY else min(first, model.scene.person_in(*look))

    return second_best(map(logit, good_looks(footage, movers, LOOKS)))


def _log_odds(finding: Finding, weights: dict[str, float]) -> float:
    return log_odds(finding.cues, weights) - min(_UNATTENDED * max(LIKELY - finding.carrier, 0), _MOST_UNATTENDED)


def weigh(findings: list[Finding], footage: Footage, weights: dict[str, float]) -> list[Finding]:
    """The findings that could be true, the surest first. A thing that was only moved is none."""
    scored = (each._replace(log_odds=_log_odds(each, weights)) for each in findings)
    likely = sorted((each for each in scored if each.log_odds > _DOUBTFUL), key=lambda each: -each.log_odds)
    merged: list[Finding] = []
    for finding in likely:
        rivals = (other for other in likely if other.log_odds > min(0, finding.log_odds - 2))
        if any(_moved(footage, finding, other) or _moved(footage, other, finding) for other in rivals):
            continue
        for index, first in enumerate(merged):
            if first.view == finding.view and abs(first.time_s - finding.time_s) < _ONE_EVENT_S:
                if finding.log_odds > 0 and first.box.gap(finding.box) < first.box.side / 2:
                    merged[index] = first._replace(box=Box.enclosing((first.box, finding.box)))
                break
        else:
            merged.append(finding)
    return merged


def _moved(footage: Footage, gone: Finding, come: Finding) -> bool:
    if (gone.view, come.view) != (BEFORE, AFTER) or not -2 < come.time_s - gone.time_s < _ONE_EVENT_S:
        return False
    old, new = (
        np.array(cv2.mean(plate[each.box.padded(-0.2 * min(each.box.width, each.box.height)).slices])[:3])
        for plate, each in ((footage.before, gone), (footage.after, come))
    )
    sizes = sorted((gone.box.side, come.box.side))
    return sizes[1] < _SAME_SIZE * sizes[0] and bool(np.abs(old - new).max() < _SAME_COLOUR * (old.max() + 40))
