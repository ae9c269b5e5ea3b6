"""The shipped tiny-object models on real footage that they were not trained on."""

import pytest

from doorstep.datasets.sequences import read_clips
from doorstep.evaluation.spot_variants import VARIANTS
from doorstep.evaluation.spotting import Trial
from doorstep.tiny.model import SpotModel


def clip_of(data, sequence):
    (clip,) = (each for each in read_clips(data / "tiny/manifest.csv") if each.name == sequence)
    return clip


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
    skipping, full = (f1_of(SpotModel.load(name, skip), clip_of(data, sequence)) for skip in (True, False))
    assert skipping >= least_f1
    assert skipping == pytest.approx(full, abs=0.005)


@pytest.mark.parametrize(
    ("name", "sequence", "variant"),
    [
        ("aerial", "aerial-kit-munichstreet04", "half the size"),
        ("aerial", "aerial-wpafb-aoi02", "1.5 times the size"),
        pytest.param("street", "surveillance-cdnet-pedestrians", "1.5 times the size", marks=pytest.mark.long),
        pytest.param("street", "surveillance-cdnet-pedestrians", "half the size", marks=pytest.mark.long),
    ],
)
def test_another_size_costs_no_accuracy(data, name, sequence, variant):
    model = SpotModel.load(name)
    plain = Trial.of(model, clip_of(data, sequence))
    (changed,) = VARIANTS[variant].scenes(model, [plain]).values()
    threshold = model.card.threshold
    assert changed.counts(threshold).f1 >= plain.outcomes(model.card).counts(threshold).f1 - 0.015
