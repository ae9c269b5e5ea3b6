from pathlib import Path

import numpy as np
import pytest

from doorstep.core.events import CLASSES, Event
from doorstep.datasets.manifest import LabelledVideo, TrueEvent
from doorstep.evaluation.matching import Answer, match
from doorstep.evaluation.scores import score


def video(truths, *verdicts):
    """Each verdict is a label and a time, in a visit of its own that lasts 4 s."""
    answers = [
        Answer(
            Event("", f"{truths}{verdicts}{n}", "", label, time_s - 2, time_s + 2, time_s, 0.8, 0.1, None),
            0.1 + 0.7 * np.eye(3)[CLASSES.index("delivery" if label == "unsure" else label)],
        )
        for n, (label, time_s) in enumerate(verdicts)
    ]
    return match(LabelledVideo(Path("a.mp4"), tuple(TrueEvent(*each) for each in truths)), answers)


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ([("delivery", 6)], (1, 0, 0)),
        ([("other", 5), ("delivery", 6)], (1, 0, 0)),
        ([("delivery", 5), ("delivery", 6)], (1, 1, 0)),
        ([("unsure", 5)], (0, 0, 1)),
        ([("pickup", 5)], (0, 1, 1)),
        ([("delivery", 20)], (0, 1, 1)),
        ([], (0, 0, 1)),
    ],
)
def test_hits_false_alerts_and_misses_of_one_delivery(verdicts, expected):
    counts = score([video([("delivery", 5)], *verdicts)])["events"]["all"]
    assert (counts["hits"], counts["false_alerts"], counts["misses"]) == expected


def test_video_and_visit_figures_of_a_worked_example():
    scores = score(
        [
            video([("delivery", 5)], ("delivery", 5)),
            video([("delivery", 5)], ("unsure", 5)),
            video([], ("delivery", 5), ("other", 20)),
            video([], ("other", 5), ("other", 20)),
        ]
    )
    everything = scores["videos"]["all"]
    assert [everything[name] for name in ("f1", "fpr", "accuracy", "map")] == pytest.approx([0.5, 0.5, 0.5, 2 / 3])
    assert scores["videos"]["without unsure"]["count"] == 3
    assert scores["visits"]["false_alerts_per_100_other_visits"] == 25
    assert scores["visits"]["unsure_share"] == 1 / 6
