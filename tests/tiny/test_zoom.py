import numpy as np
import pytest

from doorstep.tiny.boxes import Found
from doorstep.tiny.settings import Viewing
from doorstep.tiny.zoom import Shrinking, choose_zoom

VIEWING = Viewing(gap_s=1, pixels=10**7, most_zoom=0.5, register_frames=True, object_px=(10, 40))


def seeing(source_px, count=20):
    """A network that finds objects, if they are 5 to 60 pixels to it."""

    def look(zoom):
        side = source_px * zoom
        return Found(
            np.tile([0, 0, side, side], (count, 1)), np.full(count, 0.9 * (5 <= side <= 60)), np.zeros(count, int)
        )

    return look


@pytest.mark.parametrize(("source_px", "zoom"), [(30, 0.5), (8, 13 / 8), (200, 40 / 1.3 / 200), (0, 0.5), (3, 3)])
def test_objects_are_brought_to_a_size_that_suits_the_network(source_px, zoom):
    assert choose_zoom(VIEWING, (1000, 1000), seeing(source_px)) == pytest.approx(zoom)


def test_a_few_finds_at_another_zoom_do_not_outweigh_an_empty_scene():
    assert choose_zoom(VIEWING, (1000, 1000), seeing(3, count=9)) == 0.5


def test_a_fixed_cameras_frames_are_not_enlarged():
    assert choose_zoom(VIEWING.model_copy(update={"register_frames": False}), (1000, 1000), seeing(6)) == 1


def test_specks_that_pass_for_objects_when_enlarged_do_not_set_the_zoom():
    def look(zoom):
        return Found.joined([seeing(14)(zoom), seeing(3, count=100)(zoom)])

    assert choose_zoom(VIEWING, (1000, 1000), look) == pytest.approx(13 / 14)


@pytest.mark.parametrize(("side", "seen_px"), [(40, 40), (100, 65 / 1.3**2)])
def test_objects_that_come_later_and_are_too_large_are_shrunk(side, seen_px):
    seen = []

    def detect(stack):
        seen.append(side * len(stack) / 400)
        return Found(np.array([[1, 1, 2, 2]]) * seen[-1], np.array([0.9]), np.zeros(1, int))

    shrinking = Shrinking(detect, 65)
    boxes = np.vstack([shrinking(np.zeros((400, 400, 4), np.uint8)).xyxy for _ in range(10)])
    assert (seen[0], seen[-1]) == pytest.approx((side, seen_px), abs=0.5)
    assert boxes == pytest.approx(np.tile([side, side, 2 * side, 2 * side], (10, 1)))
