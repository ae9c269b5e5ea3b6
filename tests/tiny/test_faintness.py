import numpy as np
import pytest

from doorstep.tiny.boxes import Found
from doorstep.tiny.faintness import detect_in_faint
from doorstep.tiny.settings import Look


def seen_and_scored(grey, difference=7):
    """What the network is given, and what becomes of its score of a half."""
    seen = []

    def detect(stack):
        seen.append(stack)
        return Found(np.zeros((1, 4)), np.array([0.5]), np.zeros(1, int))

    stack = np.dstack((np.full_like(grey, 2 * difference), grey, np.zeros_like(grey), 0 * grey)).astype(np.uint8)
    score = detect_in_faint(detect, stack, Look(least_contrast=25, difference=7)).scores[0]
    return seen[0], score


def test_crisp_footage_is_left_alone():
    grey = np.random.default_rng(0).integers(0, 255, (64, 64))
    seen, score = seen_and_scored(grey)
    assert np.array_equal(seen[..., 1], grey)
    assert score == 0.5


def test_dim_footage_is_stretched_with_its_differences():
    seen, score = seen_and_scored(np.random.default_rng(0).normal(30, 12.5, (256, 256)).clip(0), difference=5)
    assert seen[..., 1].std() == pytest.approx(25, abs=1)
    assert seen[0, 0, [0, 2, 3]].tolist() == [20, 0, 0]
    assert score == 0.5


@pytest.mark.parametrize(("difference", "score"), [(20, 0.5), (3.5, 0.619), (1, 0.725), (0, 0.725)])
def test_scores_are_raised_within_a_limit_where_the_frames_differ_less(difference, score):
    grey = np.random.default_rng(0).integers(0, 255, (64, 64))
    assert seen_and_scored(grey, difference)[1] == pytest.approx(score, abs=0.001)
