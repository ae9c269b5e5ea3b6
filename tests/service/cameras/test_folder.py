import os
import shutil
import time

import pytest
from helpers import ffmpeg
from servers import wait_for
from watching import query

import doorstep
from doorstep.service.cameras import folder, inbox


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    for name in ("QUIET_S", "LONG_QUIET_S"):
        monkeypatch.setattr(inbox, name, 0.1)


def scanned(station, count=1):
    wait_for(lambda: len(query(station.store.folder, "SELECT * FROM scanned")) >= count, "the scan")
    wait_for(lambda: not station.store.owed(), "the alerts")


def test_a_clip_that_is_written_slowly_gives_the_events_of_scan_once(start_station, hook, clip, tmp_path):
    whole = ffmpeg("-i", clip, "-c", "copy", "-movflags", "faststart", tmp_path / "whole.mp4").read_bytes()
    station = start_station(webhooks=[{"url": hook.url}])
    with (tmp_path / "inbox/a.mp4").open("wb", buffering=0) as file:
        file.write(whole[: len(whole) // 2])
        wait_for(lambda: station.cameras["front"].watcher.status.packets, "a look at the first half")
        file.write(whole[len(whole) // 2 :])
    scanned(station)
    (expected,) = [event for event in doorstep.scan(clip) if event.label != "other"]
    (alert,) = [call.json for call in hook.calls]
    assert (alert["label"], alert["time_s"], alert["source"]) == ("delivery", expected.time_s, "a.mp4")
    assert station.store.clip_path(alert["id"]).exists()
    assert station.cameras["front"].advice is None

    station.store.database.write(("DELETE FROM scanned", ()))  # As after a crash just before it was noted.
    scanned(start_station(webhooks=[{"url": hook.url}]))
    assert len(hook.calls) == 1


def test_a_bad_file_is_named_and_blocks_no_other(start_station, hook, clip, tmp_path, monkeypatch):
    monkeypatch.setattr(inbox, "DAMAGED_QUIET_S", 0.1)
    (tmp_path / "inbox/bad.mp4").write_text("no video")
    station = start_station(webhooks=[{"url": hook.url}])
    assert "bad.mp4" in wait_for(lambda: station.cameras["front"].advice, "the complaint")
    os.utime(shutil.copy(clip, tmp_path / "inbox/good.mp4"), (1e9, 1e9))
    scanned(station)
    assert [(call.json["label"], call.json["late"]) for call in hook.calls] == [("delivery", True)]


def test_clips_that_were_there_long_before_are_stored_without_an_alert(
    start_station, hook, clip, tmp_path, monkeypatch
):
    monkeypatch.setattr(folder, "_NEWS_S", 0.05)
    shutil.copy(clip, tmp_path / "inbox/old.mp4")
    time.sleep(0.1)
    station = start_station(webhooks=[{"url": hook.url}])
    scanned(station)
    assert (station.store.count("delivery"), hook.calls) == (1, [])
