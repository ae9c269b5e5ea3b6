import cv2
import numpy as np
import pytest

from doorstep.core.boxes import Box
from doorstep.core.pictures import Frame
from doorstep.delivery.candidates import changed_spots, squares_to_search
from doorstep.delivery.footage import Footage
from doorstep.motion.visits import Visit

PARCEL = Box(180, 170, 216, 200)


def footage_of(before, after):
    before, after = (each.clip(0, 255).astype(np.uint8) for each in (before, after))
    return Footage(Visit({0.0: [Box(0, 0, 416, 234)]}), before, after, [Frame(0, before), Frame(1, after)])


def is_found(before, after):
    spots = changed_spots(footage_of(before, after))
    return any(spot.overlap(PARCEL) > 0.5 and spot.side < 2 * PARCEL.side for spot in spots)


@pytest.mark.parametrize("seed", range(5))
def test_a_parcel_is_a_spot_under_passing_clouds(seed):
    random = np.random.default_rng(seed)
    before = 140 + random.normal(0, 2, (234, 416, 3))
    after = before.copy()
    after[PARCEL.slices] = (105, 125, 150)
    clouds = cv2.resize(random.uniform(0.55, 1.3, (3, 4)), (416, 234), interpolation=cv2.INTER_CUBIC)
    assert is_found(before, after * clouds[..., None])
    assert not is_found(before, before * clouds[..., None])


def test_glare_in_the_sky_does_not_outrank_a_parcel_in_the_shade():
    before = np.full((234, 416, 3), 45.0)
    before[:100] = 200
    after = before.copy()
    after[PARCEL.slices] = 20
    for left in range(10, 400, 50):
        after[30:66, left : left + 36] = 240
    assert is_found(before, after)


@pytest.mark.parametrize("touching", [Box(0, 160, 400, 172), Box(150, 10, 190, 190)], ids=["long shadow", "visitor"])
def test_a_parcel_that_touches_a_large_change_is_seen_from_close_up(touching):
    before = np.full((234, 416, 3), 140.0)
    after = before.copy()
    after[touching.slices], after[PARCEL.slices] = 60, 210
    squares = squares_to_search(footage_of(before, after))
    assert any(square.overlap(PARCEL) > 0.9 and square.side < 3 * PARCEL.side for square in squares)
