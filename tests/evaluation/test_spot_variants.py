import json

import pytest
from rally import rally, rally_labels
from typer.testing import CliRunner

from doorstep.cli import app


@pytest.fixture
def scored(tmp_path):
    rally(tmp_path / "a.mp4", [frame / 25 for frame in range(10)])
    (tmp_path / "m.csv").write_text("name,video,labels,split\na,a.mp4,gt.txt,check\n")
    return lambda: CliRunner().invoke(app, ["eval", str(tmp_path / "m.csv"), "--model", "ball", "--variants", "--json"])


def test_the_labels_follow_each_variants_frames_and_size(scored, tmp_path):
    rally_labels(tmp_path / "gt.txt", 10)
    methods = json.loads(scored().stdout)["methods"]
    assert {name: (each["a"]["objects"], each["a"]["f1"]) for name, each in methods.items()} == {
        "ball": (10, 1),
        "encoded again": (10, 1),
        "every sixth frame a repeat": (12, 1),
        "half the frame rate": (5, 1),
        "half the size": (10, 1),
        "1.5 times the size": (10, 1),
    }


def test_labels_that_a_lower_rate_leaves_out_are_an_error(scored, tmp_path):
    (tmp_path / "gt.txt").write_text(json.dumps({"images": [{"id": 1, "frame_id": 2}], "annotations": []}))
    assert "gt.txt: labels none of the frames that are left" in str(scored().exception)
