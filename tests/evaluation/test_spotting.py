import numpy as np
import pytest

from doorstep.core.metrics import Counts
from doorstep.evaluation.spotting import judge
from doorstep.evaluation.truth import Truth
from doorstep.tiny.boxes import Found
from doorstep.tiny.settings import Scoring


def judged(found, true, scoring, moves_px=None):
    """Squares, as their left edge and side. What was found also has a score."""

    def boxes(rows):
        return np.array([(x, 0, x + side, side) for x, side, *_ in rows], float).reshape(-1, 4)

    own = Found(boxes(found), np.array([row[2] for row in found]), np.zeros(len(found), int))
    moves = np.array(moves_px or [np.inf] * len(true))
    return judge({1: own}, {1: Truth(boxes(true), np.zeros(len(true), int), np.ones(len(true), bool), moves)}, scoring)


@pytest.mark.parametrize(
    ("scoring", "shift", "hits"),
    [(Scoring(), 9.9, 1), (Scoring(), 10.1, 0), (Scoring(within_px=16), 16, 1), (Scoring(within_px=16), 16.1, 0)],
)
def test_a_hit_ends_at_iou_one_half_or_at_the_distance(scoring, shift, hits):
    assert judged([(shift, 30, 0.9)], [(0, 30)], scoring).counts(0.5) == Counts(hits, 1 - hits, 1 - hits)


def test_a_label_is_hit_once_and_by_the_surer_detection():
    outcomes = judged([(0, 30, 0.3), (5, 30, 0.9)], [(0, 30)], Scoring())
    assert (outcomes.counts(0.5), outcomes.counts(0.2)) == (Counts(1, 0, 0), Counts(1, 1, 0))
    assert [each.tolist() for each in outcomes.curves()] == [[1, 0.5], [1, 1], [0, 1]]


def test_a_parked_car_is_neither_a_hit_nor_a_miss():
    scoring = Scoring(within_px=20, least_move_px=4)
    assert judged([(0, 9, 0.9)], [(0, 9), (100, 9), (200, 9)], scoring, [1, 3.9, 4]).counts(0.5) == Counts(0, 0, 1)


def test_small_objects_are_scored_alone():
    outcomes = judged([(0, 50, 0.9), (300, 8, 0.9)], [(0, 50), (100, 40), (200, 10)], Scoring())
    assert outcomes.small().counts(0.5) == Counts(0, 1, 1)


def test_points_are_never_small():
    assert not judged([(0, 9, 0.9)], [(0, 10), (100, 10)], Scoring(within_px=16)).small().scores.size
