import json
import re
import threading

import cv2
import numpy as np
import pytest
from helpers import ROOT, doorstep
from rally import ball_xy, court, rally
from servers import Mediamtx

import doorstep as package
from doorstep.models.archive import SHIPPED
from doorstep.tiny.boxes import centres
from doorstep.tiny.model import NAMES, SpotModel, model_path
from doorstep.video.pictures import open_pictures

TIMES_S = np.arange(40) / 25


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return rally(tmp_path_factory.mktemp("spot") / "rally.mp4")


def assert_follows(results, times_s, scale=1):
    results = list(results)
    assert [each.frame for each in results] == list(range(1, len(times_s) + 1))
    assert all(each.track_ids.tolist() == [1] for each in results)
    found = np.vstack([centres(each.xyxy) for each in results]) / scale
    assert np.abs(found - [ball_xy(time_s) for time_s in times_s]).max() < 4


@pytest.mark.parametrize("name", NAMES)
def test_a_shipped_model_is_small_and_int8(name):
    assert model_path(name).stat().st_size <= 1.5e6
    assert SpotModel.load(name).card.precision == "int8"


@pytest.mark.parametrize(
    ("times_s", "rate", "scale"),
    [
        (TIMES_S, 25, 1),
        (TIMES_S[np.arange(48) * 5 // 6], 30, 1),
        (np.arange(90) / 60, 60, 1),
        (TIMES_S[::2], 12.5, 1),
        (TIMES_S, 25, 0.75),
        (TIMES_S[:10], 25, 6),
    ],
    ids=["plain", "repeats", "60 fps", "12 fps", "small", "4K"],
)
def test_the_ball_is_followed_at_any_rate_and_size(tmp_path, times_s, rate, scale):
    path = rally(tmp_path / "a.mp4", times_s, rate, (round(640 * scale), round(360 * scale)))
    assert_follows(package.spot(path, model="ball"), times_s, scale)


def test_openvino_follows_the_ball_too(video):
    assert_follows(package.spot(video, "ball", device="openvino"), TIMES_S)


def test_a_folder_of_frames_is_a_video(tmp_path):
    for index, time_s in enumerate(TIMES_S[:20]):
        cv2.imwrite(str(tmp_path / f"{index}.jpg"), court(time_s))
    assert_follows(package.spot(tmp_path, "ball"), TIMES_S[:20])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("frames", "size_wh"), [(1, (640, 360)), (12, (320, 180)), (3, (2, 2))])
def test_nothing_is_found_where_nothing_moves(tmp_path, name, frames, size_wh):
    results = package.spot(rally(tmp_path / "a.mp4", [0.5] * frames, 25, size_wh), name)
    assert [len(each) for each in results] == [0] * frames


def test_json_mot_and_video_agree(video, tmp_path):
    done = doorstep(
        "spot", video, "--model", "ball", "--json", "--mot", tmp_path / "a.txt", "--out", tmp_path / "a.mp4"
    )
    assert (done.returncode, done.stderr) == (0, "")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    rows = [
        [line["frame"], o["track_id"], *o["box_xywh"], o["score"], -1, -1, -1]
        for line in lines
        for o in line["objects"]
    ]
    assert len(rows) == 40
    assert np.loadtxt(tmp_path / "a.txt", delimiter=",").tolist() == rows
    with open_pictures(tmp_path / "a.mp4") as reader:
        colourful = [(np.ptp(each.bgr(), axis=2) > 60).sum() for each in reader.pictures()]
    assert len(colourful) == 40
    assert min(colourful) > 10


def test_the_summary_counts(video):
    assert "1 track and 40 detections in 40 frames" in doorstep("spot", video, "--model", "ball").stdout


def test_a_damaged_video_gives_its_good_frames_and_then_the_error(video, tmp_path):
    (cut := tmp_path / "cut.mp4").write_bytes(video.read_bytes()[:-400])
    frames = []
    with pytest.raises(package.VideoError, match="truncated"):
        frames.extend(each.frame for each in package.spot(cut, "ball"))
    assert len(frames) > 15


@pytest.mark.parametrize(
    ("model", "message"),
    [("bal", "not a shipped model"), (SHIPPED, "for doorstep scan"), (ROOT / "README.md", "not a Doorstep model")],
)
def test_a_wrong_model_is_named(video, model, message):
    with pytest.raises(package.ModelError, match=message):
        next(package.spot(video, model))


@pytest.mark.parametrize("option", ["--mot", "--out"])
def test_the_video_is_never_overwritten(video, option):
    before = video.read_bytes()
    done = doorstep("spot", video, "--model", "ball", option, video)
    assert (done.returncode, video.read_bytes()) == (1, before)
    assert "would be overwritten" in done.stderr


def test_a_stream_is_followed_until_it_is_stopped(video, tmp_path):
    stop, results = threading.Event(), []
    with Mediamtx(tmp_path) as camera:
        camera.play(video, speed=4, loop=True)
        for found in package.spot(camera.url(), "ball", out=tmp_path / "live.mp4", stop=stop):
            results.append(found)
            stop.set()
    assert np.mean([len(each) == 1 for each in results]) > 0.9
    with open_pictures(tmp_path / "live.mp4") as reader:
        assert sum(1 for _ in reader.pictures()) == len(results)


def test_the_docs_example_runs(video, monkeypatch, capsys):
    monkeypatch.chdir(video.parent)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/tiny-objects.md").read_text(), re.DOTALL)[1])
    assert capsys.readouterr().out.splitlines()[-1].startswith("40 [1] [[")
