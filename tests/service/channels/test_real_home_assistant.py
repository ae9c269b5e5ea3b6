"""Discovery and the blueprint, in a real Home Assistant. docs/home-assistant.md says how to run this."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import httpx
import pytest
from helpers import ROOT
from servers import free_port, wait_for
from watching import entry

PYTHON = os.environ.get("HOME_ASSISTANT_PYTHON")
pytestmark = pytest.mark.skipif(not PYTHON, reason="set HOME_ASSISTANT_PYTHON to the Python that has Home Assistant")


@pytest.fixture
def home(tmp_path, broker, hook):
    folder, port = tmp_path / "home", free_port()
    (folder / "blueprints/automation/doorstep").mkdir(parents=True)
    shutil.copy(ROOT / "deploy/blueprint.yaml", folder / "blueprints/automation/doorstep")
    (folder / "configuration.yaml").touch()
    command = [PYTHON, "-I", Path(__file__).with_name("boot_home_assistant.py"), folder, port, broker.port, hook.url]
    with (tmp_path / "home.log").open("w") as log, subprocess.Popen(map(str, command), stderr=log) as process:
        try:
            wait_for(lambda: (folder / "token").exists() or process.poll() is not None, "Home Assistant", 300)
            assert process.poll() is None, (tmp_path / "home.log").read_text()
            headers = {"authorization": f"Bearer {(folder / 'token').read_text()}"}
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False) as client:
                yield client
        finally:
            process.kill()


def test_each_entity_works_and_the_phone_is_told_once_even_across_restarts(home, start_station, broker, hook, tmp_path):
    def becomes(entity, state):
        wait_for(lambda: home.get(f"/api/states/{entity}").json().get("state") == state, f"{entity} to be {state}")

    hook.answer = lambda call: 201
    settings = {"mqtt": {"host": "127.0.0.1", "port": broker.port}, "web": {"public_url": "https://door.example"}}
    station = start_station(**settings)
    becomes("binary_sensor.doorstep_front_parcel_waiting", "off")
    becomes("binary_sensor.doorstep_front_camera", "on")
    becomes("sensor.doorstep_front_last_delivery", "unknown")
    entities = {each["entity_id"] for each in home.get("/api/states").json() if "doorstep" in each["entity_id"]}
    assert entities == set(re.findall(r"`(\w+\.doorstep_front_\w+)`", (ROOT / "docs/home-assistant.md").read_text()))

    station.doors.report(entry(1), b"\xff\xd8\xff\xe0first")
    (push,) = wait_for(lambda: [call.json for call in hook.calls], "the notification")
    assert (push["title"], push["data"]["tag"]) == ("Parcel delivered", "doorstep-e1-1")
    assert push["data"]["url"].startswith("https://door.example/shared/e1-1/")
    assert home.get(push["data"]["image"]).content.endswith(b"first")
    becomes("binary_sensor.doorstep_front_parcel_waiting", "on")
    assert home.get("/api/states/sensor.doorstep_front_last_delivery").json()["state"].startswith("20")
    home.post("/api/services/button/press", json={"entity_id": "button.doorstep_front_clear_parcel"})
    becomes("binary_sensor.doorstep_front_parcel_waiting", "off")
    home.post("/api/services/switch/turn_off", json={"entity_id": "switch.doorstep_front_pickup_alerts"})
    becomes("switch.doorstep_front_pickup_alerts", "off")

    station = start_station(**settings)
    time.sleep(2)
    broker.stop()
    becomes("event.doorstep_front_event", "unavailable")
    station.doors.report(entry(2, "unsure"), b"\xff\xd8\xff\xe0second")
    broker.start()
    wait_for(lambda: len(hook.calls) > 1, "the alert that waited for the broker")
    time.sleep(1)
    pushes = [(call.json["data"]["tag"], call.json["data"]["importance"]) for call in hook.calls]
    assert pushes == [("doorstep-e1-1", "high"), ("doorstep-e2-1", "low")]
    log = (tmp_path / "home.log").read_text()
    assert not re.findall(
        r"(?:WARNING|ERROR):homeassistant\.(?:components\.(?:mqtt\.(?!client)|automation)|helpers).*", log
    )
