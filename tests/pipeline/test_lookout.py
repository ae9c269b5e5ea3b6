from helpers import film, walker
from hypothesis import example, given, settings
from hypothesis import strategies as st

from doorstep.pipeline.lookout import Lookout
from doorstep.pipeline.view import View


def cut(frames):
    """The one visit, and whether the lookout said that it came late to it."""
    lookout, late = Lookout(lambda footage: False), False
    for frame in frames:
        assert not lookout.update(frame, View())
        late |= lookout.came_late
    (footage,) = lookout.flush()
    return (footage.visit.boxes, footage.before.tobytes(), [each.time_s for each in footage.frames]), late


def test_a_visit_is_cut_alike_whatever_noise_a_sleeping_gate_left_out():
    def draw(image, time_s):
        image[20:26, 200:206] += 18 * (time_s % 1 == 0)
        # Light that creeps is foreground only to a background that is old enough.
        image[20:170, 60:140] += 8 * min(time_s, 9)
        walker(image, 80 * (time_s - 10) - 24)

    frames = list(film(12, draw))
    assert cut(frames[40:]) == cut(frames)


@settings(max_examples=15)
@given(flashes=st.sets(st.integers(0, 30), max_size=6), first=st.integers(1, 30))
@example(flashes={12, 13}, first=16)
@example(flashes={19, 21, 24, 27}, first=18)
def test_whatever_stirred_before_its_first_frame_it_cuts_alike_or_says_that_it_came_late(flashes, first):
    def draw(image, time_s):
        image[20:28, 200:208] += 80 * (round(5 * time_s) in flashes)
        walker(image, 80 * (time_s - 6) - 24)

    frames = list(film(7.6, draw))
    (whole, _), (woken, late) = cut(frames), cut(frames[first:])
    assert late or woken == whole
    if first <= 20 and max(flashes, default=0) < 20:
        assert not late
