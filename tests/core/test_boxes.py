import pytest
from hypothesis import given
from hypothesis import strategies as st

from doorstep.core.boxes import Box

boxes = st.builds(Box.from_xywh, *[st.integers(-50, 50)] * 2, *[st.integers(1, 60)] * 2)


@given(boxes, boxes)
def test_overlap_and_gap_agree_with_counting_pixels(a, b):
    own, other = ({(x, y) for x in range(int(e.x0), int(e.x1)) for y in range(int(e.y0), int(e.y1))} for e in (a, b))
    assert a.overlap(b) == pytest.approx(len(own & other) / min(len(own), len(other)))
    assert a.gap(b) == b.gap(a)
    assert a.gap(b) == 0 or not own & other


def test_the_gap_is_between_the_nearest_corners():
    assert Box(0, 0, 1, 1).gap(Box(4, 5, 9, 9)) == 5
