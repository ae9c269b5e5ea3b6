"""Cameras that broke other tools, through the commands that read them."""

import socket
import time

import pytest
from footage import HEVC, delivery
from helpers import doorstep, ffmpeg
from servers import Mediamtx, wait_for
from watching import Service, log_in

from doorstep import spot

PASSWORD = "s3cr#t@%41"


def test_an_hevc_camera_with_a_law_sound_gives_a_clip_that_plays_even_after_a_crash(tmp_path, browser):
    mute = delivery(tmp_path / "mute.mp4", f"{HEVC} -crf 22", idle_s=(12, 60))
    sound = ("-f", "lavfi", "-i", "sine=r=8000", "-shortest", "-c:v", "copy", "-c:a", "pcm_alaw")
    video = ffmpeg("-i", mute, *sound, tmp_path / "a.mov")
    with Mediamtx(tmp_path) as camera, Service(tmp_path, camera.url()) as service:
        camera.play(video, speed=2)
        wait_for(lambda: any(event["label"] == "delivery" for event in service.printed), "the alert")
        camera.freeze()
        wait_for(lambda: list(tmp_path.glob("doorstep-data/**/*.mp4")), "what was recorded so far")
        service.kill()
        camera.stop()
        service.start()
        (event,) = wait_for(lambda: [each for each in service.alerts() if each["clip_url"]], "the clip")
        page = log_in(browser, service.url, service.password)
        page.click("[data-clip]")
        page.wait_for_function("() => document.querySelector('video').currentTime > 0.2")
        assert page.evaluate("document.querySelector('video').duration") > event["end_s"] - event["start_s"]


@pytest.mark.long
def test_watch_notices_a_stall_within_15_s_and_connects_again(tmp_path, start_station):
    still = delivery(tmp_path / "still.mp4", cut="trim=0:0.1", idle_s=(2, 2))
    with Mediamtx(tmp_path, PASSWORD) as server:
        server.play(still, loop=True)
        camera = start_station(cameras={"front": {"url": server.url()}}).cameras["front"]
        wait_for(lambda: camera.watcher.status.packets, "video")
        server.freeze()
        frozen_s = time.time()
        wait_for(lambda: camera.health.state == "offline", "the stall to be noticed")
        assert camera.health.since_s - frozen_s < 15
        server.stop()
        server.start()
        server.play(still, loop=True)
        wait_for(lambda: camera.health.state == "online", "its return")


def test_spot_logs_in_with_a_password_as_it_is_typed(tmp_path, clip):
    with Mediamtx(tmp_path, PASSWORD) as server:
        server.play(clip, speed=4, loop=True)
        assert any(spot(f"rtsp://viewer:{PASSWORD}@127.0.0.1:{server.port}/door", "street"))


@pytest.mark.parametrize(("command", "cause"), [("spot --model street", "timed out"), ("scan", "watch")])
def test_a_silent_server_is_named_and_its_secrets_are_not(command, cause):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        host = f"127.0.0.1:{silent.getsockname()[1]}"
        result = doorstep(*command.split(), f"rtsp://me:{PASSWORD}@{host}/s3cr?key=s3cr")
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and host in line and cause in line
    assert "s3cr" not in line + result.stdout
