"""Action evidence: what the 3D network makes of a visit."""

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.events import BACKWARDS
from doorstep.delivery.clips import Framing, backwards, choose_shots, cut_clip
from doorstep.delivery.evidence import LOGIT_LIMIT
from doorstep.delivery.footage import Footage
from doorstep.models.runtime import Network


def action_evidence(network: Network, footage: Footage, framing: Framing) -> Array:
    """The clip is also shown mirrored and backwards. A real delivery then looks like a pickup; a fluke doesn't."""
    clip = cut_clip(footage, choose_shots(footage, framing))
    logits = (network(clip)[0] + network(backwards(clip)[:, :, ::-1])[0, BACKWARDS]) / 2
    return np.asarray(np.exp(logits.clip(-LOGIT_LIMIT, LOGIT_LIMIT)), float)


def closest_moment_s(footage: Footage) -> float:
    """When a parcel that is never seen at rest changed hands: as the visitor first came about their closest."""
    path = footage.visit.path
    largest = np.percentile([box.area for _, box in path], 90)
    close = [time_s for time_s, box in path if box.area >= 0.6 * largest]
    return min(close[0] + 1.5, close[len(close) // 2])
