import json
import re
import subprocess
import threading
import time
from dataclasses import fields
from datetime import UTC, datetime

import httpx
import pytest
from helpers import ROOT
from prometheus_client.parser import text_string_to_metric_families
from servers import program, wait_for
from watching import entry

from doorstep.core.events import Event
from doorstep.service.views import load_camera

TRIANGLE = [[0, 0], [1, 0], [0.5, 1]]
ODD = '=1+1 "é" 5%/<script>'


@pytest.fixture
def station(serve):
    station, station.url = serve(cameras={"front": {"folder": "inbox"}, ODD: {"folder": "missing"}})
    return station


@pytest.fixture
def api(station):
    headers = {"authorization": f"Bearer {station.access.token}"}
    with httpx.Client(base_url=station.url, headers=headers, trust_env=False, verify=False, timeout=30) as client:
        yield client


def test_events_carry_the_fields_of_scan_and_can_be_filtered_and_paged(station, api):
    for number, label in enumerate(("delivery", "other", "pickup", "delivery")):
        station.doors.report(
            entry(number, label, ODD if number == 3 else "front", unix_s=1e9 + number, stored_s=time.time()), b"jpeg"
        )

    def ids(**query):
        return [event["id"][1] for event in api.get("/api/events", params=query).json()]

    assert (ids(), ids(camera=ODD), ids(label=["pickup", "other"])) == (list("3210"), ["3"], ["2", "1"])
    assert ids(limit=2, before="e3-1") == ["2", "1"]
    event = api.get("/api/events/e0-1").json()
    assert event.keys() >= {"camera", "time", *(field.name for field in fields(Event))}
    assert datetime.fromisoformat(event["time"]) == datetime.fromtimestamp(1e9, UTC)
    assert (api.get(event["picture_url"]).content, event["clip_url"]) == (b"jpeg", None)


def test_a_clip_that_is_still_to_come_is_waited_for(station, api):
    station.doors.report(entry(1), None)
    threading.Timer(0.4, station.store.add_clip, (["e1-1"], lambda path: path.write_bytes(b"mp4"))).start()
    assert api.get("/api/events/e1-1/clip.mp4").content == b"mp4"


@pytest.mark.parametrize("path", ["/api/events/e1-1/review", "/api/cameras/front/areas"])
def test_a_bad_body_gets_one_sentence(station, api, path):
    station.doors.report(entry(1), None)
    for body in (b"{", b"\xff", b"[" * 50_000, b'{"label": "unsure"}', b'{"zones": [[[NaN, 0]]]}', b'{"\\ud800": 1}'):
        answer = api.put(path, content=body, headers={"content-type": "application/json"})
        assert answer.status_code in (400, 422), body[:30]
        assert isinstance(answer.json()["detail"], str)


def test_what_is_not_there_is_a_404_and_a_bad_query_a_422(api):
    for path in ("events/x", "events/%00/clip.mp4", "events?before=x", "cameras/x", "cameras/front/picture.jpg"):
        assert api.get(f"/api/{path}").status_code == 404
    assert "limit" in api.get("/api/events?limit=501").json()["detail"]


def test_drawn_zones_hold_for_watch_and_scan_until_the_configs_own_change(station, api, start_station, tmp_path):
    assert api.put("/api/cameras/front/areas", json={"zones": [TRIANGLE]}).json()["zones"] == [TRIANGLE]
    drawn = station.cameras["front"].watcher.view
    assert len(drawn.zones) == 1
    assert (
        start_station().cameras["front"].watcher.view == drawn == load_camera(tmp_path / "doorstep.yaml", "front").view
    )
    edited = start_station(cameras={"front": {"folder": "inbox", "masks": [TRIANGLE]}}).cameras["front"].watcher.view
    assert (edited.zones, edited.masks) == ((), drawn.zones)


def test_health_and_metrics_show_a_camera_that_is_down(station, api):
    station.doors.report(entry(1), None)
    wait_for(lambda: [each["state"] for each in api.get("/api/cameras").json()] == ["online", "offline"], "health")
    assert api.get("/healthz").json() == {"status": "degraded"}
    families = list(text_string_to_metric_families(api.get("/metrics").text))
    readings = {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}
    assert (readings["doorstep_camera_up", "front"], readings["doorstep_camera_up", ODD]) == (1, 0)
    assert readings["doorstep_events_total", "front", "delivery"] == readings["doorstep_parcels_waiting", "front"] == 1
    manual = (ROOT / "docs/http.md").read_text()
    assert all(family.name in manual for family in families if family.name.startswith("doorstep_"))


def test_the_manual_lists_exactly_the_calls_that_there_are(api):
    paths = api.get("/api/openapi.json").json()["paths"]
    calls = {(method.upper(), re.sub(r"\{\w+\}", "ID", path)) for path in paths for method in paths[path]}
    assert set(re.findall(r"^\| `([A-Z]+) (/\S+)`", (ROOT / "docs/http.md").read_text(), re.MULTILINE)) == calls


def test_the_manuals_example_gives_the_last_delivery(station):
    for number, label in enumerate(("delivery", "delivery", "pickup")):
        station.doors.report(entry(number, label), None)
    example = re.search(r"```sh\ncurl (.*)", (ROOT / "docs/http.md").read_text())[1]
    command = f"{program('curl')} {example.replace('http://localhost:8750', station.url)}"
    answer = subprocess.check_output(command, shell=True, env={"TOKEN": station.access.token})
    assert [each["id"] for each in json.loads(answer)] == ["e1-1"]
