import numpy as np

from doorstep.core.boxes import Box
from doorstep.tiny.changes import Changes


def test_noise_and_the_place_that_a_mover_has_left_are_skipped():
    stack = np.random.default_rng(0).integers(0, 9, (360, 640, 4), np.uint8)
    stack[100, 100, 0] = 200
    assert Changes.of(stack).regions(16, 16) == []
    stack[100, 100, 2] = 200
    assert Changes.of(stack).regions(16, 16) == [Box(80, 80, 128, 128)]


def test_regions_lie_on_the_networks_grid():
    stack = np.zeros((360, 640, 4), np.uint8)
    stack[100, 100, 3] = stack[359, 639, 3] = 200
    assert Changes.of(stack).regions(16, 32) == [Box(64, 64, 128, 128), Box(608, 320, 640, 360)]


def test_only_boxes_over_a_change_count():
    stack = np.zeros((50, 70, 4), np.uint8)
    stack[20, 69, 3] = 200
    xyxy = np.array([[60.0, 15, 80, 25], [-9, -9, 99, 99], [40, 15, 60, 25], [60, 30, 70, 40], [80, 0, 90, 50]])
    assert Changes.of(stack).under(xyxy).tolist() == [True, True, False, False, False]
