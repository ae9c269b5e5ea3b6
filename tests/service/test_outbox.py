import threading
import time

from servers import wait_for
from watching import Hook, entry


def sent(hook):
    return [call.json["id"] for call in hook.calls]


def test_alerts_outlast_an_outage_and_a_restart_in_order_and_are_marked_late(start_station, hook, monkeypatch):
    monkeypatch.setattr("doorstep.service.alerts.LATE_S", 0.2)
    hook.answer = lambda call: 503
    station = start_station(webhooks=[{"url": hook.url + "-typo"}])
    for number in range(3):
        station.doors.report(entry(number), b"jpeg")
    wait_for(lambda: station.outbox.senders["webhook 1"].failures > 3, "another try")
    assert station.channel_problem("webhook 1") == "the receiver answered 503 Service Unavailable"

    hook.answer = lambda call: 404 if "typo" in call.path else 200
    station = start_station(webhooks=[{"url": hook.url}])
    wait_for(lambda: not station.store.owed(), "the outbox to empty")
    assert sent(hook) == ["e0-1", "e1-1", "e2-1"]
    assert all(call.json["late"] and call.json["picture_jpeg"] for call in hook.calls)
    assert "late" in hook.calls[0].json["message"]


def test_a_channel_that_hangs_holds_up_no_other(start_station, hook):
    release = threading.Event()
    with Hook() as slow:
        slow.answer = lambda call: release.wait(30) and 200
        start_station(webhooks=[{"url": slow.url}, {"url": hook.url}]).doors.report(entry(1), None)
        wait_for(lambda: hook.calls, "the alert")
        assert not slow.calls and hook.calls[0].json["late"] is False
        release.set()
        wait_for(lambda: slow.calls, "the slow one's alert")


def test_an_alert_that_is_rejected_is_kept_but_blocks_no_later_one(start_station, hook):
    hook.answer = lambda call: 422 if call.json["id"] == "e1-1" else 200
    station = start_station(webhooks=[{"url": hook.url}])
    station.doors.report(entry(1), None)
    station.doors.report(entry(2), None)
    wait_for(lambda: station.store.owed() == [("e1-1", "webhook 1")], "the second alert")
    assert sent(hook) == ["e2-1"]


def test_plain_visits_and_alerts_that_are_switched_off_are_only_stored(start_station, hook):
    station = start_station(webhooks=[{"url": hook.url}])
    station.doors.switch("front", "delivery", False)
    for number, label in enumerate(("other", "delivery", "unsure", "pickup")):
        station.doors.report(entry(number, label), None)
    wait_for(lambda: hook.calls, "the pickup")
    assert sent(hook) == ["e3-1"]
    assert all(station.store.get(f"e{number}-1") for number in range(4))


def test_a_snowstorm_of_plain_visits_is_thinned_out_and_hides_no_alert(start_station):
    station, now_s = start_station(), time.time()
    for second in range(120):
        station.doors.report(entry(second, "delivery" if second == 30 else "other", unix_s=now_s + second), None)
    assert (station.store.count("other"), station.store.count("delivery")) == (20, 1)
