import gc
import json
import shutil

import pytest
from footage import DELIVERED_S, H264, alerted, delivery
from helpers import ffmpeg

import doorstep
from doorstep.api import jobs
from doorstep.pipeline import pieces
from doorstep.video.decoder import Decoder


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return delivery(tmp_path_factory.mktemp("pieces") / "a.mp4", f"{H264} -bf 2", idle_s=(34, 14))


# The visit lasts from 34 s to 45 s, of 60 s.
@pytest.mark.parametrize(("suffix", "piece_s"), [("mp4", 20), ("mkv", 8.6), ("ts", 12), ("h264", 20)])
def test_pieces_give_each_event_once_wherever_they_are_cut(video, tmp_path, monkeypatch, suffix, piece_s):
    copy = ffmpeg("-i", video, "-c", "copy", tmp_path / f"a.{suffix}")
    monkeypatch.setattr(pieces, "PIECE_S", piece_s)
    shares = []
    events = doorstep.scan(copy, out=tmp_path / "out", on_progress=lambda _, share: shares.append(round(share, 6)))
    assert len(pieces.split(copy)) == round(60 / piece_s)
    assert alerted(events) == [("delivery", pytest.approx(34 + DELIVERED_S, abs=1))]
    assert len({event.id for event in events}) == len(events)
    assert sorted(path.suffix for path in (tmp_path / "out").iterdir()) == [".html", ".jpg", ".mp4"]
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)


def test_a_finished_piece_frees_its_decoders_without_the_garbage_collector(video, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_S", 20)
    gc.collect()
    before = sum(type(each) is Decoder for each in gc.get_objects())
    gc.disable()
    try:
        doorstep.scan(video)
        assert sum(type(each) is Decoder for each in gc.get_objects()) == before
    finally:
        gc.enable()


def test_a_cut_file_is_reported_once(video, tmp_path, monkeypatch):
    copy = ffmpeg("-i", video, "-c", "copy", "-movflags", "faststart", tmp_path / "a.mp4")
    copy.write_bytes(copy.read_bytes()[: copy.stat().st_size // 4])
    monkeypatch.setattr(pieces, "PIECE_S", 12)
    errors = []
    doorstep.scan(copy, on_error=errors.append)
    assert ["truncated" in str(error) for error in errors] == [True]


def test_an_interrupted_scan_resumes_but_not_on_a_file_that_changed(video, tmp_path, monkeypatch):
    videos = [shutil.copy(video, tmp_path / name) for name in ("a.mp4", "b.mp4", "c.mp4")]

    def interrupt(event):
        if event.source == str(videos[1]):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        doorstep.scan(videos, out=tmp_path / "out", on_event=interrupt)
    videos[1].touch()
    scanned = []
    monkeypatch.setattr(
        jobs, "scan_piece", lambda piece, *rest: scanned.append(piece.video) or pieces.scan_piece(piece, *rest)
    )
    events = [event for event in doorstep.scan(videos, out=tmp_path / "out") if event.label == "delivery"]
    assert sorted(scanned) == videos[1:]
    assert [event.source for event in events] == list(map(str, videos))
    assert events[0].box_xywh == events[2].box_xywh
    assert all((tmp_path / f"out/{event.id}.doorstep.mp4").exists() for event in events)
    assert not list((tmp_path / "cache").rglob("*.jsonl"))


def test_a_configured_camera_is_turned_upright_and_masked(tmp_path):
    sideways = delivery(tmp_path / "a.mp4", then="transpose=cclock")
    cameras = {"side": {"folder": "."}, "blind": {"folder": ".", "masks": [[[0, 0], [1, 0], [1, 1], [0, 1]]]}}
    (config := tmp_path / "c.yaml").write_text(
        json.dumps({"cameras": {k: v | {"rotate": 90, "folder": k} for k, v in cameras.items()}})
    )
    [box] = [event.box_xywh for event in doorstep.scan(sideways, config=config, camera="side") if event.box_xywh]
    assert box == pytest.approx((150, 175, 26, 36), abs=10)
    assert doorstep.scan(sideways, config=config, camera="blind") == []
    with pytest.raises(doorstep.DoorstepError, match="side"):
        doorstep.scan(sideways, config=config, camera="absent")


def test_a_device_that_is_not_there_is_an_error_and_openvino_agrees(video):
    with pytest.raises(doorstep.DoorstepError, match=r"^the device 'cuda'"):
        doorstep.scan(video, device="cuda")
    assert alerted(doorstep.scan(video, device="openvino")) == [("delivery", pytest.approx(34 + DELIVERED_S, abs=1))]
