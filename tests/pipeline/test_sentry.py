import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from doorstep.pipeline.sentry import Sentry
from doorstep.pipeline.view import View

PLACE = cv2.resize(np.random.default_rng(0).uniform(70, 170, (12, 20, 3)), (208, 117))
BUSH = np.s_[10:50, 150:200]


def look(seed, noise=1.5, wind=0, thing=None):
    random = np.random.default_rng(seed)
    image = PLACE + random.normal(0, noise, PLACE.shape)
    image[BUSH] += random.normal(0, wind, (40, 50, 1))
    if thing:
        x, y, side, contrast = thing
        image[y : y + side, x : x + side] += contrast
    return image.clip(0, 255).astype(np.uint8)


def wakes(sentry, images, visits=False):
    """As the pipeline does, it rests again after each waking."""
    woken = []
    for image in images:
        woken.append(sentry.differs(image, View()))
        if woken[-1]:
            sentry.rest(image, visits)
    return woken


def resting():
    sentry = Sentry()
    sentry.rest(look(1000), False)
    return sentry


@given(st.integers(0, 200), st.integers(0, 110), st.integers(4, 60), st.sampled_from([-60, -25, 25, 60]))
def test_the_smallest_parcel_wakes_it_anywhere(x, y, side, contrast):
    assert wakes(resting(), [look(0), look(1, thing=(x, y, side, contrast))]) == [False, True]


def test_night_noise_and_exposure_do_not():
    sentry = Sentry()
    sentry.rest(look(1000, noise=6), False)
    assert not any(wakes(sentry, [cv2.convertScaleAbs(look(n, noise=6), alpha=1 - n / 100) for n in range(30)]))


def test_it_learns_the_wind_and_still_sees_a_thing_in_the_bush_or_beside_it():
    sentry = resting()
    assert sum(wakes(sentry, [look(n, wind=20) for n in range(60)])[10:]) <= 5
    for thing in ((160, 20, 15, -60), (100, 60, 4, 25)):
        assert wakes(sentry, [look(70, wind=20, thing=thing), look(71, wind=20)]) == [True, True]


def test_visits_dull_nothing():
    images = [look(n, thing=(50, 50, 20, 40) if n % 2 == 0 else None) for n in range(30)]
    assert all(wakes(resting(), images, visits=True))


def test_what_it_learnt_is_forgotten_when_the_wind_drops():
    sentry = resting()
    wakes(sentry, [*(look(n, wind=20) for n in range(20)), *(look(n) for n in range(170))])
    assert wakes(sentry, [look(200, thing=(170, 30, 4, 25))]) == [True]


def test_a_blotch_that_swings_about_the_truth_does_not_wake_it_and_a_faint_thing_of_that_contrast_does():
    blotches = [look(n, noise=0, thing=(50, 50, 8, contrast)) for n, contrast in enumerate((0, -4, 4, 0))]
    things = [look(n, noise=0, thing=(50, 50, 8, contrast)) for n, contrast in enumerate((0, 0, 8))]
    for images, woken in ((blotches, [False] * 4), (things, [False, False, True])):
        (sentry := Sentry()).rest(look(0, noise=0), False)
        assert wakes(sentry, images) == woken
