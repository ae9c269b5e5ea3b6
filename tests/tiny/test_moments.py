import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from doorstep.tiny.moments import Shot, Stamp, moments
from doorstep.tiny.stacks import BACKGROUND, K, M, stack


def shots(places, rate):
    """A bright bar stands at each of `places`."""
    for index, place in enumerate(places):
        grey = np.zeros((8, 400), np.uint8)
        grey[:, place] = 200
        yield Shot([Stamp(index + 1, index / rate)], grey)


def places(moment):
    return [int(grey[0].argmax()) for grey in moment.pictures[:3]]


def test_m_and_k_are_the_papers():
    before, now, after = (np.full((2, 2), level, np.uint8) for level in (130, 100, 95))
    pixel = stack(before, now, after, before)[0, 0]
    assert pixel[M].tolist() == [5, 100, 30]
    assert pixel[K].tolist() == [5, 30]


@pytest.mark.parametrize(("rate", "apart"), [(2, 1), (10, 2), (30, 6), (60, 12)])
def test_neighbours_are_chosen_by_time(rate, apart):
    found = [places(each) for each in moments(shots(range(60), rate), 0.2, 0, False)]
    assert found[30] == [30 - apart, 30, 30 + apart]
    assert found[0] == [2 * apart, 0, apart]
    assert found[-1] == [59 - apart, 59, 59 - 2 * apart]


@pytest.mark.parametrize("rate", [2, 30])
def test_a_repeated_frame_is_never_a_neighbour(rate):
    found = list(moments(shots([0, 1, 2, 2, 3, 4], rate), 1 / rate, 0, False))
    assert places(found[2]) == [1, 2, 3]
    assert [stamp.frame for stamp in found[2].shot.stamps] == [3, 4]


def test_a_repeat_of_the_first_frame_is_folded_though_it_was_encoded_again():
    source = list(shots([slice(start, start + 20) for start in (0, 0, 30, 60, 90)], 30))
    source[1].grey[0, 300] = 50
    assert [stamp.frame for stamp in next(moments(source, 1 / 30, 0, False)).shot.stamps] == [1, 2]


@given(st.lists(st.integers(0, 5), max_size=90), st.sampled_from([1, 7, 30, 240]), st.sampled_from([0, 3]))
def test_every_frame_comes_out_once_and_in_order(positions, rate, background_s):
    found = moments(shots(positions, rate), 0.15, background_s, False)
    assert [stamp.frame for each in found for stamp in each.shot.stamps] == list(range(1, len(positions) + 1))


def test_what_has_just_stopped_still_differs_from_the_background():
    *_, last = moments(shots([*range(100), *[99] * 20], 10), 0.1, 20, False)
    assert stack(*last.pictures)[0, 99].tolist() == [0, 200, 0, 200]


def test_the_old_background_is_dropped_at_a_cut():
    cut = [Shot([Stamp(n + 1, n)], np.full((64, 64), 50 if n < 20 else 180, np.uint8)) for n in range(23)]
    *_, last = moments(cut, 1, 20, False)
    assert stack(*last.pictures)[..., BACKGROUND].max() == 0


@pytest.mark.parametrize("exposures", [(1, 1, 1), (0.7, 1, 0.8)], ids=["even", "flickering"])
def test_registration_leaves_only_what_moves_on_the_ground(exposures):
    ground = cv2.resize(np.random.default_rng(0).integers(0, 200, (40, 40), np.uint8), (320, 320))
    views = []
    for n, exposure in enumerate(exposures):
        scene = ground.copy()
        scene[150:158, 100 + 30 * n : 116 + 30 * n] = 255
        scene = cv2.convertScaleAbs(scene, alpha=exposure)
        views.append(Shot([Stamp(n + 1, n)], scene[7 * n : 7 * n + 280, 4 * n : 4 * n + 280].copy()))
    rows, columns = np.nonzero(stack(*list(moments(views, 1, 0, True))[1].pictures)[..., BACKGROUND] > 20)
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (143, 150, 126, 141)
