import numpy as np
import pytest

from doorstep.tiny.boxes import Found
from doorstep.tiny.rescaling import Rescaling, detect_with_large
from doorstep.tiny.zoom import best_px

OBJECT_PX = 12, 64
BEST_PX = best_px(OBJECT_PX)
STACK = np.zeros((400, 400, 4), np.uint8)


@pytest.mark.parametrize(
    ("side", "most_px", "seen_px"),
    [(45, 800, 45), (31, 800, 31), (100, 0, BEST_PX), (24, 800, BEST_PX), (24, 600, 36), (24, 0, 24), (9, 2000, 18)],
)
def test_objects_that_come_later_are_brought_to_the_best_size_within_limits(side, most_px, seen_px):
    seen = []

    def detect(stack):
        seen.append(side * len(stack) / len(STACK))
        return Found(np.array([[1, 1, 2, 2]]) * seen[-1], np.array([0.9]), np.zeros(1, int))

    rescaling = Rescaling(detect, OBJECT_PX, most_px**2)
    boxes = np.vstack([rescaling(STACK).xyxy for _ in range(10)])
    assert (seen[0], seen[-1]) == pytest.approx((side, seen_px), rel=0.1)
    assert boxes == pytest.approx(np.tile([side, side, 2 * side, 2 * side], (10, 1)))


def test_the_scale_holds_still_while_sizes_drift_a_little():
    heights = []

    def detect(stack):
        heights.append(len(stack))
        side = (74 + len(heights) / 10) * len(stack) / len(STACK)
        return Found(np.array([[0, 0, side, side]]), np.array([0.9]), np.zeros(1, int))

    rescaling = Rescaling(detect, OBJECT_PX, 0)
    for _ in range(40):
        rescaling(STACK)
    assert len(set(heights[10:])) == 1


def test_a_near_walker_replaces_its_parts_but_not_the_far_ones():
    parts, far = [(100, 100, 160, 160, 0.6), (100, 200, 160, 260, 0.6)], [(0, 0, 9, 20, 0.6), (140, 170, 150, 190, 0.9)]
    by_size = {400: parts + far, 200: [(50, 50, 80, 130, 0.8), (0, 0, 7, 12, 0.7)]}

    def detect(stack):
        rows = np.array(by_size[len(stack)])
        return Found(rows[:, :4], rows[:, 4], np.zeros(len(rows), int))

    found = detect_with_large(detect, STACK, OBJECT_PX)
    assert found.xyxy.tolist() == [[140, 170, 150, 190], [100, 100, 160, 260], [0, 0, 9, 20]]


def test_small_objects_need_no_second_look():
    looks = []

    def detect(stack):
        looks.append(len(stack))
        return Found(np.array([[0, 0, 30, 60]]), np.array([0.9]), np.zeros(1, int))

    detect_with_large(detect, STACK, OBJECT_PX)
    assert looks == [len(STACK)]
