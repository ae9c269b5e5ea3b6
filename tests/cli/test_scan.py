import json
import shutil

from helpers import EXAMPLE, doorstep

FIELDS = ["id", "visit_id", "source", "label", "start_s", "end_s", "time_s", "probability", "uncertainty", "box_xywh"]


def test_the_table_names_the_file_and_its_events(tmp_path):
    result = doorstep("scan", shutil.copy(EXAMPLE, tmp_path / "[red]é 100%.mp4"), COLUMNS="200")
    assert (result.returncode, result.stderr) == (0, "")
    assert "[red]é 100%.mp4" in result.stdout
    assert "1 delivery, 1 pickup" in result.stdout


def test_each_bad_file_gets_one_line_and_the_rest_are_scanned(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("not a video at all")
    (tmp_path / "cut.mp4").write_bytes(EXAMPLE.read_bytes()[:300])
    (tmp_path / "notes.txt").write_text("passed over")
    shutil.copy(EXAMPLE, tmp_path / "whole.MP4")
    result = doorstep("scan", tmp_path, tmp_path / "absent\n.mp4", "--json")
    assert result.returncode == 1
    lines = result.stderr.replace(f"doorstep: {tmp_path}/", "").splitlines()
    assert lines[0].startswith("cut.mp4: truncated")
    assert lines[1:] == [
        "empty.mp4: the file is empty",
        "text.mp4: not a video file",
        "absent\\n.mp4: no such file or directory",
    ]
    events = [json.loads(line) for line in result.stdout.splitlines()]
    assert all(list(event) == FIELDS for event in events)
    assert [event["label"] for event in events if event["box_xywh"]] == ["delivery", "pickup"]


def test_a_wrong_call_exits_with_2():
    assert doorstep("scan").returncode == 2


def test_an_unusable_out_folder_is_one_line(tmp_path):
    (tmp_path / "file").touch()
    result = doorstep("scan", EXAMPLE, "--out", tmp_path / "file/out")
    assert (result.returncode, result.stderr) == (1, f"doorstep: {tmp_path}/file/out: not a directory\n")
