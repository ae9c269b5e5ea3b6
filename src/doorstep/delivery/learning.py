"""Fitting a camera's habits to the verdicts that its user confirmed or corrected. It needs only NumPy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.events import CLASSES, Label
from doorstep.delivery.habits import TRAITS, Habits, witnessed
from doorstep.delivery.testimony import Testimony
from doorstep.delivery.verdicts import label_of

LEAST_LABELS = 8
MOST_LABELS = 2000
"""Older ones are left out."""
_FOLDS = 20
# The standard deviation of each weight before any label is seen: a few corrections can turn a doubtful verdict.
_PRIOR_SPREAD = 2.0
_NEWTON_STEPS = 25

Example = tuple[Testimony, Label]


class Lesson(NamedTuple):
    habits: Habits | None
    """None unless they make fewer mistakes than the model alone."""
    labels: int
    mistakes_before: int
    mistakes_after: int
    """Each label is judged by habits that were fitted without it. `unsure` is a mistake."""


def learn(examples: Sequence[Example], uncertainty_threshold: float) -> Lesson:
    """`examples` are one camera's, oldest first, labelled `delivery`, `pickup` or `other`."""
    examples = examples[-MOST_LABELS:]
    before = mistakes(examples, None, uncertainty_threshold)
    if len(examples) < LEAST_LABELS:
        return Lesson(None, len(examples), before, before)
    start, inputs = map(np.stack, zip(*(witnessed(each) for each, _ in examples), strict=True))
    true = np.eye(len(CLASSES))[[CLASSES.index(label) for _, label in examples]]
    folds, after = np.arange(len(examples)) % _FOLDS, 0
    for fold in np.unique(folds):
        seen = folds != fold
        habits = _fit(inputs[seen], start[seen], true[seen])
        after += mistakes(examples[fold::_FOLDS], habits, uncertainty_threshold)
    return Lesson(_fit(inputs, start, true) if after < before else None, len(examples), before, after)


def mistakes(examples: Sequence[Example], habits: Habits | None, uncertainty_threshold: float) -> int:
    """Without habits, those of the model alone."""
    return sum(
        label_of(habits.evidence(each) if habits else np.array(each.evidence), uncertainty_threshold) != label
        for each, label in examples
    )


def _fit(inputs: Array, start: Array, true: Array) -> Habits:
    """Multinomial logistic regression on top of the witnesses' own log odds, by damped Newton steps."""
    weights = np.zeros(TRAITS)
    for _ in range(_NEWTON_STEPS):
        logits = start + inputs @ weights
        p = np.exp(logits - logits.max(axis=1, keepdims=True))
        p /= p.sum(axis=1, keepdims=True)
        centred = (inputs - np.einsum("nc,nct->nt", p, inputs)[:, None]).reshape(-1, TRAITS)
        gradient = np.einsum("nc,nct->t", p - true, inputs) + weights / _PRIOR_SPREAD**2
        curvature = centred.T @ (p.reshape(-1, 1) * centred) + np.eye(TRAITS) / _PRIOR_SPREAD**2
        step = np.linalg.solve(curvature, gradient)
        weights -= step / max(1.0, float(np.linalg.norm(step)))
    return Habits(weights=tuple(weights.round(4)))
