import http.server
import socket
import threading
import time
import traceback
from contextlib import contextmanager

import pytest
from footage import DELIVERED_S, H264, alerted, delivery, watch
from helpers import ffmpeg
from servers import Mediamtx, free_port, wait_for

from doorstep.core.errors import VideoError
from doorstep.pipeline.watcher import Recording, Sighting, Watcher
from doorstep.video.live import in_bursts, read_ahead
from doorstep.video.packets import Packet
from doorstep.video.reader import VideoReader

PASSWORD = "s3cr#t@%41/x"


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return delivery(tmp_path_factory.mktemp("live") / "a.mp4", f"{H264} -g 10", idle_s=(40, 10))


@contextmanager
def serving(answer):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requested.append(self.path)
            status, headers, body = answer(self.path)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            for part in body:
                self.wfile.write(part)

    requested = []
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requested
        finally:
            server.shutdown()


def until_lost(model, url, **reading):
    results = []
    with pytest.raises(VideoError) as lost, VideoReader(url, **reading) as reader:
        results.extend(Watcher(model).run(reader))
    return results, lost.value


def test_a_stream_gives_the_events_of_its_file_and_a_clip_that_outlives_it(model, video, tmp_path):
    with Mediamtx(tmp_path, password=PASSWORD) as camera:
        camera.play(video, speed=8)
        results, error = until_lost(model, f"rtsp://viewer:{PASSWORD}@127.0.0.1:{camera.port}/door", name="front")
    assert str(error).startswith("front: ")
    streamed, filed = [each.event for each in results if isinstance(each, Sighting)], watch(model, video)[0]
    assert [(e.label, e.probability, e.box_xywh) for e in streamed] == [
        (e.label, pytest.approx(e.probability, abs=0.05), pytest.approx(e.box_xywh, abs=4)) for e in filed
    ]
    event, clip = next((each.events[0], each.clip) for each in results if isinstance(each, Recording))
    assert clip.remuxable
    clip.save(tmp_path / "clip.mp4")
    with VideoReader(tmp_path / "clip.mp4") as saved:
        assert len(list(saved.pictures())) / 10 == pytest.approx(event.end_s + 5 - max(0, event.start_s - 5), abs=0.3)


def test_a_stall_is_noticed_and_a_stop_does_not_wait_for_it(video, tmp_path):
    stop = threading.Event()
    with Mediamtx(tmp_path) as camera:
        camera.play(video, speed=8, loop=True)
        with (
            VideoReader(camera.url(), "side", stop, timeout_s=60) as patient,
            VideoReader(camera.url(), "front", timeout_s=2) as reader,
        ):
            camera.freeze()
            with pytest.raises(VideoError, match="front: timed out: no video for 2 s"):
                list(reader.packets())
            stop.set()
            started = time.monotonic()
            assert list(patient.packets())
            assert time.monotonic() - started < 20
    wait_for(lambda: not any(each.name == "doorstep-camera" for each in threading.enumerate()), "threads to end")


@pytest.mark.parametrize("ending", ["stop", "disconnect"])
def test_the_open_visit_is_finished(model, tmp_path, ending):
    video = delivery(tmp_path / "a.ts", idle_s=(2, 0), cut="trim=0:9" if ending == "disconnect" else "trim=0:12")
    stop, results, done = threading.Event(), [], threading.Event()

    def body():
        yield video.read_bytes()
        done.wait(60 if ending == "stop" else 0)

    with serving(lambda path: (200, {}, body())) as (url, _), VideoReader(url, stop=stop, timeout_s=60) as reader:
        run = Watcher(model).run(reader, lambda time_s, _: time_s > 11 and stop.set())
        if ending == "stop":
            results.extend(run)
        else:
            with pytest.raises(VideoError, match=url):
                results.extend(run)
        done.set()
    events = [each.event for each in results if isinstance(each, Sighting)]
    assert alerted(events) == [("delivery", pytest.approx(2 + DELIVERED_S, abs=1))]
    assert [event for each in results if isinstance(each, Recording) for event in each.events] == events


