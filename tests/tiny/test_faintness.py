import numpy as np
import pytest

from doorstep.tiny.boxes import Found
from doorstep.tiny.faintness import detect_in_faint
from doorstep.tiny.settings import Look


def seen_and_scored(grey):
    """What the network is given, and what becomes of its score of a half."""
    seen = []

    def detect(stack):
        seen.append(stack)
        return Found(np.zeros((1, 4)), np.array([0.5]), np.zeros(1, int))

    stack = np.dstack((np.full_like(grey, 10), grey, np.zeros_like(grey), np.zeros_like(grey))).astype(np.uint8)
    score = detect_in_faint(detect, stack, Look(least_contrast=25, detail=9)).scores[0]
    return seen[0], score


def test_crisp_footage_is_left_alone():
    grey = np.random.default_rng(0).integers(0, 255, (64, 64))
    seen, score = seen_and_scored(grey)
    assert np.array_equal(seen[..., 1], grey)
    assert score == 0.5


def test_dim_footage_is_stretched_with_its_differences():
    seen, score = seen_and_scored(np.random.default_rng(0).normal(30, 12.5, (256, 256)).clip(0))
    assert seen[..., 1].std() == pytest.approx(25, abs=1)
    assert seen[0, 0, [0, 2, 3]].tolist() == [20, 0, 0]
    assert score == 0.5


@pytest.mark.parametrize("grey", [np.tile(np.arange(256), (64, 1)), np.zeros((64, 64))], ids=["soft", "blank"])
def test_scores_in_soft_footage_are_raised_within_a_limit(grey):
    assert seen_and_scored(grey)[1] == pytest.approx(0.648, abs=0.001)
