"""Which verdict answers which labelled event."""

from dataclasses import dataclass
from typing import NamedTuple

from doorstep.core.arrays import Array
from doorstep.core.events import ALERTS, CLASSES, Event, Label
from doorstep.datasets.manifest import LABEL_SLACK_S, LabelledVideo, TrueEvent


class Answer(NamedTuple):
    event: Event
    probabilities: Array
    truth: TrueEvent | None = None

    @property
    def likeliest(self) -> Label:
        return CLASSES[int(self.probabilities.argmax())]

    @property
    def true_label(self) -> Label:
        return self.truth.label if self.truth else "other"

    @property
    def is_hit(self) -> bool:
        return self.truth is not None and self.event.label == self.truth.label

    @property
    def is_false_alert(self) -> bool:
        return self.event.label in ALERTS and not self.is_hit


@dataclass(frozen=True)
class ScannedVideo:
    row: LabelledVideo
    answers: list[Answer]

    @property
    def missed(self) -> list[TrueEvent]:
        return [
            truth for truth in self.row.events if not any(each.is_hit and each.truth is truth for each in self.answers)
        ]


def match(row: LabelledVideo, answers: list[Answer]) -> ScannedVideo:
    """Each labelled event goes to one verdict whose visit spans it, so a second alert for it is a false one.

    Verdicts with its label come first, then unsure ones that lean that way, then the rest; the nearest in time wins.
    """
    pairs = [
        (
            (
                answer.event.label != truth.label,
                answer.likeliest != truth.label,
                abs(answer.event.time_s - truth.time_s),
            ),
            a,
            t,
        )
        for a, answer in enumerate(answers)
        for t, truth in enumerate(row.events)
        if answer.event.start_s - LABEL_SLACK_S <= truth.time_s <= answer.event.end_s + LABEL_SLACK_S
    ]
    given: dict[int, int] = {}
    for _, a, t in sorted(pairs):
        if a not in given and t not in given.values():
            given[a] = t
    return ScannedVideo(
        row, [each._replace(truth=row.events[given[a]]) if a in given else each for a, each in enumerate(answers)]
    )
