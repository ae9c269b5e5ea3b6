import numpy as np
from helpers import film, walker

from doorstep.pipeline.lookout import Lookout
from doorstep.pipeline.view import View


def cut(frames):
    lookout = Lookout(lambda footage: False)
    return [footage for frame in frames for footage in lookout.update(frame, View())] + lookout.flush()


def test_a_visit_is_cut_alike_whatever_noise_a_sleeping_gate_left_out():
    def draw(image, time_s):
        image[20:26, 200:206] += 18 * (time_s % 1 == 0)
        # Light that creeps is foreground only to a background that is old enough.
        image[20:170, 60:140] += 8 * min(time_s, 9)
        walker(image, 80 * (time_s - 10) - 24)

    frames = list(film(18, draw))
    (whole,), (woken,) = cut(frames), cut(frames[40:])
    assert whole.visit.boxes == woken.visit.boxes
    assert np.array_equal(whole.before, woken.before)
    assert [each.time_s for each in whole.frames] == [each.time_s for each in woken.frames]
