import numpy as np
import pytest

from doorstep.tiny.boxes import Found
from doorstep.tiny.settings import Viewing
from doorstep.tiny.zoom import choose_zoom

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
