"""Comparing systems that give each video a delivery score, with intervals bootstrapped over cameras."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.metrics import precision_recall
from doorstep.evaluation.scores import video_figures

FIGURES = ("f1", "map", "fpr", "accuracy")
_RESAMPLES = 1000


class Decisions(NamedTuple):
    """One system's, for each video."""

    scores: Array
    predicted: Array
    kept: Array
    """False where it abstains."""


class Estimate(NamedTuple):
    """A figure and its 95% interval. All are NaN where there is nothing to count."""

    value: float
    low: float
    high: float


def best_threshold(scores: Array, true: Array) -> float:
    """The one with the highest F1, halfway down to the next score. Videos above it are called deliveries."""
    precision, recall = precision_recall(scores, true, int(true.sum()))
    levels = np.r_[np.unique(scores)[::-1], 0]
    best = int(np.argmax(precision * recall / np.maximum(precision + recall, 1e-12)))
    return float(levels[best : best + 2].mean())


class Bootstrap:
    """Videos of one camera are alike, so whole cameras are drawn. All systems get the same draws, which pairs them."""

    def __init__(self, true: Array, cameras: Sequence[str]) -> None:
        groups = [np.flatnonzero(np.array(cameras) == camera) for camera in dict.fromkeys(cameras)]
        picks = np.random.default_rng(0).integers(len(groups), size=(_RESAMPLES, len(groups)))
        self._true = true
        self._draws = [np.arange(len(true)), *(np.concatenate([groups[n] for n in pick]) for pick in picks)]

    def figures(self, decisions: Decisions) -> dict[str, Array]:
        """Each figure on the videos as they are, and then on every draw. Subtract two systems' for a gain."""
        scores, predicted, kept = decisions
        chosen = (draw[kept[draw]] for draw in self._draws)
        results = [video_figures(scores[each], predicted[each], self._true[each]) for each in chosen]
        return {name: np.array([each[name] for each in results], float) for name in FIGURES}


def estimate(values: Array) -> Estimate:
    drawn = values[1:][~np.isnan(values[1:])]
    return Estimate(float(values[0]), *(np.percentile(drawn, (2.5, 97.5)).tolist() if len(drawn) else [np.nan] * 2))
