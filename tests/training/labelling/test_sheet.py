import math
import shutil

import pytest
from helpers import EXAMPLE

from doorstep.core.errors import DataError
from doorstep.training.labelling.sheet import read_sheet


@pytest.fixture
def read(tmp_path):
    for name in ("front/Monday.mp4", "front/cat.mp4", "side/cat.mp4"):
        (path := tmp_path / "clips" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(EXAMPLE, path)
    (tmp_path / "clips/broken.mp4").write_bytes(b"no video")

    def read(rows):
        (tmp_path / "labels.csv").write_text("Video;Label;Time;Split\n" + rows)
        return read_sheet(tmp_path / "labels.csv", tmp_path / "clips")

    return read


@pytest.mark.parametrize("name", ["front/Monday.mp4", "clips\\front\\Monday.mp4", "monday.MP4", "Monday"])
def test_a_video_is_found_however_it_is_written(read, name, caplog):
    (row,) = read(f"{name};Delivery;0:07,5\nMonday;pickup\n")
    assert (row.video.name, row.camera, row.events[0]) == ("Monday.mp4", "front", ("delivery", 7.5))
    assert math.isnan(row.events[1].time_s)
    assert "doesn't list them: 3 videos" in caplog.text


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("tuesday.mp4;none", "there is no video 'tuesday.mp4'"),
        ("cat.mp4;none", "'cat.mp4' could be .*front.* or .*side"),
        ("Monday;delivery;00:07:00", "the delivery is at 420 s, but Monday.mp4 lasts"),
        ("Monday;parcel;7", "can't read 'parcel'"),
        ("Monday;none;;holdout", "the split is 'holdout'"),
        ("broken;none", ".*broken.mp4: "),
    ],
)
def test_a_wrong_row_is_named(read, row, cause):
    with pytest.raises(DataError, match=f"labels.csv, line 3: {cause}"):
        read(f"side/cat;none\n{row}\n")
