"""Action evidence: what the 3D network makes of a visit."""

import math

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.events import BACKWARDS
from doorstep.delivery.clips import Framing, backwards, choose_shots, cut_clip
from doorstep.delivery.evidence import LOGIT_LIMIT
from doorstep.delivery.footage import Footage
from doorstep.delivery.scene import Glimpse
from doorstep.models.runtime import Network


def action_evidence(network: Network, footage: Footage, framing: Framing) -> Array:
    """The clip is also shown mirrored and backwards. A real delivery then looks like a pickup; a fluke doesn't."""
    clip = cut_clip(footage, choose_shots(footage, framing))
    logits = (network(clip)[0] + network(backwards(clip)[:, :, ::-1])[0, BACKWARDS]) / 2
    return np.asarray(np.exp(logits.clip(-LOGIT_LIMIT, LOGIT_LIMIT)), float)


def carried(glimpses: list[Glimpse]) -> tuple[float, float]:
    """The logits that the visitor came with a thing in their hands, and that they left with one.

    A body often hides what it carries away, so an empty look says less than a loaded one.
    """
    loads = np.array([each.load for each in glimpses])
    part = math.ceil(0.6 * len(loads))
    came, left = (float(np.sort(each)[-3:].mean()) for each in (loads[:part], loads[-part:]))
    return came, left


def closest_moment_s(footage: Footage) -> float:
    """When a parcel that is never seen at rest changed hands: as the visitor first came about their closest."""
    path = footage.visit.path
    largest = np.percentile([box.area for _, box in path], 90)
    close = [time_s for time_s, box in path if box.area >= 0.6 * largest]
    return min(close[0] + 1.5, close[len(close) // 2])
