import numpy as np
import pytest

from doorstep.tiny.moments import Shot, Stamp
from doorstep.training.tiny.multibox import IGNORED
from doorstep.training.tiny.parking import moves_px, with_parked

MOVER, PARKED = 0, 1
PAN = np.array([[1, 0, 30], [0, 1, 0], [0, 0, 1.0]])


def class_of(ground_x, gap_s):
    """Of the first car in the middle one of nine frames, a second apart, under a camera that pans."""
    shots = [Shot([Stamp(n + 1, n)], np.zeros((1, 1)), from_previous=PAN) for n in range(9)]
    points = {n + 1: np.array([(x + 30 * n, 5) for x in ground_x(n)], float) for n in range(9)}
    moves = moves_px(shots, points, gap_s)[5]
    return with_parked(np.zeros(moves.shape[1], int), moves / 4, PARKED)[0]


@pytest.mark.parametrize(
    ("ground_x", "by_gap"),
    [
        (lambda n: [n % 2], (PARKED, PARKED)),
        (lambda n: [1.5 * n], (PARKED, IGNORED)),
        (lambda n: [3 * n], (IGNORED, MOVER)),
        (lambda n: [10 * min(n, 4)], (IGNORED, IGNORED)),
        (lambda n: [10 * n, 10 * n - 40, 10 * n + 40], (MOVER, MOVER)),
    ],
    ids=["wobbles", "creeps", "rolls", "stops", "in a queue"],
)
def test_whether_a_car_is_parked_depends_on_the_gap(ground_x, by_gap):
    assert (class_of(ground_x, 1), class_of(ground_x, 4)) == by_gap
