"""`doorstep watch` as users run it, between a real RTSP server, a real broker and a real browser."""

import base64
import re
import socket
import stat

import cv2
import numpy as np
from footage import H264, delivery
from helpers import ffmpeg
from servers import Mediamtx, free_port, program, wait_for
from watching import Listener, Service, log_in, query, write_config


def test_a_real_delivery_gives_one_alert_on_each_channel_and_a_clip_that_plays(tmp_path, data, broker, hook, browser):
    padded = "fps=15,tpad=start_mode=clone:start_duration=20:stop_mode=clone:stop_duration=14"
    source = data / "doors/clips/doorbell_courier_stack.mp4"
    clip = ffmpeg("-i", source, "-vf", padded, "-an", *H264.split(), tmp_path / "real.mp4")
    with (
        Mediamtx(tmp_path, password="hunter2#@%41/") as camera,
        socket.create_server(("127.0.0.1", 0)) as silent,
        Listener(broker) as heard,
    ):
        mute = f"rtsp://me:hunter2@127.0.0.1:{silent.getsockname()[1]}/hunter2?key=hunter2"
        config = write_config(
            tmp_path,
            cameras={"mute": {"url": mute}, "front": {"url": f"rtsp://viewer:${{FRONT}}@127.0.0.1:{camera.port}/door"}},
            mqtt={"host": "127.0.0.1", "port": broker.port},
            webhooks=[{"url": hook.url}],
            web={"public_url": "https://door.example"},
        )
        with Service(tmp_path, config, environment={"FRONT": "hunter2#@%41/"}) as service:
            feed = camera.play(clip, speed=3)
            heard.wait_for("doorstep/front/availability", b"online")
            feed.wait(60)
            heard.wait_for("doorstep/front/availability", b"offline")
            wait_for(lambda: hook.calls and heard.events(), "the alerts")

            page = log_in(browser, service.url, service.password, width=1200)
            page.click("[data-clip]")
            page.wait_for_function("() => document.querySelector('video').currentTime > 0.2")
            seconds = page.evaluate("document.querySelector('video').duration")
            (stored,) = service.alerts()
            link = hook.calls[0].json["clip_url"].replace("https://door.example", service.url)
            assert browser.new_context().request.get(link).body() == service.request(stored["clip_url"]).content
            wait_for(lambda: "mute: " in service.log, "the silent camera's time-out")
            shown = [service.request(path).text for path in ("/", "/cameras", "/api/cameras", "/metrics")]
            service.kill()
            heard.wait_for("doorstep/status", b"offline")

    (event,), (call,), (picture,) = heard.events(), hook.calls, heard.payloads("doorstep/front/image")
    assert event["label"] == "delivery"
    assert all(event[key] == call.json[key] == stored[key] for key in stored.keys() & service.printed[0].keys())
    assert base64.b64decode(call.json["picture_jpeg"]) == picture
    assert cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR).std() > 20
    assert seconds >= event["end_s"] - event["start_s"] + 5
    files = [path for path in (tmp_path / "data").rglob("*") if path.is_file()]
    everything = [*shown, service.log, service.printed, call, *(message.payload for message in heard.messages)]
    assert "hunter2" not in str(everything) and not any(b"hunter2" in path.read_bytes() for path in files)
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in files)


def test_with_only_a_url_it_outlasts_the_camera_and_sigterm_finishes_the_open_visit(tmp_path):
    visit = delivery(tmp_path / "visit.mp4", idle_s=(8, 10), cut="trim=0:10,setpts=3*PTS")
    still = delivery(tmp_path / "still.mp4", cut="trim=0:0.1", idle_s=(2, 2))
    with Mediamtx(tmp_path) as camera:
        camera.play(still, speed=3, loop=True)
        with Service(tmp_path, camera.url()) as service:

            def state():
                return service.api("cameras/door")["state"]

            wait_for(lambda: state() == "online", "the camera")
            camera.stop()
            wait_for(lambda: state() == "offline", "its loss")
            camera.start()
            camera.play(visit, speed=2)
            wait_for(lambda: state() == "online", "its return")
            wait_for(lambda: service.api("cameras/door")["visit_open"], "the visit")
            assert service.printed == []
            assert service.stop() == 0
    (event,) = service.printed
    assert query(tmp_path / "doorstep-data", "SELECT id, camera FROM events") == [(event["id"], "door")]
    assert (tmp_path / f"doorstep-data/media/{event['id']}.doorstep.mp4").stat().st_size > 10_000
    assert "Traceback" not in service.log


def test_it_listens_on_loopback_and_connects_only_to_what_is_configured(tmp_path, broker, hook, clip):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox/a.mp4").write_bytes(clip.read_bytes())
    camera_port = free_port()
    config = write_config(
        tmp_path,
        cameras={"front": {"folder": "inbox"}, "back": {"url": f"rtsp://127.0.0.1:{camera_port}/door"}},
        mqtt={"host": "127.0.0.1", "port": broker.port},
        webhooks=[{"url": hook.url}],
        apprise=[f"ntfy://127.0.0.1:{hook.server_port}/door"],
    )
    calls = "trace=bind,connect,sendto,sendmsg,sendmmsg"
    strace = [program("strace"), "-D", "-f", "--seccomp-bpf", "-s", "0", "-e", calls, "-o", tmp_path / "trace"]
    with Service(tmp_path, config, under=strace) as service:
        wait_for(lambda: len(hook.calls) == 2, "both alerts")
        assert service.stop() == 0
    address = r'(\w+)\(\d+, .*?AF_INET6?, sin6?_port=htons\((\d+)\)[^"]*"(.*?)"'
    found = re.findall(address, (tmp_path / "trace").read_text())
    assert [host for call, port, host in found if call == "bind" and port != "0"] == ["127.0.0.1"]
    assert {host for call, _, host in found if call != "bind"} == {"127.0.0.1"}
    # Paho wakes its own thread through a pair of sockets on loopback, whose port the system chooses.
    pairs = sum(call == "bind" and port == "0" and host == "127.0.0.1" for call, port, host in found)
    others = {int(port) for call, port, _ in found if call != "bind"} ^ {camera_port, broker.port, hook.server_port}
    assert len(others) == pairs == 1
