import gc
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from doorstep.tiny.boxes import Found, around, centres
from doorstep.tiny.linking import link
from doorstep.tiny.moments import Stamp
from doorstep.tiny.settings import Linking
from doorstep.tiny.steps import Step

BALL = Linking(speed_px_s=2500, bridge_s=0.2, memory=0.5)
ONE_BALL = BALL.model_copy(update={"single": True})


def linked(frames, how=BALL, threshold=0.4, rate=25):
    """Each frame is a list of x, y and score."""
    rows = (np.array(each, float).reshape(-1, 3) for each in frames)
    found = (Found(around(each[:, :2], np.full(2, 5)), each[:, 2], np.zeros(len(each), int)) for each in rows)
    return link((Step([Stamp(n + 1, n / rate)], each) for n, each in enumerate(found)), how, threshold)


def ids(results):
    return [each.track_ids.tolist() for each in results]


def test_a_ball_that_moves_ten_times_its_size_and_is_hit_back_is_one_track():
    assert ids(linked([[(50 * min(n, 20 - n), 100, 0.9)] for n in range(20)])) == [[1]] * 20


def test_missed_frames_are_bridged():
    results = list(linked([[] if n in (9, 10) else [(20 * n, 100, 0.9)] for n in range(20)]))
    assert ids(results) == [[1]] * 20
    assert centres(results[10].found.xyxy).tolist() == [[200, 100]]


def test_a_stray_and_a_speck_that_never_moves_are_dropped():
    frames = [[(500, 300, 0.6)] + [(100, 100, 0.8)] * (n == 10) for n in range(20)]
    assert ids(linked(frames)) == [[]] * 20


def test_a_ball_that_comes_to_rest_is_kept_though_it_is_faint():
    assert ids(linked([[(8 * min(n, 12), 100, 0.9 if n < 13 else 0.25)] for n in range(30)])) == [[1]] * 30


def test_two_that_cross_keep_their_numbers():
    *_, last = linked([[(10 * n, 100, 0.9), (200 - 10 * n, 102, 0.9)] for n in range(21)])
    assert dict(zip(last.track_ids, centres(last.found.xyxy)[:, 0], strict=True)) == {1: 200, 2: 0}


@given(
    st.lists(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 99), st.floats(0.1, 1)), max_size=4), max_size=40),
    st.sampled_from([BALL, ONE_BALL]),
)
def test_every_frame_comes_out_with_each_number_once(frames, how):
    results = list(linked(frames, how, threshold=0.1))
    assert [each.stamps[0].frame for each in results] == list(range(1, len(frames) + 1))
    assert all(len(set(each)) == len(each) for each in ids(results))


@pytest.mark.parametrize("how", [BALL, ONE_BALL])
def test_memory_does_not_grow(how):
    tracemalloc.start()
    frames = ([(n % 40 * 5, 100, 0.9), (900, 50 * (n % 17), 0.1)] for n in range(900))
    used = []
    for n, _ in enumerate(linked(frames, how)):
        if n in (300, 800):
            gc.collect()  # It also empties Python's lists of free tuples.
            used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[1] - used[0] < 20_000


def test_a_faint_ball_that_passes_a_surer_hand_is_followed():
    frames = [[(8 * n, 100, 0.17 if 15 <= n < 27 else 0.8)] + [(130, 130, 0.45)] * (15 <= n < 19) for n in range(45)]
    results = list(linked(frames, ONE_BALL, 0.64))
    assert [centres(each.found.xyxy).tolist() for each in results] == [[[8 * n, 100]] for n in range(45)]


def test_one_ball_is_not_seen_in_specks_while_it_is_out_of_the_picture():
    random = np.random.default_rng(0)
    flight, specks = [[(20 * n, 100, 0.9)] for n in range(15)], [[(*random.uniform(0, 360, 2), 0.3)] for _ in range(40)]
    counts = [len(each) for each in ids(linked([*flight, *specks, *flight], ONE_BALL, 0.64))]
    assert counts == [1] * 15 + [0] * 40 + [1] * 15


def test_a_short_video_scores_as_a_long_one():
    short, long = (next(linked([[(20 * n, 100, 0.6)] for n in range(length)])) for length in (3, 60))
    assert short.found.scores == pytest.approx(long.found.scores, abs=0.001)


@pytest.mark.parametrize("rate", [12.5, 25, 50])
def test_a_faint_speck_that_stands_where_the_ball_vanished_is_not_the_ball_at_any_rate(rate):
    flight, speck = [[(500 * n / rate, 100, 0.9)] for n in range(round(0.8 * rate))], [[(430, 130, 0.26)]] * 50
    counts = [len(each) for each in ids(linked(flight + speck, ONE_BALL, 0.64, rate))]
    assert counts == [1] * len(flight) + [0] * len(speck)
