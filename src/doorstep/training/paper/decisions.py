"""From scores to decisions. Every threshold comes from the validation videos, in the same way for every system."""

import numpy as np

from doorstep.core.arrays import Array
from doorstep.evaluation.comparison import Decisions, best_threshold
from doorstep.training.paper.hearing import Heard


def holds_delivery(videos: list[Heard]) -> Array:
    return np.array([any(event.label == "delivery" for event in each.row.events) for each in videos])


def decide(videos: list[Heard], validation: list[Heard]) -> dict[str, Decisions]:
    """For each row of the tables."""
    true, everything = holds_delivery(validation), np.ones(len(videos), bool)
    rows = {}
    for name in validation[0].calls:
        known, calls = (np.array([each.calls[name] for each in group]) for group in (validation, videos))
        threshold, (scores, uncertainty, confidence) = best_threshold(known[:, 0], true), calls.T
        rows[name] = decisions = Decisions(scores, scores > threshold, everything)
        if name == "evidential":  # Table 4
            mistakes = known[(known[:, 0] > threshold) != true, 1]
            certain = uncertainty <= (mistakes.mean() if len(mistakes) else 1)
            probable = confidence.argsort(kind="stable").argsort() >= (~certain).sum()
            rows |= {"certain": decisions._replace(kept=certain), "probable": decisions._replace(kept=probable)}
    return rows | {"alerts": rows["fused"]._replace(predicted=np.array([each.alerted for each in videos]))}
