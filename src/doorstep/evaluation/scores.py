"""The figures that `doorstep eval` reports."""

from typing import Any

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.events import ALERTS, CLASSES, DELIVERY, Label
from doorstep.core.metrics import Counts, average_precision, calibration_error, precision_recall, ratio
from doorstep.evaluation.matching import ScannedVideo

_DOOR_VIEWS = ("doorbell", "porch")


def score(videos: list[ScannedVideo]) -> dict[str, Any]:
    """Ready for JSON. A figure with nothing to count is None."""
    events = {"all": _events(videos, ALERTS)} | {label: _events(videos, (label,)) for label in ALERTS}
    if doors := [video for video in videos if video.row.view in _DOOR_VIEWS]:
        events["door views"] = _events(doors, ALERTS)
    return {
        "events": events,
        "visits": _visits(videos),
        "videos": _videos(videos),
        "mistakes": [
            {"video": video.row.video.name, "kind": kind, "label": each.label, "time_s": each.time_s}
            for video in videos
            for kind, wrong in (
                ("miss", video.missed),
                ("false alert", [a.event for a in video.answers if a.is_false_alert]),
            )
            for each in wrong
        ],
    }


def curves(videos: list[ScannedVideo]) -> dict[str, tuple[Array, Array]]:
    """Precision and recall as the probability that counts as an alert falls."""
    answers = [answer for video in videos for answer in video.answers]
    result = {}
    for label in ALERTS:
        if count := sum(truth.label == label for video in videos for truth in video.row.events):
            scores = np.array([each.probabilities[CLASSES.index(label)] for each in answers])
            result[f"{label} events ({count})"] = precision_recall(
                scores, np.array([each.true_label == label for each in answers]), count
            )
    scores, true = _delivery_scores(videos)
    if true.any():
        result[f"videos with a delivery ({true.sum()})"] = precision_recall(scores, true, int(true.sum()))
    return result


def video_figures(scores: Array, predicted: Array, true: Array) -> dict[str, Any]:
    """The paper's (section 4.3)."""
    counts = Counts.of(predicted, true)
    return {
        "count": len(true),
        **vars(counts),
        "f1": counts.f1,
        "map": average_precision(scores, true),
        "fpr": ratio(counts.false_alerts, int((~true).sum())),
        "accuracy": ratio(int((predicted == true).sum()), len(true)),
    }


def _events(videos: list[ScannedVideo], labels: tuple[Label, ...]) -> dict[str, Any]:
    alerts = [answer for video in videos for answer in video.answers if answer.event.label in labels]
    errors = [abs(each.event.time_s - each.truth.time_s) for each in alerts if each.is_hit and each.truth]
    misses = sum(truth.label in labels for video in videos for truth in video.missed)
    counts = Counts(len(errors), len(alerts) - len(errors), misses)
    return vars(counts) | {
        "precision": counts.precision,
        "recall": counts.recall,
        "f1": counts.f1,
        "median_time_error_s": float(np.median(errors)) if errors else None,
    }


def _visits(videos: list[ScannedVideo]) -> dict[str, Any]:
    answers = [answer for video in videos for answer in video.answers]
    visits = {each.event.visit_id for each in answers}
    others = visits - {each.event.visit_id for each in answers if each.truth}
    unsure = {each.event.visit_id for each in answers if each.event.label == "unsure"}
    confidence = np.array([each.probabilities.max() for each in answers])
    return {
        "count": len(visits),
        "without_event": len(others),
        "unsure": len(unsure),
        "unsure_share": ratio(len(unsure), len(visits)),
        "false_alerts_per_100_other_visits": ratio(100 * sum(each.is_false_alert for each in answers), len(others)),
        "calibration_error": calibration_error(
            confidence, np.array([a.likeliest == a.true_label for a in answers], float)
        ),
    }


def _delivery_scores(videos: list[ScannedVideo]) -> tuple[Array, Array]:
    scores = [max((each.probabilities[DELIVERY] for each in video.answers), default=0.0) for video in videos]
    return np.array(scores), np.array(
        [any(each.label == "delivery" for each in video.row.events) for video in videos], bool
    )


def _videos(videos: list[ScannedVideo]) -> dict[str, Any]:
    """The paper's task (section 4.3): does a video hold a delivery? Then its Table 4: without uncertain videos."""
    scores, true = _delivery_scores(videos)

    def having(test: Any) -> Array:
        return np.array([any(map(test, video.answers)) for video in videos], bool)

    def figures(predicted: Array, kept: Array) -> dict[str, Any]:
        return video_figures(scores[kept], predicted[kept], true[kept])

    leaning, sure = (
        having(lambda each: each.likeliest == "delivery"),
        ~having(lambda each: each.event.label == "unsure"),
    )
    confidence = [min((each.probabilities.max() for each in video.answers), default=1.0) for video in videos]
    confident = np.argsort(np.argsort(confidence, kind="stable")) >= (~sure).sum()
    return {
        "all": figures(having(lambda each: each.event.label == "delivery"), np.ones(len(videos), bool)),
        "without unsure": figures(leaning, sure),
        "without as many of lowest probability": figures(leaning, confident),
    }
