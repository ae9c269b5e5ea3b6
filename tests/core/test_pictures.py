import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from doorstep.core.boxes import Box
from doorstep.core.pictures import crop, match_exposure, median


@given(st.sampled_from([1, 3, 5]).flatmap(lambda count: arrays(np.uint8, (count, 6, 6, 3))))
def test_the_median_is_numpys(stack):
    assert (median(list(stack)) == np.median(stack, axis=0)).all()
    kept = stack.copy()
    assert (median(iter(stack), len(stack)) == np.median(kept, axis=0)).all()
    assert (stack == kept).all()


@given(st.integers(-40, 280), st.integers(-40, 280), st.integers(64, 500))
def test_a_crop_keeps_what_is_at_its_centre_there(x, y, side):
    image = np.zeros((400, 400, 3), np.uint8)
    x, y = x + 60, y + 60
    image[y - 12 : y + 12, x - 12 : x + 12] = 255
    weights = crop(image, Box.square((x, y), side), 64)[..., 0].astype(float)
    centre = [np.average(np.arange(64) + 0.5, weights=weights.sum(axis=axis)) for axis in (0, 1)]
    assert centre == pytest.approx([32, 32], abs=0.5)


def test_exposure_is_matched_despite_black_bars_and_a_new_object():
    reference = np.random.default_rng(0).integers(60, 200, (90, 120, 3), np.uint8)
    reference[:50] = 0
    darker = reference // 2
    darker[60:75, :20] = 250
    assert np.abs(match_exposure(darker, reference)[80:].astype(int) - reference[80:]).mean() < 3
