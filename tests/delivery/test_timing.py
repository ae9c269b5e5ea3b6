import numpy as np
import pytest
from helpers import film, visits, walker

from doorstep.core.boxes import Box
from doorstep.delivery.candidates import changed_spots
from doorstep.delivery.scene import AFTER, BEFORE, Change
from doorstep.delivery.timing import find_handover

SPOT = Box(150, 108, 172, 128)


def footage(present, speed=50):
    """Someone walks over the spot at 5.5 s."""

    def draw(image, t):
        if present(t):
            image[SPOT.slices] = 240
        walker(image, 150 + speed * (t - 5.5))

    return visits(film(14, draw))[0]


@pytest.mark.parametrize(("view", "present"), [(AFTER, lambda t: t > 5.5), (BEFORE, lambda t: t < 5.5)])
def test_a_change_is_found_and_timed(view, present):
    seen = footage(present)
    (spot,) = changed_spots(seen)
    assert spot.overlap(SPOT) > 0.9
    assert find_handover(seen, Change(view, SPOT, 5)).time_s == pytest.approx(5.5, abs=0.5)


def test_a_blinking_light_is_no_handover():
    assert find_handover(footage(lambda t: t > 10 or (t > 3 and t % 1.2 < 0.6)), Change(AFTER, SPOT, 5)) is None


def test_a_change_while_the_visitor_was_elsewhere_is_not_theirs():
    assert find_handover(footage(lambda t: t > 9.6, speed=60), Change(AFTER, SPOT, 5)) is None


@pytest.mark.parametrize(("view", "present"), [(AFTER, lambda t: t > 5.5), (BEFORE, lambda t: t < 5.5)])
def test_the_spot_is_seen_empty_for_the_rest_of_the_footage(view, present):
    seen = footage(present)
    handover = find_handover(seen, Change(view, SPOT, 5))
    length_s = seen.frames[-1].time_s - seen.frames[0].time_s
    assert min(handover.empty_s, handover.rest_s) > 2
    assert length_s - 2 < handover.empty_s + handover.rest_s < length_s


def test_a_camera_that_shakes_by_a_pixel_still_shows_a_patterned_parcel_at_rest():
    def draw(image, t):
        if t > 5.5:
            image[SPOT.slices] = np.where(np.arange(SPOT.width) // 2 % 2, 240, 20)[:, None]
        walker(image, 150 + 50 * (t - 5.5))
        if 5.5 < t < 9.5:
            image[:] = np.roll(image, 1, axis=1)

    handover = find_handover(visits(film(14, draw))[0], Change(AFTER, SPOT, 5))
    assert handover.time_s == pytest.approx(5.5, abs=0.5)
    assert handover.unrest < 0.15


def test_a_van_that_passes_within_its_own_reach_is_not_the_carrier():
    seen, van = footage(lambda t: t > 5.5), Box(40, 0, 280, 50)
    for boxes in seen.visit.boxes.values():
        boxes.append(van)
    assert van not in [box for _, box in find_handover(seen, Change(AFTER, SPOT, 5)).movers]
