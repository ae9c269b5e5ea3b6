from helpers import ffmpeg
from servers import free_port, wait_for

from doorstep.report.media import event_picture
from doorstep.service.cameras.clips import ClipSaver


def test_visits_that_are_not_kept_cost_no_picture_and_no_clip(start_station, tmp_path, monkeypatch):
    pictures, clips = [], []
    monkeypatch.setattr("doorstep.service.doors.MOST_PLAIN_PER_MINUTE", 2)
    monkeypatch.setattr(
        "doorstep.service.cameras.stream.event_picture", lambda each: pictures.append(each.event) or event_picture(each)
    )
    monkeypatch.setattr(ClipSaver, "save_later", lambda _, camera, recording: clips.extend(recording.events))
    flakes = "color=gray:160x120:r=5:d=36[a];color=white:16x16:r=5[b];[a][b]overlay=70:'35*mod(t,9)-40':shortest=1"
    video = ffmpeg("-filter_complex", flakes, "-g", 10, tmp_path / "a.ts")
    url = f"http://127.0.0.1:{free_port()}/door"
    station = start_station(cameras={"front": {"url": url}})
    camera, judged = station.cameras["front"], []
    monkeypatch.setattr(camera, "_report", lambda each, own=camera._report: judged.append(each) or own(each))
    ffmpeg("-i", video, "-c", "copy", "-f", "mpegts", "-listen", 1, url)
    wait_for(lambda: camera.health.state == "offline" and len(judged) == 4, "four visits")
    assert len(pictures) == station.store.count("other") == 2
    assert clips == pictures
