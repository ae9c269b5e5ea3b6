"""Dirichlet evidence over (other, delivery, pickup), as in the delivery paper's section 3.2.4.

    alpha = evidence + 1,    S = sum(alpha),    p = alpha / S,    u = K / S

Witnesses are fused by adding their evidence.
"""

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.events import CLASSES

LOGIT_LIMIT = 10.0
"""Evidence is exp(logit), with logits clamped as in the paper's reference 2."""


def evidence_for(index: int, amount: float) -> Array:
    return np.asarray(np.eye(len(CLASSES))[index] * amount)


def capped(evidence: Array, most: float) -> Array:
    """Keep the proportions, but let the total only approach `most`: no witness is infinitely credible."""
    return np.asarray(evidence * most / (most + evidence.sum()))


def probabilities(evidence: Array) -> Array:
    return np.asarray((evidence + 1) / (evidence + 1).sum())


def uncertainty(evidence: Array) -> float:
    return len(evidence) / float((evidence + 1).sum())
