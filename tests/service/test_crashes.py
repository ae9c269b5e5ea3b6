"""Nothing that was stored or announced is lost to a crash or a full disk."""

import os
import random
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from servers import wait_for
from watching import Listener, Service, entry, query, write_config

from doorstep.service import store as store_module
from doorstep.service.errors import StoreError


def stored(data_dir, where="1"):
    assert query(data_dir, "PRAGMA integrity_check") == [("ok",)]
    return {event_id for (event_id,) in query(data_dir, f"SELECT id FROM events WHERE {where}")}


def test_twenty_kills_amid_storing_and_sending_lose_nothing(tmp_path, hook, start_station):
    chance, data, promised = random.Random(0), tmp_path / "data", set()
    for _ in range(20):
        command = [sys.executable, Path(__file__).with_name("reporter.py"), data, hook.url]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            first = process.stdout.readline()
            time.sleep(chance.uniform(0, 0.1))
            process.kill()
            promised |= set((first + process.stdout.read()).split())
        assert first
        assert stored(data) >= promised | {call.json["id"] for call in hook.calls}
    store = start_station(webhooks=[{"url": hook.url}]).store
    wait_for(lambda: not store.owed(), "the outbox to empty")
    assert {call.json["id"] for call in hook.calls} == stored(data)
    assert len(hook.calls) <= len(stored(data)) + 20, "a kill repeats one alert at most"
    for name in stored(data):
        assert store.picture(name) == name.encode() * 999
        assert not store.clip_path(name).exists() or store.clip_path(name).read_bytes() == name.encode() * 9999
    assert not (data / "media/.doorstep-drafts").exists()


@pytest.mark.long
def test_twenty_kills_of_the_whole_service_lose_no_delivery(tmp_path, hook, broker, clip):
    (tmp_path / "inbox").mkdir()
    channels = {"mqtt": {"host": "127.0.0.1", "port": broker.port}, "webhooks": [{"url": hook.url}]}
    config, chance = write_config(tmp_path, cameras={"front": {"folder": "inbox"}}, **channels), random.Random(0)
    with Listener(broker) as heard, Service(tmp_path, config) as service:
        for number in range(20):
            shutil.copy(clip, tmp_path / f"inbox/{number}.mp4")
            time.sleep(chance.uniform(1, 8))
            service.kill()
            assert stored(tmp_path / "data") >= {
                each["id"] for each in (*heard.events(), *(c.json for c in hook.calls))
            }
            service.start()
        wait_for(lambda: len(query(tmp_path / "data", "SELECT * FROM scanned")) == 20, "the scans", 300)
        wait_for(lambda: not query(tmp_path / "data", "SELECT * FROM outbox"), "the alerts")
        events = service.alerts()
    assert sorted(event["source"] for event in events) == sorted(f"{number}.mp4" for number in range(20))
    assert all(event["picture_url"] and event["clip_url"] for event in events)
    assert {each["id"] for each in events} == {e["id"] for e in heard.events()} == {c.json["id"] for c in hook.calls}
    print(f"\n20 deliveries: {len(hook.calls)} webhook calls, {len(heard.events())} MQTT events")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux sets another process's limits")
def test_when_no_file_can_be_written_the_alert_goes_out_and_is_stored_later(tmp_path, hook, clip):
    (tmp_path / "inbox").mkdir()
    config = write_config(tmp_path, cameras={"front": {"folder": "inbox"}}, webhooks=[{"url": hook.url}])
    with Service(tmp_path, config) as service:
        usual = resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        shutil.copy(clip, tmp_path / "inbox")
        (alert,) = wait_for(lambda: [call.json for call in hook.calls], "the alert")
        assert alert["picture_jpeg"] and stored(tmp_path / "data") == set()
        (shown,) = service.alerts()
        assert service.request(shown["picture_url"]).status_code == 200
        assert service.request(f"/api/events/{alert['id']}/review", "PUT", json={"label": "other"}).status_code == 507
        assert "Alerts still go out" in service.request("/").text

        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, usual)
        wait_for(lambda: not service.api("status")["store_problem"], "the store to recover")
    assert stored(tmp_path / "data", "label = 'delivery'") == {alert["id"]}
    assert (tmp_path / f"data/media/{alert['id']}.jpg").exists()
    assert (len(hook.calls), query(tmp_path / "data", "SELECT * FROM outbox")) == (1, [])


def test_memory_is_bounded_while_the_disk_fails_and_plain_visits_give_way(store, monkeypatch):
    def fail(*_):
        raise StoreError("database or disk is full")

    monkeypatch.setattr(store_module, "MOST_HELD", 3)
    monkeypatch.setattr(store_module, "MOST_HELD_PICTURES", 2)
    with monkeypatch.context() as failing:
        failing.setattr(store.database, "write", fail)
        for number in range(6):
            store.add(entry(number, "other" if number else "delivery"), b"jpeg")
    store.catch_up()
    assert stored(store.folder) == {"e0-1", "e4-1", "e5-1"}
    assert (store.picture("e0-1"), store.picture("e4-1"), store.problem) == (b"jpeg", None, None)


@pytest.mark.skipif("DOORSTEP_SMALL_DISK" not in os.environ, reason="name an empty file system of 30 to 200 MB to fill")
def test_on_a_disk_that_is_really_full_an_alert_outlasts_a_kill(tmp_path, hook, clip):
    disk = Path(os.environ["DOORSTEP_SMALL_DISK"])
    assert shutil.disk_usage(disk).total < 250e6
    (tmp_path / "inbox").mkdir()
    config = write_config(tmp_path, cameras={"front": {"folder": "inbox"}}, webhooks=[{"url": hook.url}])
    with Service(tmp_path, config, "--data-dir", disk / "data") as service:
        wait_for((disk / "data/doorstep.reserve").exists, "the reserve")
        with pytest.raises(OSError, match="No space"):
            (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).total))
        shutil.copy(clip, tmp_path / "inbox")
        (alert,) = wait_for(lambda: [call.json for call in hook.calls], "the alert")
        service.kill()
        assert alert["picture_jpeg"] and alert["id"] in stored(disk / "data")
        service.start()
        assert service.api("status")["store_problem"] == "the disk is full"
        (disk / "filler").unlink()
        wait_for(lambda: not service.api("status")["store_problem"], "the store to recover")
    assert {call.json["id"] for call in hook.calls} == {alert["id"]}
