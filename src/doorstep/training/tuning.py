"""Fitting a base model to the user's videos, and keeping only the changes that help on videos they never saw."""

import logging
from pathlib import Path

import numpy as np

from doorstep.core.events import CLASSES
from doorstep.datasets.manifest import LabelledVideo
from doorstep.delivery.cues import Cues, log_odds
from doorstep.delivery.findings import find, weigh
from doorstep.evaluation.matching import ScannedVideo
from doorstep.evaluation.scanning import load_once, scan_every
from doorstep.models.archive import Archive
from doorstep.training.cue_fitting import draft_of, fitted_weights
from doorstep.training.labelling.overlap import Extent
from doorstep.training.own_samples import visits_in

# A change that is seen this close to a labelled time is that event's.
_SAME_TIME_S = 3.0

_log = logging.getLogger(__name__)


def best_of_tuning(
    tuned: Archive, base: Archive, train: list[LabelledVideo], validation: list[LabelledVideo]
) -> Archive:
    """The base's uncertainty threshold stays: the mean of a handful of mistakes could be anything."""
    untuned = Archive(tuned.card.model_copy(update={"framing": base.card.framing}), base.graphs)
    weights = {"cue_weights": fitted_weights(_examples, train, base, base.card.cue_weights, hold_bias=True)}
    candidates = {
        "the base model": untuned,
        "tuned action network": tuned,
        "refitted scene cues": Archive(untuned.card.model_copy(update=weights), untuned.graphs),
        "both": Archive(tuned.card.model_copy(update=weights), tuned.graphs),
    }
    _log.info("Mistakes on %d validation videos:", len(validation))
    costs = {}
    for name, model in candidates.items():
        costs[name] = _cost(scan_with(model, validation))
        _log.info("  %-22s %d (log loss %.3f)", name, *costs[name])
    best = min(costs, key=costs.__getitem__)
    _log.info("Keeping: %s", best if candidates[best] is not untuned else "the base model, since tuning didn't help")
    return candidates[best]


def scan_with(model: Archive, rows: list[LabelledVideo]) -> list[ScannedVideo]:
    with draft_of(model) as draft:
        return scan_every(rows, draft)


def _cost(videos: list[ScannedVideo]) -> tuple[int, float]:
    """Misses and false alerts. Ties, which are common on few videos, go by the probability of the true labels."""
    answers = [answer for video in videos for answer in video.answers]
    surprise = [-np.log(each.probabilities[CLASSES.index(each.true_label)]) for each in answers]
    mistakes = sum(len(video.missed) for video in videos) + sum(each.is_false_alert for each in answers)
    return mistakes, float(np.mean(surprise or [0]))


def _examples(row: LabelledVideo, model: Path) -> list[tuple[Cues, bool]]:
    """The likeliest change at the time of each event, and the changes that could alert where there was none."""
    loaded, examples = load_once(model), []
    weights = loaded.card.cue_weights
    for footage in visits_in(row.video, loaded):
        findings = find(loaded, footage)
        events = [event for event in row.events if Extent.of_visit(footage).spans(event.time_s)]
        for label, time_s in events:
            near = [f for f in findings if CLASSES[f.event] == label and abs(f.time_s - time_s) <= _SAME_TIME_S]
            if near:
                examples.append((max((each.cues for each in near), key=lambda cues: log_odds(cues, weights)), True))
        labelled = {event.label for event in events}
        examples += [(f.cues, False) for f in weigh(findings, footage, weights) if CLASSES[f.event] not in labelled]
    return examples
