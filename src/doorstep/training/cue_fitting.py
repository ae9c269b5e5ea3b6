"""Fitting the weights of the scene cues on validation scenes."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from doorstep.core.arrays import Array
from doorstep.core.parallel import map_on_cores
from doorstep.datasets.manifest import LabelledVideo
from doorstep.delivery.cues import Cues
from doorstep.delivery.findings import Finding, find
from doorstep.delivery.footage import FRAMES_PER_S, Footage
from doorstep.evaluation.scanning import load_once
from doorstep.models.archive import Archive
from doorstep.synth.items import RESTING
from doorstep.synth.scenes import Truth
from doorstep.training.own_samples import visits_in

PRIOR_WEIGHTS = dict.fromkeys(Cues._fields, 0.5) | {"looks": 1.0, "bias": 0.0}
"""What the fit is pulled towards. A cue that validation seldom shows keeps about this weight."""
_PULL = 4.0
_LEAST_COVER = 0.2


def fit_cue_weights(rows: list[LabelledVideo], model: Archive) -> dict[str, float]:
    # A parcel that is only moved does vanish from one spot and appear in another. findings.py pairs those up.
    rows = [row for row in rows if row.notes["story"] != "nudges_parcel"]
    return fitted_weights(_examples, rows, model, PRIOR_WEIGHTS, hold_bias=False)


def fitted_weights(
    examples_of: Callable[..., list[tuple[Cues, bool]]],
    rows: list[LabelledVideo],
    model: Archive,
    towards: dict[str, float],
    hold_bias: bool,
) -> dict[str, float]:
    """`examples_of(row, model=path)` gives the cues of each change in a video, and whether it was a parcel."""
    with draft_of(model) as draft:
        videos = map_on_cores(partial(examples_of, model=draft), rows, "Weighing cues")
        examples = [each for video in videos for each in video]
    names = (*Cues._fields, "bias")
    cues = np.array([(*cues, 1.0) for cues, _ in examples]).reshape(-1, len(names))
    true, prior = np.array([true for _, true in examples], float), np.array([towards[name] for name in names])
    weights = _fit_logistic(cues, true, prior, hold_bias)
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


@contextmanager
def draft_of(model: Archive) -> Iterator[Path]:
    """As a file, for worker processes to load."""
    with tempfile.TemporaryDirectory() as folder:
        model.save(draft := Path(folder, "draft"))
        yield draft


def _fit_logistic(cues: Array, true: Array, prior: Array, hold_bias: bool) -> Array:
    """The weights are pulled towards `prior`. None may be negative but the bias, which is last."""
    pull = np.r_[np.full(len(prior) - 1, _PULL), _PULL if hold_bias else 1e-3]

    def loss(weights: Array) -> tuple[float, Array]:
        logits, drift = cues @ weights, weights - prior
        value = np.logaddexp(0, logits).sum() - logits @ true + pull @ drift**2 / 2
        return value, cues.T @ (expit(logits) - true) + pull * drift

    return np.asarray(minimize(loss, prior, jac=True, bounds=[*[(0, None)] * (len(prior) - 1), (None, None)]).x)


def _examples(row: LabelledVideo, model: Path) -> list[tuple[Cues, bool]]:
    loaded, truth = load_once(model), Truth.load(row.video)
    visits = visits_in(row.video, loaded)
    return [(each.cues, _is_true(each, footage, truth)) for footage in visits for each in find(loaded, footage)]


def _is_true(finding: Finding, footage: Footage, truth: Truth) -> bool:
    """Whether its box shows a prop that is at rest at one end of the visit and not at the other."""
    ends = truth.index(footage.frames[0].time_s), truth.index(footage.frames[-1].time_s)
    own, other = ends[finding.view], ends[1 - finding.view]
    changed = RESTING + np.flatnonzero(truth.at_rest[own] & ~truth.at_rest[other])
    window = truth.codes[max(0, own - FRAMES_PER_S) : own + FRAMES_PER_S][:, *finding.box.scaled(0.5).slices]
    return bool(window.size and np.isin(window, changed).mean(axis=(1, 2)).max() >= _LEAST_COVER)
