from collections import Counter
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from doorstep.datasets.manifest import LabelledVideo, TrueEvent
from doorstep.training.labelling.splits import assign_splits


def video(number, camera, label=None, split=""):
    return LabelledVideo(Path(f"{number}.mp4"), (TrueEvent(label, 1),) if label else (), split, str(camera))


@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from([None, "delivery", "pickup"])), min_size=3))
def test_every_split_gets_videos_and_three_cameras_or_more_are_kept_apart(labels):
    rows = assign_splits([video(n, *each) for n, each in enumerate(labels)])
    assert {row.split for row in rows} == {"train", "validation", "test"}
    cameras = {row.camera for row in rows}
    assert len(cameras) < 3 or len({(row.camera, row.split) for row in rows}) == len(cameras)


def test_one_doors_few_deliveries_are_shared_out():
    rows = assign_splits([video(n, "front", "delivery" if n < 5 else None) for n in range(50)])
    assert Counter(row.split for row in rows if row.events) == {"train": 3, "validation": 1, "test": 1}
    assert Counter(row.split for row in rows) == {"train": 30, "validation": 10, "test": 10}


def test_a_split_that_the_sheet_names_holds_for_its_camera():
    rows = assign_splits(
        [video(0, "a", split="test"), *(video(n, "a") for n in (1, 2, 3)), video(4, "b"), video(5, "c")]
    )
    assert [row.split for row in rows[:4]] == ["test"] * 4
    assert {row.split for row in rows[4:]} == {"train", "validation"}
