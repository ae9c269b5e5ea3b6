"""Fitting the weights of the hands evidence, on validation scenes whose floor is hidden."""

from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from doorstep.core.arrays import Array
from doorstep.core.events import CLASSES, OTHER
from doorstep.core.parallel import map_on_cores
from doorstep.datasets.manifest import LabelledVideo
from doorstep.delivery.floor import glimpses_over_hidden_floor
from doorstep.delivery.hands import Carrying, HandsWeights
from doorstep.evaluation.scanning import load_once
from doorstep.models.archive import Archive
from doorstep.training.cue_fitting import draft_of
from doorstep.training.labelling.overlap import Extent
from doorstep.training.own_samples import visits_in

Example = tuple[Carrying, int]
_PULL = 0.3


def fit_hands_weights(rows: list[LabelledVideo], model: Archive) -> HandsWeights:
    with draft_of(model) as draft:
        videos = map_on_cores(partial(_examples, model=draft), rows, "Watching hands")
        return likeliest_weights([each for video in videos for each in video])


def likeliest_weights(examples: list[Example]) -> HandsWeights:
    start = np.array(HandsWeights())

    def loss(values: Array) -> float:
        weights = HandsWeights(*values)
        surprise = sum(
            -log_softmax([0, *np.logaddexp.reduce(carrying.log_odds(weights), axis=1)])[label]
            for carrying, label in examples
        )
        return float(surprise + _PULL * np.square((values - start) / start.clip(min=1)).sum())

    bounds = [(1 if name == "echo" else None, None) for name in HandsWeights._fields]
    return HandsWeights(*minimize(loss, start, bounds=bounds).x.round(3).tolist())


def _examples(row: LabelledVideo, model: Path) -> list[Example]:
    """A visit with two events fits none of the stories."""
    loaded, examples = load_once(model), []
    for footage in visits_in(row.video, loaded):
        labels = [CLASSES.index(label) for label, time_s in row.events if Extent.of_visit(footage).spans(time_s)]
        if len(labels) < 2 and (seen := glimpses_over_hidden_floor(loaded, footage)):
            examples.append((Carrying.of(seen), labels[0] if labels else OTHER))
    return examples
