"""`watch` over RTSP, with its store, clips, page and a webhook. mediamtx stands in for the cameras."""

import json
import re
import shlex
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from doorstep.bench.footage import DESCRIPTION, RATE, Recording, ffmpeg
from doorstep.bench.measuring import DOORSTEP, Cost, measure_command
from doorstep.bench.peers import Row, decoding, print_rows
from doorstep.core.errors import DoorstepError
from doorstep.core.events import ALERTS

_WINDOW_S = 90


def bench_watch(recording: Recording, cameras: int, speed: float, peer_s: float | None) -> None:
    """One camera plays the whole recording. Several play 90 s each, with one visit, each at another time."""
    if not shutil.which("mediamtx"):
        raise DoorstepError("this benchmark needs the program mediamtx")
    video, first_s = recording.video.absolute(), recording.visit_starts_s[0]
    windows, visits = [(0.0, recording.seconds)], len(recording.visit_starts_s)
    if cameras > 1:
        leads = (10 + 2 * round((_WINDOW_S - 30) / 2 * index / cameras) for index in range(cameras))
        windows, visits = [(max(0, first_s - lead_s), _WINDOW_S) for lead_s in leads], cameras
    cost, alerts = _watch(video, windows, speed)
    note = f"{alerts} alerts for {visits} visits, played at {speed:g} times real time"
    if alerts < visits:
        note += ". Visits were missed, perhaps with part of the stream, so its cost may be too low"
    rows = [Row(f"doorstep watch, {cameras}", sum(seconds for _, seconds in windows), cost, note)]
    if cameras > 1:
        one, alerts = _watch(video, windows[:1], speed)
        more_mb = ((cost.peak_mb or 0) - (one.peak_mb or 0)) / (cameras - 1)
        rows.append(
            Row("doorstep watch, 1", _WINDOW_S, one, f"{alerts} alert; each further camera took {more_mb:.0f} MB")
        )
    seconds = min(recording.seconds, peer_s or recording.seconds)
    print_rows(DESCRIPTION, [*rows, decoding(video, seconds), _decoding_live(video, min(seconds, 60 * speed), speed)])


def _decoding_live(video: Path, seconds: float, speed: float) -> Row:
    """A stream costs more than a file: it comes in small pieces, with pauses in which the caches cool."""
    with _cameras(video, [(0, seconds)], speed) as ((url,), _):
        source = ("-threads", 1, "-rtsp_transport", "tcp", "-i", url)
        cost = measure_command(ffmpeg("-progress", "pipe:1", *source, "-f", "null", "-"))
    frames = int(re.findall(r"^frame=(\d+)", cost.output, re.MULTILINE)[-1])  # A reader that lags loses the end.
    return Row("ffmpeg over RTSP", frames / RATE, cost, "the same, played as to Doorstep")


def _watch(video: Path, windows: list[tuple[float, float]], speed: float) -> tuple[Cost, int]:
    with (
        tempfile.TemporaryDirectory() as folder,
        _webhook() as (hook, alerts),
        _cameras(video, windows, speed) as (urls, until_played),
    ):
        config = {
            "cameras": {f"c{index}": {"url": url} for index, url in enumerate(urls)},
            "webhooks": [{"url": hook}],
            "web": {"port": free_port()},
            "data_dir": "data",
        }
        (path := Path(folder, "doorstep.yaml")).write_text(json.dumps(config))
        return measure_command([*DOORSTEP, "watch", path], until_played), len(alerts)


@contextmanager
def _cameras(
    video: Path, windows: list[tuple[float, float]], speed: float
) -> Iterator[tuple[list[str], Callable[[], None]]]:
    """Their addresses, and a call that returns when all have ended. Each plays once, from when it is first read."""
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        urls, paths = [f"rtsp://127.0.0.1:{port}/c{index}" for index in range(len(windows))], {}
        for index, (start_s, seconds) in enumerate(windows):
            source = ("-readrate", speed, "-ss", start_s, "-t", seconds, "-i", video, "-c", "copy")
            play = ffmpeg(*source, "-f", "rtsp", "-rtsp_transport", "tcp", urls[index])
            script = f"mkdir begun{index} && {shlex.join(play)}; touch ended{index}"
            paths[f"c{index}"] = {"runOnDemand": shlex.join(["sh", "-c", script]), "runOnDemandStartTimeout": "60s"}
        server = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
            "rtspAddress": f"127.0.0.1:{port}",
            "rtspTransports": ["tcp"],
            "writeQueueSize": 16384,
            "writeTimeout": "120s",  # Played fast, a visit holds the reader up for longer than in real time.
            "paths": paths,
        }
        (folder / "mediamtx.yml").write_text(json.dumps(server))

        def until_played() -> None:
            _wait(lambda: len(list(folder.glob("ended*"))) == len(windows), 120 + 2 * windows[0][1] / speed)
            time.sleep(2)

        with subprocess.Popen(
            ["mediamtx"], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as mediamtx:
            try:
                _wait(lambda: _listens(port), 30)
                yield urls, until_played
            finally:
                mediamtx.kill()  # It never finishes a graceful stop while a reader waits for a stream.


def _wait(done: Callable[[], bool], most_s: float) -> None:
    deadline = time.monotonic() + most_s
    while not done():
        if time.monotonic() > deadline:
            raise DoorstepError("the cameras were not played to their ends")
        time.sleep(0.5)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def _webhook() -> Iterator[tuple[str, set[str]]]:
    alerts: set[str] = set()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if event["label"] in ALERTS:
                alerts.add(event["id"])
            self.send_response_only(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", alerts
        finally:
            server.shutdown()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
