import pytest

from doorstep.core.boxes import Box
from doorstep.datasets.manifest import TrueEvent
from doorstep.training.labelling.overlap import Extent, label_visits
from doorstep.training.labelling.tracks import PersonTrack

PORCH, STREET = Box(0.4, 0.5, 0.6, 0.9), Box(0, 0, 1, 0.3)
COURIER = PersonTrack([2, 5, 8], [PORCH] * 3)
DELIVERY = TrueEvent("delivery", 5)


def test_equation_7():
    assert Extent(0, 6, Box(0, 0, 2, 1)).ious(Extent(4, 8, Box(1, 0, 3, 1))) == pytest.approx((2 / 8, 1 / 3))
    assert Extent(0, 1, PORCH).ious(Extent(2, 3, STREET)) == (0, 0)


def test_the_label_goes_to_the_motion_on_the_couriers_track_and_not_to_a_larger_one_at_the_same_time():
    visits = [Extent(3, 7, STREET), Extent(1, 9, PORCH), Extent(20, 26, PORCH)]
    assert label_visits(visits, [COURIER], [DELIVERY]) == ["other", "delivery", "other"]


def test_without_a_track_it_goes_by_time():
    assert label_visits([Extent(1, 9, PORCH), Extent(20, 26, STREET)], [], [DELIVERY]) == ["delivery", "other"]


def test_half_a_delivery_and_a_visit_with_both_kinds_are_left_out():
    halves = [Extent(2, 4.5, PORCH), Extent(5.5, 8, PORCH)]
    assert label_visits(halves, [COURIER], [TrueEvent("delivery", 3)]) == ["delivery", "unsure"]
    assert label_visits([Extent(1, 9, PORCH)], [COURIER], [DELIVERY, TrueEvent("pickup", 7)]) == ["unsure"]
