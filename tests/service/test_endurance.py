"""The soak and the benchmarks, which print their figures: pytest -m long -s tests/service/test_endurance.py"""

import re
import statistics
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

import httpx
import pytest
from footage import H264, delivery
from helpers import ffmpeg
from servers import Mediamtx, free_port, wait_for
from watching import Service, entry, write_config

from doorstep.service.store import Store

pytestmark = pytest.mark.long


def usage(service):
    """Megabytes now and at the peak, threads, and open files."""
    folder = Path(f"/proc/{service.process.pid}")
    status = dict(re.findall(r"(\w+):\s+(\d+)", (folder / "status").read_text()))
    megabytes = (round(int(status[key]) / 1024) for key in ("VmRSS", "VmHWM"))
    return *megabytes, int(status["Threads"]), len(list((folder / "fd").iterdir()))


def cpu_s(service):
    return float(re.search(r"^process_cpu_seconds_total (.*)", service.request("/metrics").text, re.MULTILINE)[1])


def channels(broker, hook):
    return {"mqtt": {"host": "127.0.0.1", "port": broker.port}, "webhooks": [{"url": hook.url}]}


def test_a_day_of_footage_leaves_memory_threads_and_files_flat(tmp_path, broker, hook):
    """Each half hour has a delivery and a pickup, and the camera restarts every three hours.

    It comes over HTTP, which waits for a slow reader. An RTSP server would drop part of the footage.
    """
    url, readings = f"http://127.0.0.1:{free_port()}/door", []
    clip = delivery(tmp_path / "half-hour.mp4", H264 + " -g 10", idle_s=(1500, 261), rate=5, cut="null")
    config = write_config(tmp_path, cameras={"front": {"url": url}}, retention={"gb": 0.01}, **channels(broker, hook))
    with Service(tmp_path, config) as service:
        for _ in range(8):
            ffmpeg("-stream_loop", 5, "-i", clip, "-c", "copy", "-f", "mpegts", "-listen", 1, url)
            wait_for(lambda: service.api("cameras/front")["state"] == "offline", "the end of the footage", 600)
            for path in ("/", "/cameras", "/metrics", "/api/cameras/front/picture.jpg"):
                service.request(path).raise_for_status()
            time.sleep(3)
            readings.append(usage(service))
            print(f"\n{len(hook.calls)} alerts; MB, peak MB, threads, files: {readings[-1]}", end="", flush=True)
        assert service.api("status")["used_bytes"] <= 10e6
    assert [call.json["label"] for call in hook.calls] == ["delivery", "pickup"] * 48
    assert "Traceback" not in service.log
    early, late = ([max(each) for each in zip(*part, strict=True)] for part in (readings[:3], readings[-3:]))
    assert late[0] <= early[0] + 10 and late[2] <= early[2] + 1 and late[3] <= early[3] + 2


@pytest.mark.parametrize("count", [1, 4])
def test_memory_and_delay_with_real_footage(tmp_path, data, broker, hook, count):
    """At 640 by 360 and in real time, with a delivery on every camera at the same moment."""
    padded = "fps=15,scale=640:360,tpad=start_mode=clone:start_duration=20:stop_mode=clone:stop_duration=30"
    source = data / "doors/clips/doorbell_courier_stack.mp4"
    clip = ffmpeg("-i", source, "-vf", padded, "-an", *H264.split(), tmp_path / "real.mp4")
    with Mediamtx(tmp_path) as camera:
        cameras = {f"door{number}": {"url": camera.url()} for number in range(count)}
        with Service(tmp_path, write_config(tmp_path, cameras=cameras, **channels(broker, hook))) as service:
            camera.play(clip)
            wait_for(lambda: camera.readers() == count, "the cameras")
            time.sleep(5)
            idle = usage(service)[0]
            wait_for(lambda: len(hook.calls) == count, "the alerts")
            wait_for(lambda: all(event["clip_url"] for event in service.alerts()), "the clips")
            time.sleep(8)
            after, peak, *_ = usage(service)
    left_s = [
        datetime.fromisoformat(c.json["time"]).timestamp() + c.json["end_s"] - c.json["time_s"] for c in hook.calls
    ]
    delays = [round(call.unix_s - each, 1) for call, each in zip(hook.calls, left_s, strict=True)]
    print(f"\n{count} cameras: {idle} MB idle, {peak} at the peak, {after} after; alerts {delays} s after the visit")


def test_the_timeline_with_100_000_events(tmp_path):
    now_s, labels = time.time(), ["delivery", "pickup", "unsure", *["other"] * 7]
    events = [entry(n, labels[n % 10], ("front", "back")[n % 7 == 0], now_s - 20 * n) for n in range(100_000)]
    insert = "INSERT INTO events (id, camera, unix_s, stored_s, label, review, bytes, event) VALUES (?,?,?,?,?,?,?,?)"
    rows = (
        (
            each.id,
            each.camera,
            each.unix_s,
            now_s,
            each.verdict,
            None if n % 50 else "other",
            9999,
            each.event.to_json(),
        )
        for n, each in enumerate(events)
    )
    with closing(Store(tmp_path / "data").database) as database:
        database.write(*((insert, row) for row in rows))
    (tmp_path / "inbox").mkdir()
    config = write_config(tmp_path, cameras={"front": {"folder": "inbox"}, "back": {"folder": "inbox"}})
    with Service(tmp_path, config) as service, httpx.Client(headers=service.login, trust_env=False) as client:
        for path in (
            "/",
            "/?show=all&camera=back&before=e90000-1",
            "/api/events",
            "/api/events?label=pickup&before=e99000-1",
        ):
            began_s = cpu_s(service)
            answers = [client.get(service.url + path).raise_for_status() for _ in range(40)]
            times_ms = [answer.elapsed.total_seconds() * 1000 for answer in answers]
            print(f"\n{path}: median {statistics.median(times_ms):.0f} ms, slowest {max(times_ms):.0f} ms", end="")
            print(f", {(cpu_s(service) - began_s) / len(answers) * 1000:.0f} ms of CPU each", end="")
            assert answers[0].text.count("-1") >= 24


def test_one_large_camera_stays_within_200_mb(tmp_path, hook):
    clip = delivery(tmp_path / "a.mp4", H264 + " -g 30", idle_s=(10, 15), size="1280:960", rate=15)
    url = f"http://127.0.0.1:{free_port()}/door"
    config = write_config(tmp_path, cameras={"front": {"url": url}}, webhooks=[{"url": hook.url}])
    with Service(tmp_path, config) as service:
        ffmpeg("-readrate", 3, "-stream_loop", 1, "-i", clip, "-c", "copy", "-f", "mpegts", "-listen", 1, url)
        wait_for(lambda: len(hook.calls) >= 2, "the alerts")
        assert usage(service)[1] <= 200
