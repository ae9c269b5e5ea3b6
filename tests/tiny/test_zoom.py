import numpy as np
import pytest

from doorstep.tiny.boxes import Found
from doorstep.tiny.settings import Viewing
from doorstep.tiny.zoom import best_px, choose_zoom, suited_zoom

ABOVE = Viewing(gap_s=1, pixels=10**7, most_zoom=0.5, register_frames=True, object_px=(10, 26))
FIXED = ABOVE.model_copy(update={"register_frames": False})
BEST_PX = best_px(ABOVE.object_px)


def seeing(*kinds):
    """A network that finds objects if they are 7 to 45 pixels to it. Each kind is a size in the source and a count."""

    def probe(zoom):
        sides = np.repeat(*zip(*kinds, strict=True)) * zoom
        return [Found(sides[:, None] * (0, 0, 1, 1), 0.9 * ((sides >= 7) & (sides <= 45)), np.zeros(len(sides), int))]

    return probe


def zoom_for(viewing, *kinds):
    return choose_zoom(viewing, (1000, 1000), seeing(*kinds))


@pytest.mark.parametrize("source_px", [6, 11, 22, 30, 45, 200])
def test_cars_are_seen_at_one_size_whatever_the_resolution(source_px):
    assert source_px * zoom_for(ABOVE, (source_px, 20)) == pytest.approx(BEST_PX)


@pytest.mark.parametrize(("source_px", "zoom"), [(22, 0.5), (45, 0.5), (15, 13 / 15), (8, 1), (200, 20 / 200)])
def test_a_fixed_cameras_objects_are_only_brought_into_range_and_not_enlarged(source_px, zoom):
    assert zoom_for(FIXED, (source_px, 20)) == pytest.approx(zoom)


@pytest.mark.parametrize("viewing", [ABOVE, FIXED])
def test_an_empty_scene_keeps_the_usual_zoom_despite_a_few_finds_at_a_larger_one(viewing):
    assert zoom_for(viewing, (8, 7)) == choose_zoom(viewing, (1000, 1000), lambda _: []) == 0.5


def test_specks_that_pass_for_cars_when_enlarged_do_not_set_the_zoom():
    assert zoom_for(ABOVE, (14, 20), (3, 100)) == pytest.approx(BEST_PX / 14)


def test_a_few_lorries_do_not_hide_that_the_cars_are_too_small():
    assert zoom_for(ABOVE, (30, 4), (11, 60)) == pytest.approx(BEST_PX / 11)


def test_training_footage_without_objects_keeps_the_usual_zoom():
    assert suited_zoom(ABOVE, (1000, 1000), None) == 0.5
