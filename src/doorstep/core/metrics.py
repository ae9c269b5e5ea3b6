"""Scores of a detector."""

from dataclasses import dataclass

import numpy as np

from doorstep.core.arrays import Array


def ratio(part: float, whole: float) -> float | None:
    """None where there is nothing to count."""
    return part / whole if whole else None


@dataclass(frozen=True)
class Counts:
    hits: int
    false_alerts: int
    misses: int

    @classmethod
    def of(cls, predicted: Array, true: Array) -> "Counts":
        return cls(int((predicted & true).sum()), int((predicted & ~true).sum()), int((~predicted & true).sum()))

    @property
    def precision(self) -> float | None:
        return ratio(self.hits, self.hits + self.false_alerts)

    @property
    def recall(self) -> float | None:
        return ratio(self.hits, self.hits + self.misses)

    @property
    def f1(self) -> float | None:
        return ratio(2 * self.hits, 2 * self.hits + self.false_alerts + self.misses)


def precision_recall(scores: Array, true: Array, positives: int) -> tuple[Array, Array]:
    """One point for each distinct score, from the highest down. `positives` also counts those never scored."""
    order = np.argsort(-scores, kind="stable")
    last_of_tie = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    hits = np.cumsum(true[order])[last_of_tie]
    return hits / (last_of_tie + 1), hits / max(positives, 1)


def average_precision(scores: Array, true: Array) -> float | None:
    precision, recall = precision_recall(scores, true, int(true.sum()))
    return float(precision @ np.diff(recall, prepend=0)) if true.any() else None


def calibration_error(confidence: Array, right: Array, bins: int = 10) -> float | None:
    """The expected calibration error: how far confidence is from accuracy, over bins of equal width."""
    gaps = np.bincount(np.minimum(confidence * bins, bins - 1).astype(int), confidence - right)
    return ratio(float(np.abs(gaps).sum()), len(confidence))
