import numpy as np
import pytest
from helpers import film, visits, walker


def spans(found):
    return [(each.visit.start_s, each.visit.end_s) for each in found]


def test_a_walk_is_one_visit_whose_thumbnail_holds_the_path():
    (found,) = visits(film(10, lambda image, t: walker(image, 80 * (t - 2) - 24)))
    assert spans([found])[0] == pytest.approx((2.2, 6.2), abs=0.3)
    assert all(found.visit.thumbnail.overlap(box) == pytest.approx(1) for _, box in found.visit.path)


def test_someone_in_the_first_frame_is_seen_at_once():
    (found,) = visits(film(8, lambda image, t: walker(image, 150 + 60 * t)))
    assert found.visit.start_s <= 0.2


def pauses(seconds):
    return film(
        seconds + 9,
        lambda image, t: walker(image, np.interp(t, (1, 3, 3 + seconds, 5 + seconds), (-24, 150, 150, 330))),
    )


def test_a_short_pause_is_bridged():
    assert len(visits(pauses(2))) == 1


def test_a_long_pause_is_bridged_only_while_someone_is_known_to_be_there():
    assert len(visits(pauses(12))) == 2
    assert len(visits(pauses(12), still_there=lambda footage: footage.after[90, 160].max() < 40)) == 1


def test_a_visit_ends_while_others_go_on_elsewhere():
    def draw(image, t):
        walker(image, 80 * (t - 1) - 24, top=0)
        walker(image, 150 + 120 * np.sin(t / 2), top=110)

    first, second = spans(visits(film(20, draw)))
    assert first[1] < 6
    assert second[1] > 19


def test_a_visit_ends_when_its_visitor_is_far_away_though_still_moving():
    def draw(image, t):
        height = round(np.interp(t, (1, 2, 3, 5), (0, 150, 150, 30)))
        left = round(150 + 25 * np.sin(2 * t))
        image[20 : 20 + height, left : left + height // 3] = 15

    assert visits(film(20, draw))[0].visit.end_s < 9


def test_a_thing_left_behind_does_not_prolong_the_visit():
    def draw(image, t):
        image[110:130, 150:175] = 240 if t > 4 else image[110:130, 150:175]
        walker(image, 80 * (t - 2) - 24)

    (found,) = visits(film(20, draw))
    assert found.visit.end_s < 6.5
    assert found.after[120, 160].min() > 220 > found.before[120, 160].max()


def exposure(image, t):
    image *= 1 + 0.4 * np.sin(t)


def lamp(image, t):
    image[:, :200] *= 1.6 if 3 < t < 7 else 1


def cloud(image, t):
    image *= 1 - 0.4 / (1 + np.exp((np.arange(320)[:, None] - 40 * t) / 60))


def infrared(image, t):
    image[:] = image.mean(axis=2, keepdims=True) * 1.3 if t > 4 else image


def flag(image, t):
    image[40:60, 100 : 120 + round(4 * np.sin(9 * t))] = 250


@pytest.mark.parametrize("draw", [exposure, lamp, cloud, infrared, flag])
def test_light_and_flapping_are_no_visits(draw):
    assert visits(film(12, draw)) == []
