import numpy as np
import pytest

from doorstep.tiny.boxes import Found
from doorstep.tiny.settings import Viewing
from doorstep.tiny.zoom import choose_zoom

VIEWING = Viewing(gap_s=1, pixels=10**7, most_zoom=0.5, object_px=(10, 40))


def seeing(source_px):
    """A network that finds ten objects, if they are 5 to 60 pixels to it."""

    def look(zoom):
        side = source_px * zoom
        return Found(np.tile([0, 0, side, side], (10, 1)), np.full(10, 0.9 * (5 <= side <= 60)), np.zeros(10, int))

    return look


@pytest.mark.parametrize(("source_px", "zoom"), [(30, 0.5), (8, 13 / 8), (200, 40 / 1.3 / 200), (0, 0.5), (3, 3)])
def test_objects_are_brought_to_a_size_that_suits_the_network(source_px, zoom):
    assert choose_zoom(VIEWING, (1000, 1000), seeing(source_px)) == pytest.approx(zoom)