def test_a_stream_that_changes_its_codec_is_given_up_so_that_it_can_be_opened_anew(model, tmp_path):
    parts = (
        ffmpeg(
            "-f",
            "lavfi",
            "-i",
            f"testsrc2=s=64x48:r=2:d={seconds}",
            "-c:v",
            codec,
            "-output_ts_offset",
            start,
            tmp_path / f"{codec}.ts",
        )
        for codec, start, seconds in (("libx264", 0, 20), ("mpeg2video", 20, 140))
    )
    with serving(lambda path: (200, {}, [part.read_bytes() for part in parts])) as (url, _):
        assert "no longer be decoded" in str(until_lost(model, url)[1])


def test_a_stall_is_noticed_though_the_read_has_not_returned():
    released = threading.Event()

    def stalling():
        yield "track"
        released.wait(60)

    items = read_ahead(stalling(), threading.Event(), timeout_s=0.3)
    assert next(items) == "track"
    with pytest.raises(VideoError, match="timed out"):
        next(items)
    released.set()


def test_mjpeg_over_http_is_timed_by_arrival(tmp_path):
    jpeg = ffmpeg("-f", "lavfi", "-i", "testsrc2=s=64x48", "-frames:v", 1, tmp_path / "a.jpg").read_bytes()

    def body():
        for _ in range(8):
            yield b"--b\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n" % (len(jpeg), jpeg)
            time.sleep(0.25)

    pictures = []
    with (
        serving(lambda path: (200, {"Content-Type": "multipart/x-mixed-replace;boundary=b"}, body())) as (url, _),
        pytest.raises(VideoError),
        VideoReader(url) as reader,
    ):
        pictures.extend(reader.pictures())
    assert len(pictures) >= 6
    assert pictures[-1].time_s > 0.8


def test_a_server_cannot_send_the_reader_elsewhere():
    with serving(lambda path: (404, {}, [])) as (elsewhere, visited):
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{elsewhere}/a.ts\n#EXT-X-ENDLIST\n".encode()
        answers = {"/a.m3u8": (200, {}, [playlist]), "/moved": (302, {"Location": f"{elsewhere}/a.ts"}, [])}
        with serving(answers.get) as (url, requested):
            for path in answers:
                with pytest.raises(VideoError):
                    VideoReader(url + path)
    assert (requested, visited) == (list(answers), [])


@pytest.mark.parametrize("scheme", ["rtsp", "http"])
@pytest.mark.parametrize("server", ["silent", "absent"])
def test_errors_name_the_camera_and_hold_no_secret(scheme, server):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        port = silent.getsockname()[1] if server == "silent" else free_port()
        url = f"{scheme}://user:{PASSWORD}@127.0.0.1:{port}/s3cr?key=s3cr"
        with pytest.raises(VideoError) as raised:
            VideoReader(url, timeout_s=0.5)
    cause = "timed out: no video for 0.5 s" if server == "silent" else "connection refused"
    assert str(raised.value) == f"{scheme}://127.0.0.1:{port}: {cause}"
    error = raised.value
    while error:
        assert "s3cr" not in "".join(traceback.format_exception_only(error))
        error = error.__context__


def test_a_wrong_password_is_named(video, tmp_path):
    with Mediamtx(tmp_path, password="right") as camera, pytest.raises(VideoError, match="user name or password"):
        VideoReader(camera.url().replace("right", "wrong"))


@pytest.mark.parametrize("source", ["ftp://127.0.0.1/a.mp4", "file:///a.mp4", "usb:no such camera"])
def test_other_sources_get_one_line(source):
    with pytest.raises(VideoError, match=r"use rtsp|no such file"):
        VideoReader(source)


@pytest.mark.parametrize(
    ("speed", "read_s", "most_waits"), [(1, 0.001, 150), (2, 0.001, 150), (8, 0.001, 150), (1, 0.06, 600)]
)
def test_reading_in_bursts_wakes_less_often_and_never_falls_behind(monkeypatch, speed, read_s, most_waits):
    class Clock:
        now_s, waits = 0.0, 0

        def monotonic(self):
            return self.now_s

        def sleep(self, seconds):
            self.now_s += seconds

    def camera():
        for index in range(600):
            clock.waits += (sent_s := index / 15 / speed) > clock.now_s + 0.02
            clock.now_s = max(clock.now_s, sent_s) + read_s + 0.15 * (index == 100)  # with one hiccup
            yield Packet(index / 15, 0, 0, False, 0, None)

    monkeypatch.setattr("doorstep.video.live.time", clock := Clock())
    assert max(clock.now_s - each.time_s / speed for each in in_bursts(camera())) < 0.6
    assert clock.waits <= most_waits
