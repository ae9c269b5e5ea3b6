"""One rendered scene of each hard kind. `doorstep bench nuisances` counts over many."""

import pytest
from helpers import alerts

import doorstep
from doorstep.bench.nuisances import CALLERS, STORIES, empty_door, scene
from doorstep.synth.nuisances import NUISANCES


def long_but(always, names):
    return [pytest.param(name, marks=[] if name in always else pytest.mark.long) for name in names]


@pytest.mark.parametrize("story", long_but({"second_parcel", "delivers_and_stands_a_minute"}, STORIES))
def test_each_event_of_a_hard_story_is_told_once_and_on_time(tmp_path, data, story):
    row = next(row for n in range(9) if (row := scene(tmp_path, data, (story, n))).notes["parcel"] == "in view")
    told = [(event.label, event.time_s) for event in doorstep.scan(row.video) if event.label != "other"]
    assert told == [(label, pytest.approx(time_s, abs=3)) for label, time_s in row.events]


def test_a_parcel_that_is_put_down_out_of_view_is_not_passed_over(tmp_path, data):
    row = scene(tmp_path, data, ("two_parcels", 0))
    assert row.notes["parcel"] == "out of view"
    assert alerts(doorstep.scan(row.video)) in (["delivery"], ["unsure"])


@pytest.mark.parametrize("story", long_but({"puts_down_and_takes_up"}, CALLERS))
def test_someone_who_leaves_nothing_is_seen_and_raises_no_alert(tmp_path, data, story):
    labels = {event.label for event in doorstep.scan(scene(tmp_path, data, (story, 0)).video)}
    assert labels and labels <= {"other", "unsure"}


@pytest.mark.parametrize("kind", long_but({"insects"}, NUISANCES))
def test_a_minute_and_a_half_of_a_nuisance_raises_no_alert(tmp_path, data, kind):
    assert alerts(doorstep.scan(empty_door(tmp_path, data, (kind, 1), 90).video)) == []
