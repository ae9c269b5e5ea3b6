"""Fitting the weights of the scene cues on validation scenes."""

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
from doorstep.delivery.footage import FRAME_PIXELS, FRAMES_PER_S, Footage
from doorstep.evaluation.scanning import load_once
from doorstep.pipeline.cutter import VisitCutter
from doorstep.synth.items import RESTING
from doorstep.synth.scenes import Truth
from doorstep.video.reader import VideoReader

PRIOR_WEIGHTS = dict.fromkeys(Cues._fields, 0.5) | {"looks": 1.0, "bias": 0.0}
"""What the fit is pulled towards. A cue that validation seldom shows keeps about this weight."""
_PULL = 4.0
_LEAST_COVER = 0.2


def fit_cue_weights(rows: list[LabelledVideo], model: Path) -> dict[str, float]:
    # A parcel that is only moved does vanish from one spot and appear in another. findings.py pairs those up.
    rows = [row for row in rows if row.notes["story"] != "nudges_parcel"]
    examples = [
        each for video in map_on_cores(partial(_examples, model=model), rows, "Weighing cues") for each in video
    ]
    cues = np.array([(*cues, 1.0) for cues, _ in examples]).reshape(-1, len(PRIOR_WEIGHTS))
    weights = fit_logistic(cues, np.array([true for _, true in examples], float))
    return {name: round(float(weight), 3) for name, weight in zip(PRIOR_WEIGHTS, weights, strict=True)}


def fit_logistic(cues: Array, true: Array, towards: dict[str, float] = PRIOR_WEIGHTS, hold_bias: bool = False) -> Array:
    """The weights are pulled `towards` others. None may be negative but the bias, which is last."""
    prior = np.array(list(towards.values()))
    pull = np.r_[np.full(len(prior) - 1, _PULL), _PULL if hold_bias else 1e-3]

    def loss(weights: Array) -> tuple[float, Array]:
        logits, drift = cues @ weights, weights - prior
        value = np.logaddexp(0, logits).sum() - logits @ true + pull @ drift**2 / 2
        return value, cues.T @ (expit(logits) - true) + pull * drift

    return np.asarray(minimize(loss, prior, jac=True, bounds=[*[(0, None)] * (len(prior) - 1), (None, None)]).x)


def _examples(row: LabelledVideo, model: Path) -> list[tuple[Cues, bool]]:
    witness, truth = load_once(model).scene, Truth.load(row.video)
    with VideoReader(row.video) as reader:
        visits = VisitCutter(witness.still_there).run(reader.frames(FRAMES_PER_S, FRAME_PIXELS))
        return [(each.cues, _is_true(each, footage, truth)) for footage in visits for each in find(witness, footage)]


def _is_true(finding: Finding, footage: Footage, truth: Truth) -> bool:
    """Whether its box shows a prop that is at rest at one end of the visit and not at the other."""
    ends = truth.index(footage.frames[0].time_s), truth.index(footage.frames[-1].time_s)
    own, other = ends[finding.view], ends[1 - finding.view]
    changed = RESTING + np.flatnonzero(truth.at_rest[own] & ~truth.at_rest[other])
    window = truth.codes[max(0, own - FRAMES_PER_S) : own + FRAMES_PER_S][:, *finding.box.scaled(0.5).slices]
    return bool(window.size and np.isin(window, changed).mean(axis=(1, 2)).max() >= _LEAST_COVER)
