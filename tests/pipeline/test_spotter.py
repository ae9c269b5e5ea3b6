"""The shipped tiny-object models on real footage that they were not trained on."""

import pytest

from doorstep.datasets.sequences import read_clips
from doorstep.evaluation.spotting import Trial
from doorstep.tiny.model import SpotModel


@pytest.mark.parametrize(
    ("name", "sequence", "least_f1"),
    [
        ("ball", "ball-tennis-game1-clip1", 0.9),
        ("street", "surveillance-cdnet-pedestrians", 0.85),
        ("aerial", "aerial-kit-munichstreet04", 0.9),
    ],
)
def test_accuracy_holds(data, name, sequence, least_f1):
    (clip,) = (each for each in read_clips(data / "tiny/manifest.csv") if each.name == sequence)
    model = SpotModel.load(name)
    assert Trial.of(model, clip).outcomes(model.card).counts(model.card.threshold).f1 >= least_f1
