"""Fusing the witnesses' evidence into verdicts.

The weights say how far each witness is believed. The action network's are not fitted: validation has only
rendered actors, and doing well on those says little about real ones, so a fit could trust it too much.
"""

import math
from dataclasses import dataclass

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.core.events import CLASSES, OTHER, Label
from doorstep.delivery.evidence import LOGIT_LIMIT, capped, evidence_for, probabilities, uncertainty
from doorstep.delivery.testimony import Testimony

_MOST_ACTION = 20.0
# Twice the action network's most, so that it never raises an alert over a floor that is seen to be unchanged.
_UNCHANGED_FLOOR = 40.0
_NO_PERSON = 40.0
_MOST_SCENE = 200.0
PLAIN_LOG_ODDS = 3.0
"""From here on, a change has eight times the most evidence that the action network can give."""
_MOST_ODDS = 40.0
# Of the values tried, this gave the best F1 on validation scenes.
_EVIDENCE_PER_ODDS = 50.0
# Odds that were fitted at the camera itself need no margin for a place unlike the rendered ones.
_EVIDENCE_PER_LEARNT_ODDS = 150.0
# Half of the training visits hold an event, and far fewer real ones do (the paper's users: one in 21).
EVENT_PRIOR = 0.25


@dataclass(frozen=True)
class Verdict:
    evidence: Array
    time_s: float
    box: Box | None = None
    testimony: Testimony | None = None

    @property
    def likeliest(self) -> Label:
        return CLASSES[int(self.evidence.argmax())]

    @property
    def probabilities(self) -> Array:
        return probabilities(self.evidence)

    @property
    def uncertainty(self) -> float:
        return uncertainty(self.evidence)

    def label(self, uncertainty_threshold: float) -> Label:
        return label_of(self.evidence, uncertainty_threshold)


def label_of(evidence: Array, uncertainty_threshold: float) -> Label:
    return "unsure" if uncertainty(evidence) > uncertainty_threshold else CLASSES[int(evidence.argmax())]


def weigh_action(evidence: Array) -> Array:
    return capped(evidence * np.array([1, EVENT_PRIOR, EVENT_PRIOR]), _MOST_ACTION)


def weigh_change(event: int, log_odds: float) -> Array:
    """The odds that an object appeared or vanished, or that none did. Even odds are no evidence."""
    odds = math.expm1(min(abs(log_odds), 20))
    return capped(evidence_for(event if log_odds > 0 else OTHER, _EVIDENCE_PER_ODDS * odds), _MOST_SCENE)


def weigh_floor(in_view: float) -> Array:
    return evidence_for(OTHER, _UNCHANGED_FLOOR * in_view)


def weigh_hands(log_odds: tuple[float, float]) -> Array:
    """From the log odds of a delivery and of a pickup."""
    return capped(_EVIDENCE_PER_ODDS * _lead(np.r_[0, np.log(EVENT_PRIOR) + log_odds]), _MOST_ODDS)


def weigh_learnt_odds(log_odds: Array) -> Array:
    """From each class's log odds against `other`, as fitted to one camera's own labels."""
    return capped(_EVIDENCE_PER_LEARNT_ODDS * _lead(log_odds), _MOST_SCENE)


def _lead(log_odds: Array) -> Array:
    """How far each class's odds against the others together are above even."""
    shares = np.exp(log_odds.clip(-LOGIT_LIMIT, LOGIT_LIMIT))
    return np.asarray((shares / (shares.sum() - shares) - 1).clip(min=0))


def weigh_mover(person_logit: float) -> Array:
    """A mover that is no person delivers nothing. That it is one says nothing either way."""
    return evidence_for(OTHER, _NO_PERSON * max(0.0, math.tanh(-person_logit / 4)))
