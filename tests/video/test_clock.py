import pytest
from hypothesis import given
from hypothesis import strategies as st

from doorstep.video.clock import Clock


def times(stamps):
    clock = Clock(0.1)
    return [clock.tick(stamp) for stamp in stamps]


@given(st.lists(st.none() | st.floats(-1e6, 1e6), min_size=1))
def test_time_starts_at_zero_and_never_goes_back(stamps):
    ticks = times(stamps)
    assert ticks[0] == 0
    assert ticks == sorted(ticks)


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [
        ([5, 5.1, 7], [0, 0.1, 2]),
        ([None, None, None], [0, 0.1, 0.2]),
        ([9, 0, 0.5], [0, 0.1, 0.6]),
        ([0, 1e5, 1e5 + 1], [0, 0.1, 1.1]),
        ([0, 0.3, 0.1, 0.2, 0.4], [0, 0.3, 0.3, 0.3, 0.4]),
    ],
    ids=["variable rate", "none", "restart", "leap", "decoding order"],
)
def test_odd_timestamps(stamps, expected):
    assert times(stamps) == pytest.approx(expected)
