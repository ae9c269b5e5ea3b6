from random import Random

import numpy as np

from doorstep.tiny.boxes import centres
from doorstep.training.tiny.augmentation import Crop
from doorstep.training.tiny.traffic import with_decoys, with_traffic

GROUND = [np.full((96, 96), 120, np.uint8)] * 4


def test_drawn_cars_are_under_their_boxes_and_move():
    contrasts, moved = [], []
    for seed in range(40):
        (before, now, after, _), xyxy, classes = with_traffic(
            Crop(GROUND, np.zeros((0, 4)), np.zeros(0, int)), Random(seed)
        )
        columns, rows = centres(xyxy[classes == 0]).astype(int).T
        contrasts += np.abs(now[rows, columns] - 120.0).tolist()
        moved += ((now != before) & (now != after))[rows, columns].tolist()
    assert len(contrasts) > 60
    assert np.percentile(contrasts, 5) >= 11
    assert np.mean(moved) > 0.9


def test_decoys_stay_with_the_ground():
    first, *others = with_decoys(GROUND, Random(0))
    assert (first != 120).any()
    assert all(np.array_equal(first, each) for each in others)
    assert (GROUND[0] == 120).all()
