import numpy as np

from doorstep.core.pictures import Frame
from doorstep.delivery.footage import History


def test_a_long_visit_is_thinned_evenly_in_bounded_memory():
    history = History()
    for index in range(900):
        history.add(Frame(index / 5, np.zeros((9, 16, 3), np.uint8)), keep_from_s=0)
    times = [frame.time_s for frame in history.small]
    assert len(times) <= 100
    assert (times[0], times[-1]) == (0, 179.8)
    assert np.diff(times).max() < 4
