"""The lasting changes that a visit made, with those that belong together merged."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from doorstep.core.boxes import Box
from doorstep.core.events import DELIVERY, PICKUP
from doorstep.delivery.cues import Cues, log_odds, read_cues
from doorstep.delivery.footage import Footage
from doorstep.delivery.model import Model
from doorstep.delivery.people import Steps, is_carrier
from doorstep.delivery.scene import AFTER, BEFORE
from doorstep.delivery.timing import find_handover

_LEAST_LOGIT = -2.0
# As a share of the picture's diagonal. Training shows no smaller parcel, and real specks are leaves and litter.
_LEAST_SIDE = 0.016
# Down to these log odds, the action network may still confirm a change.
_DOUBTFUL = -1.5
# In log odds. Leaves, drops and insects come to rest far more often than parcels that are thrown from out of reach.
# Validation scenes hold none of them, so the cues' fit can't weigh this.
_UNATTENDED = -3.0
# Parcels that one visit leaves within this time are one delivery.
_ONE_EVENT_S = 10.0
# Two views of one object: their sizes differ by less than this factor, and their mean colours by this share.
_SAME_SIZE, _SAME_COLOUR = 1.5, 0.12


class Finding(NamedTuple):
    view: int
    box: Box
    time_s: float
    cues: Cues
    attended: bool = True
    """A person was within reach when it came or went."""
    log_odds: float = 0.0

    @property
    def event(self) -> int:
        return DELIVERY if self.view == AFTER else PICKUP


def find(model: Model, footage: Footage) -> list[Finding]:
    return [
        Finding(
            change.view,
            change.box,
            handover.time_s,
            read_cues(model.scene, footage, change, handover),
            _is_attended(model, footage, handover.movers),
        )
        for change in model.scene.changes(footage)
        if change.logit > _LEAST_LOGIT
        and change.box.side >= _LEAST_SIDE * math.hypot(*footage.size_wh)
        and (handover := find_handover(footage, change))
    ]


def _is_attended(model: Model, footage: Footage, movers: Steps) -> bool:
    """Both networks must see a person. One is fooled by drops on the lens, and the other by plants and light."""
    return is_carrier(model.hands, footage, movers) and model.scene.is_person(footage, movers)


def weigh(findings: list[Finding], footage: Footage, weights: dict[str, float]) -> list[Finding]:
    """The findings that could be true, the surest first. A thing that was only moved is none."""
    scored = (
        each._replace(log_odds=log_odds(each.cues, weights) + (0 if each.attended else _UNATTENDED))
        for each in findings
    )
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
