import pytest
from hypothesis import given
from hypothesis import strategies as st

from doorstep.video.clock import Clock


def ticks(stamps, key=True):
    clock = Clock(0.1)
    return [clock.tick(stamp, key or not index) for index, stamp in enumerate(stamps)]


@given(st.lists(st.none() | st.floats(-1e6, 1e6), min_size=1))
def test_time_starts_at_zero_and_never_leaps(stamps):
    times = [tick.time_s for tick in ticks(stamps)]
    assert times[0] == pytest.approx(0, abs=1e-6)
    assert all(time_s - max(times[:index]) < 10.001 for index, time_s in enumerate(times) if index)


@given(st.lists(st.floats(-1e6, 1e6), min_size=1))
def test_key_frames_never_go_back(stamps):
    times = [round(tick.time_s, 6) for tick in ticks(stamps)]
    assert times == sorted(times)


@pytest.mark.parametrize(
    ("stamps", "key", "expected"),
    [
        ([5, 5.1, 7], True, [0, 0.1, 2]),
        ([None, None, None], True, [0, 0.1, 0.2]),
        ([9, 0, 0.5], True, [0, 0.1, 0.6]),
        ([0, 1e5, 1e5 + 1], True, [0, 0.1, 1.1]),
        ([0, 600, 601], True, [0, 600, 601]),
        ([0, 0.3, 0.1, 0.2, 0.4], False, [0, 0.3, 0.1, 0.2, 0.4]),
        ([0, 60.1, 0.1, 60, 60.2], False, [0, 60.1, 0.1, 60, 60.2]),
    ],
    ids=["variable rate", "none", "restart", "clock set", "honest gap", "B-frames", "B-frames around a gap"],
)
def test_odd_timestamps(stamps, key, expected):
    assert [sum(tick) for tick in ticks(stamps, key)] == pytest.approx(expected)


def test_a_gap_takes_no_time_on_the_tape():
    assert ticks([0, 600, 601])[-1].time_s == pytest.approx(1.1)
