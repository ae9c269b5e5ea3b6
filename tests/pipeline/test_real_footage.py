"""The shipped model, with default settings, on the real `check` split."""

import pytest
from helpers import alerts, ffmpeg

import doorstep
from doorstep.core.boxes import Box
from doorstep.datasets.manifest import read_manifest
from doorstep.evaluation.scanning import scan_all
from doorstep.evaluation.scores import score

DOOR_CLIPS = ["doorbell_courier_stack", "porch_theft_side_gate", "porch_theft_dark_door"]
VARIANTS = {
    "mirrored": ("-vf", "hflip"),
    "halved": ("-vf", "scale=320:180"),
    "doubled": ("-vf", "scale=1280:720"),
    "darkened": ("-vf", "colorlevels=romax=0.5:gomax=0.5:bomax=0.5,format=yuv420p"),
    "compressed": ("-crf", 33),
    "mpeg4 at 25 fps": ("-c:v", "mpeg4", "-q:v", 6, "-r", 25),
    "backwards": ("-vf", "reverse"),
}


@pytest.fixture(scope="module")
def check(data):
    return {row.video.stem: row for row in read_manifest(data / "doors/manifest.csv", "check")}


@pytest.fixture(scope="module")
def scores(check):
    videos, failures = scan_all(list(check.values()), None)
    assert not failures
    return score(videos)


def test_events_are_found(scores):
    assert scores["events"]["all"]["f1"] >= 0.85


def test_few_visits_are_unsure(scores):
    assert scores["visits"]["unsure_share"] <= 0.1


@pytest.mark.parametrize("name", DOOR_CLIPS)
def test_door_clips_give_the_event_its_time_and_its_box(check, name):
    row = check[name]
    (event,) = [each for each in doorstep.scan(row.video) if each.label != "other"]
    box, true_box = (Box.from_xywh(*event.box_xywh), Box.from_xywh(*map(int, row.notes["object_xywh"].split(","))))
    assert event.label == row.events[0].label
    assert event.time_s == pytest.approx(row.events[0].time_s, abs=1.5)
    assert box.overlap(true_box) > 0.7
    assert 0.5 < box.area / true_box.area < 2


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", DOOR_CLIPS)
def test_door_clips_keep_their_label_and_swap_it_backwards(check, tmp_path, request, name, variant):
    if (name, variant) == ("porch_theft_dark_door", "mpeg4 at 25 fps"):
        request.applymarker(pytest.mark.xfail(reason="a faint parcel, seen for a second, in blocky video"))
    label = check[name].events[0].label
    if variant == "backwards":
        label = {"delivery": "pickup", "pickup": "delivery"}[label]
    video = ffmpeg("-i", check[name].video, "-preset", "veryfast", *VARIANTS[variant], tmp_path / "a.mp4")
    assert alerts(doorstep.scan(video)) == [label]
