import json
import time

import pytest
from servers import Mosquitto, wait_for
from watching import Listener, entry

from doorstep.service.channels import home_assistant

CONFIG_TOPIC = "homeassistant/device/doorstep_front/config"


@pytest.fixture
def heard(broker):
    with Listener(broker) as listener:
        yield listener


@pytest.fixture
def station(start_station, broker, heard):
    station = start_station(mqtt={"host": "127.0.0.1", "port": broker.port})
    heard.wait_for("doorstep/status", b"online")
    return station


def test_the_picture_and_the_state_come_before_the_event_which_alone_is_not_retained(station, broker, heard):
    station.doors.report(entry(1), b"jpeg")
    (event,) = wait_for(heard.events, "the event")
    assert (event["event_type"], event["id"], event["camera"], event["late"]) == ("delivery", "e1-1", "front", False)
    said = [(message.topic.removeprefix("doorstep/front/"), message.payload) for message in heard.messages]
    assert said.index(("waiting", b"ON")) < said.index(("image", b"jpeg")) < [topic for topic, _ in said].index("event")
    with Listener(broker) as later:
        later.wait_for("doorstep/front/image", b"jpeg")
        later.wait_for("doorstep/front/last_delivery", event["time"].encode())
        assert later.events() == []


def test_each_discovered_control_works_and_each_state_is_told(station, heard):
    parts = json.loads(heard.payloads(CONFIG_TOPIC)[0])["components"]
    assert parts["event"]["event_types"] == ["delivery", "pickup", "unsure"]
    station.doors.report(entry(1), b"jpeg")
    heard.wait_for(parts["parcel_waiting"]["state_topic"], b"ON")
    heard.publish(parts["clear_parcel"]["command_topic"], "PRESS")
    heard.wait_for(parts["parcel_waiting"]["state_topic"], b"OFF")
    heard.publish(parts["delivery_alerts"]["command_topic"], "nonsense")
    heard.publish(parts["pickup_alerts"]["command_topic"], "OFF")
    heard.wait_for(parts["pickup_alerts"]["state_topic"], b"OFF")
    assert station.doors["front"].alerts == {"delivery": True, "pickup": False}
    heard.wait_for(parts["camera"]["state_topic"], b"online")


def test_while_home_assistant_restarts_alerts_wait_and_then_discovery_comes_again(station, heard, monkeypatch):
    monkeypatch.setattr(home_assistant, "_SUBSCRIBE_S", 0.1)
    monkeypatch.setattr("doorstep.service.alerts.LATE_S", 0.4)
    heard.publish("homeassistant/status", "offline")
    heard.publish("doorstep/front/alerts/pickup/set", "OFF")
    heard.wait_for("doorstep/front/alerts/pickup", b"OFF")
    station.doors.report(entry(1), b"jpeg")
    time.sleep(0.5)
    assert heard.events() == []
    heard.publish("homeassistant/status", "online")
    assert wait_for(heard.events, "the event")[0]["late"] is True
    assert len(heard.payloads(CONFIG_TOPIC)) == 2


def test_a_broker_restart_delays_an_alert_and_neither_loses_nor_repeats_it(station, broker, heard, monkeypatch):
    monkeypatch.setattr(home_assistant, "RECONNECT_S", 2.5)
    broker.freeze()
    station.doors.report(entry(1), b"jpeg")
    time.sleep(0.3)
    broker.stop()
    station.doors.report(entry(2, "pickup"), b"jpeg")
    wait_for(lambda: station.channel_problem("mqtt"), "the outage to be noticed")
    broker.start()
    wait_for(lambda: len(heard.events()) >= 2 and not station.store.owed(), "both alerts")
    assert [event["id"] for event in heard.events()] == ["e1-1", "e2-1"]
    assert len(heard.payloads(CONFIG_TOPIC)) >= 2
    assert heard.payloads("doorstep/front/waiting")[-1] == b"OFF"


def test_a_retained_command_is_not_obeyed_again(start_station, broker, heard):
    heard.publish("doorstep/front/alerts/delivery/set", "OFF", retain=True)
    station = start_station(mqtt={"host": "127.0.0.1", "port": broker.port})
    heard.wait_for("doorstep/status", b"online")
    heard.publish("doorstep/front/alerts/pickup/set", "OFF")
    heard.wait_for("doorstep/front/alerts/pickup", b"OFF")
    assert station.doors["front"].alerts["delivery"]


def test_login_and_tls_work_and_what_is_wrong_with_either_is_named(start_station, tmp_path):
    with Mosquitto(tmp_path, password="p#ss w@rd", tls=True) as broker, Listener(broker) as heard:
        right = {"host": "127.0.0.1", "port": broker.port, "username": "doorstep", "password": broker.password}
        right |= {"tls": True, "ca_file": broker.ca_file}
        for wrong, problem in (
            ({"password": "hunter2"}, "refused the login"),
            ({"ca_file": None}, "certificate"),
            ({"ca_file": None, "tls": False}, "tls: true"),
        ):
            station = start_station(mqtt=right | wrong)
            assert problem in wait_for(lambda station=station: station.channel_problem("mqtt"), "the problem")
        start_station(mqtt=right).doors.report(entry(1), b"jpeg")
        wait_for(heard.events, "the event")
