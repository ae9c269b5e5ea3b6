import json

import pytest

from doorstep.core.boxes import Box
from doorstep.core.errors import DataError
from doorstep.datasets.tracks import read_marks

COCO = {
    "images": [{"id": 7, "file_name": "frame_000000.png"}, {"id": 8, "file_name": "frame_000001.png"}],
    "annotations": [{"image_id": 8, "category_id": 1, "bbox": [15.5, 25, 10, 10]}],
}


def read(tmp_path, text):
    (path := tmp_path / "labels.txt").write_bytes(text.encode())
    return read_marks(path)


@pytest.mark.parametrize(
    "text",
    [
        "2,1,15.5,25,10,10,1,1,1\n",
        "2, -1, 15.5, 25, 10, 10, 1, -1, -1, -1\r\n\r\n",
        "\ufeffMy labels\nFrame;Id;Left;Top;Width;Height\n2;1;15,5;25;10;10\n;;;;;\n",
        "sep=,\nCamera,front\n2025\nExported,today\n2,1,15.5,25,10,10",
        "Y,X,Visibility,Frame\n0,0,0,0\n30,20.5,1,1\n",
        "2 1 15.5 25 10 10",
        "Frame,Visibility,X,Y\n0,0,0,0\n1,1,20.5,30\n",
        "file name,visibility,x-coordinate,y-coordinate,status\n0000.jpg,0,,,\n0001.jpg,2,20.5,30,0\n",
        json.dumps(COCO),
    ],
)
def test_every_layout_gives_the_same_box(tmp_path, text):
    (mark,) = read(tmp_path, text).marks
    assert (mark.frame, mark.box, mark.counts) == (2, Box(15.5, 25, 25.5, 35), True)


def test_a_mot_row_of_confidence_zero_does_not_count(tmp_path):
    assert not read(tmp_path, "1,1,0,0,5,5,0,1,1").marks[0].counts


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,1,5,5,9,9\n2,1,700,5,9,9", "line 2: the box lies outside the frame of 640x360"),
        ("1,1,5,5,9,9\n\n11,1,5,5,9,9", "line 3: frame 11 is missing: the video has 10"),
        ("0,1,5,5,9,9", "line 1: frame 0 is missing"),
        ("1,1,5,5,0,9", "line 1: the box has no width"),
        ("1,1,5,5,nan,9", "line 1: 'nan' is no number"),
        ("1,1,5,5,9,9\n2,1,1,012.5,5,9,9", "line 2: has 7 cells, but line 1 has 6"),
        ("Frame,Visibility,X,Y\n0,1,1,100.5,200", "line 2: more cells than columns"),
        ("Frame,Visibility,X,Y\n0,1,,200", "line 2: a number is missing"),
        ("Frame,Visibility,X,Y\n", "line 1: no rows"),
        ("0 0.5 0.5 0.1 0.1", "line 1: unknown layout"),
        ("Frame,Visibility,X,Y\n0,1,5,5\n2,1,5,5", "line 3: frame 1 is missing"),
        (json.dumps(COCO | {"images": []}, indent=1), "line 5: image 8 is missing"),
        ('{\n"images": [,', "line 2: not JSON"),
        ('{"shapes": []}', "line 1: unknown layout"),
        ("[" * 100_000, "line 1: unknown layout"),
    ],
    ids=lambda value: value[:30],
)
def test_an_error_names_the_file_and_the_line(tmp_path, text, message):
    with pytest.raises(DataError, match=f"labels.txt, {message}"):
        marks = read(tmp_path, text)
        marks.check_frame_size((640, 360))
        marks.check_length(10)
