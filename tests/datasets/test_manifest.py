import pytest

from doorstep.core.errors import DataError
from doorstep.datasets.manifest import read_manifest, write_manifest

CLEAN = "video,split,events\nclips/a.mp4,check,delivery@7.3;pickup@20\nb.mp4,train,\n"


def read(tmp_path, text, split=None):
    (tmp_path / "m.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_manifest(tmp_path / "m.csv", split)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        'video;split;events\nclips\\a.mp4;check;"delivery@7,3; pickup@20"\nb.mp4;train;none\n',
        "My door,,\n\n Video , SPLIT,Events\n,,\nclips/a.mp4,Check,Delivery @ 7.3 s; PICKUP@20\nb.mp4,train\n\n",
        "File,Label,Time,Split\nclips/a.mp4,Delivered,0:07.3,check\nb.mp4,-,,train\nclips/a.mp4,Pick up,00:00:20\n",
    ],
)
def test_files_as_people_save_them_read_alike(tmp_path, text):
    assert [(row.video, row.split, row.events) for row in read(tmp_path, text)] == [
        (tmp_path / "clips/a.mp4", "check", (("delivery", 7.3), ("pickup", 20))),
        (tmp_path / "b.mp4", "train", ()),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("video,events\n", "no rows"),
        ("video,events\na.mp4,theft@3\n", "line 2: can't read 'theft@3'"),
        ("video,events\n\na.mp4,delivery\n", "line 3: the delivery has no time"),
        ("video,events\n,delivery@1\n", "line 2: the 'video' cell is empty"),
        ("video,label,events\na.mp4,delivery,\n", "line 2: the delivery has no time"),
        ("video,label,time\na.mp4,,7\n", "line 2: the time '7' has no label"),
        ("video,label,time\na.mp4,pickup,0:75\n", "line 2: can't read the time '0:75'"),
        ("video,label,time\na.mp4,pickup,2:07 PM\n", "line 2: can't read the time"),
        ("video,events,camera\na.mp4,,front\na.mp4,,side\n", "line 3: an earlier row gives a.mp4 another camera"),
        ("video,label,label\na.mp4,pickup,none\n", "line 1: the column 'label' is there twice"),
        ("video;events\na.mp4;delivery@1;pickup@2\n", "line 2: more cells"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_mistakes_are_named(tmp_path, text, cause):
    with pytest.raises(DataError, match=cause):
        read(tmp_path, text)


def test_an_unknown_split_lists_the_known_ones(tmp_path):
    with pytest.raises(DataError, match="check, train"):
        read(tmp_path, CLEAN, "test")


def test_what_is_written_reads_back(tmp_path):
    rows = read(tmp_path, CLEAN)
    write_manifest(tmp_path / "again.csv", rows)
    assert read_manifest(tmp_path / "again.csv") == rows


def test_no_written_cell_is_a_formula(tmp_path):
    write_manifest(tmp_path / "again.csv", read(tmp_path, "video,events,camera\n=a.mp4,,@front\n"))
    assert (tmp_path / "again.csv").read_text().splitlines()[1] == "./=a.mp4,,'@front,,"
    assert read_manifest(tmp_path / "again.csv")[0].video == tmp_path / "=a.mp4"
