import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from doorstep.core.metrics import Counts
from doorstep.evaluation.comparison import Bootstrap, Decisions, best_threshold, estimate


@given(st.lists(st.tuples(st.integers(1, 9), st.booleans()), min_size=1).filter(lambda rows: any(t for _, t in rows)))
def test_no_threshold_has_a_better_f1(rows):
    scores, true = (np.array(each) for each in zip(*rows, strict=True))
    best = Counts.of(scores > best_threshold(scores, true), true).f1
    assert best == pytest.approx(max(Counts.of(scores > level, true).f1 for level in range(10)))


def test_copies_of_a_cameras_videos_make_an_interval_no_narrower():
    def accuracy(copies, cameras):
        true, right = np.ones(10 * copies, bool), np.tile(np.arange(10) < 7, copies)
        return estimate(Bootstrap(true, cameras).figures(Decisions(right * 1.0, right, true))["accuracy"])

    once = accuracy(1, list("abcdefghij"))
    assert once.low < once.value == 0.7 < once.high
    assert accuracy(9, list("abcdefghij") * 9) == pytest.approx(once)
    assert np.ptp(accuracy(9, list(map(str, range(90))))) < np.ptp(once) / 2
