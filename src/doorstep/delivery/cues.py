"""What speaks for and against a change being a parcel. A pair of pictures can't tell all of it.

A logistic regression, fitted on validation scenes and stored in the model's card, weighs the cues.
"""

import math
from typing import NamedTuple

import numpy as np

from doorstep.core.boxes import Box
from doorstep.delivery.footage import FRAMES_PER_S, Footage
from doorstep.delivery.scene import Change, SceneWitness
from doorstep.delivery.timing import Handover

_LONG_REST_S = 3.0
# Parcels are between these shares of their carrier's size.
_SMALL, _LARGE = 0.15, 0.6
_EDGE_PX = 3


class Cues(NamedTuple):
    """Each is in the range of a logit, and larger means likelier a parcel, so that no weight is negative."""

    looks: float
    no_person: float
    """From further back, it is not part of a person."""
    spot_was_clear: float
    """In the other view nobody stands in front of the spot."""
    rest: float
    vacancy: float
    """The spot was seen empty for a while. What only hid it from the lens moves on."""
    stillness: float
    lasting: float
    large_enough: float
    """What the picture's edge cuts counts as twice the size that shows."""
    small_enough: float
    near: float
    whole: float
    """The picture's edge doesn't cut it."""
    alone: float
    """Its surroundings are unchanged."""


def read_cues(witness: SceneWitness, footage: Footage, change: Change, handover: Handover) -> Cues:
    box, (width, height) = change.box, footage.size_wh
    people, near_people = (witness.people_at(footage, box, at_the_lens) for at_the_lens in (False, True))
    carrier = float(np.percentile([mover.side for _, mover in handover.movers], 75))
    inner = Box(0, 0, width, height).padded(-_EDGE_PX)
    is_cut = Box.enclosing((box, inner)) != inner
    return Cues(
        looks=float(np.clip(change.logit, -6, 6)),
        no_person=-float(np.clip(people[change.view], 0, 4)),
        spot_was_clear=-float(np.clip(max(people[1 - change.view], near_people[1 - change.view]), 0, 4)),
        rest=math.log(min(handover.rest_s, _LONG_REST_S)),
        vacancy=math.log(min(handover.empty_s + 1 / FRAMES_PER_S, _LONG_REST_S) / _LONG_REST_S),
        stillness=-10 * max(handover.unrest, 0.05),
        lasting=-handover.relapses,
        large_enough=3 * min(0, math.log((1 + is_cut) * box.side / carrier / _SMALL)),
        small_enough=3 * min(0, math.log(_LARGE * carrier / box.side)),
        near=-5 * min(mover.gap(box) / mover.side for _, mover in handover.movers),
        whole=-float(is_cut),
        alone=-5 * _changed_around(footage, box),
    )


def log_odds(cues: Cues, weights: dict[str, float]) -> float:
    return weights["bias"] + sum(weights[name] * float(value) for name, value in cues._asdict().items())


def _changed_around(footage: Footage, box: Box) -> float:
    """The share of a ring around the box that changed too."""
    outer, inner = (
        footage.changed[box.padded(margin * box.side).scaled(footage.frame_scale).slices] for margin in (0.8, 0.15)
    )
    return float(outer.sum() - inner.sum()) / max(1, outer.size - inner.size)
