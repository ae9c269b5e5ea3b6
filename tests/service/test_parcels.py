import pytest
from hypothesis import given
from hypothesis import strategies as st
from watching import entry

from doorstep.service.parcels import left_over

LEFT, BESIDE, RIGHT, BOTH = (0, 0, 40, 40), (36, 0, 40, 40), (300, 0, 40, 40), (0, 0, 76, 40)


def still_there(*steps):
    entries = [entry(number, label, box=box) for number, (label, box) in enumerate(steps)]
    return [each.event.box_xywh for each in left_over(entries)]


@pytest.mark.parametrize(
    ("delivered", "taken", "left"),
    [
        ([LEFT, RIGHT], RIGHT, [LEFT]),
        ([LEFT, BESIDE], LEFT, [BESIDE]),
        ([LEFT, BESIDE], BOTH, []),
        ([LEFT], RIGHT, []),
        ([LEFT, RIGHT], None, []),
        ([], LEFT, []),
    ],
)
def test_a_pickup_takes_the_parcels_at_its_place_or_else_the_nearest(delivered, taken, left):
    assert still_there(*(("delivery", box) for box in delivered), ("pickup", taken)) == left


@given(st.lists(st.tuples(st.sampled_from(["delivery", "pickup"]), st.sampled_from([LEFT, BESIDE, RIGHT, None]))))
def test_a_delivery_adds_one_parcel_and_a_pickup_takes_at_least_one(steps):
    before = len(still_there(*steps))
    assert len(still_there(*steps, ("delivery", LEFT))) == before + 1
    assert len(still_there(*steps, ("pickup", LEFT))) <= max(0, before - 1)


def test_a_correction_or_the_clear_button_changes_what_is_waiting(start_station):
    doors = start_station().doors
    doors.report(unsure := entry(1, "unsure"), None)
    assert doors["front"].waiting == []
    doors.review(unsure, "delivery")
    assert [each.id for each in doors["front"].waiting] == [unsure.id]
    doors.clear("front")
    assert doors["front"].waiting == []
    doors.report(entry(2), None)
    assert [each.id for each in start_station().doors["front"].waiting] == ["e2-1"], "it outlasts a restart"
