"""The shipped tiny-object models on real footage that they were not trained on."""

import pytest

from doorstep.datasets.sequences import read_clips
from doorstep.evaluation.spotting import Trial
from doorstep.tiny.model import SpotModel


def f1_of(model, clip):
    return Trial.of(model, clip).outcomes(model.card).counts(model.card.threshold).f1


@pytest.mark.parametrize(
    ("name", "sequence", "least_f1"),
    [
        ("ball", "ball-tennis-game1-clip1", 0.9),
        ("street", "surveillance-cdnet-pedestrians", 0.85),
        ("aerial", "aerial-kit-munichstreet04", 0.9),
        ("aerial", "aerial-wpafb-aoi02", 0.8),
    ],
)
def test_accuracy_holds_with_and_without_skipping(data, name, sequence, least_f1):
    (clip,) = (each for each in read_clips(data / "tiny/manifest.csv") if each.name == sequence)
    skipping, full = (f1_of(SpotModel.load(name, skip), clip) for skip in (True, False))
    assert skipping >= least_f1
    assert skipping == pytest.approx(full, abs=0.005)
