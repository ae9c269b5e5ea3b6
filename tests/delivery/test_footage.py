import numpy as np
import pytest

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


@pytest.mark.parametrize("rate", [0.5, 1, 4.17, 5])
@pytest.mark.parametrize("back", [0, 1, 4])
def test_releasing_sharp_frames_changes_no_plate(rate, back):
    whole, lean = History(), History()
    for index, image in enumerate(np.random.default_rng(0).integers(256, size=(40, 9, 16, 3), dtype=np.uint8)):
        start_s = max(0, index - back) / rate
        for history in (whole, lean):
            history.add(Frame(index / rate, image), keep_from_s=0)
        lean.release_sharp(start_s)
        assert np.array_equal(lean.plate_before(start_s), whole.plate_before(start_s))
        assert np.array_equal(lean.plate_after(start_s), whole.plate_after(start_s))
    assert len(lean._sharp) < len(whole._sharp)
