import sqlite3
import stat
from contextlib import closing
from typing import get_args

import pytest
from watching import entry, query

from doorstep.core.events import Label
from doorstep.delivery import testimony
from doorstep.service import database, retention
from doorstep.service.config import RetentionConfig
from doorstep.service.errors import StoreError
from doorstep.service.parcels import waiting
from doorstep.service.store import Store

DAY_S, EVERY = 86400, get_args(Label)
SAID = testimony.Testimony(evidence=(1, 2, 3), action=(0, 0, 0), floor=1)


def ids(store, verdicts=EVERY, **options):
    return [each.id for each in store.timeline(verdicts, 1000, **options)]


def test_an_event_is_kept_once_with_its_picture_and_the_alerts_it_is_owed(store):
    first = entry(1)
    assert store.add(first, b"jpeg", SAID, ["mqtt", "webhook 1"])
    assert not store.add(first, b"other", None, ["mqtt"])
    store.mark_sent(first.id, "mqtt")
    store.review(first.id, "pickup")
    again = Store(store.folder)
    assert (again.get(first.id).event, again.picture(first.id)) == (first.event, b"jpeg")
    assert again.owed() == [(first.id, "webhook 1")]
    assert again.examples("front") == [(SAID, "pickup")]
    assert again.examples("back") == []
    assert query(store.folder, "PRAGMA journal_mode") == [("wal",)]
    assert not stat.S_IMODE(store.folder.stat().st_mode | store.database.path.stat().st_mode) & 0o077


def test_pages_of_the_timeline_miss_and_repeat_nothing_even_at_equal_times(store):
    for number in range(30):
        store.add(entry(number, EVERY[number % 4], unix_s=number // 7), None)
    seen, last = [], None
    while page := store.timeline(EVERY, 4, before=last):
        seen, last = [*seen, *page], page[-1]
    assert len(seen) == len({each.id for each in seen}) == 30
    assert [each.unix_s for each in seen] == sorted((number // 7 for number in range(30)), reverse=True)


def test_filters_go_by_the_users_review(store):
    store.add(entry(1, "unsure"), None)
    store.add(entry(2, "unsure", "back"), None)
    store.review("e1-1", "delivery")
    assert (ids(store, ["unsure"]), ids(store, ["delivery"])) == (["e2-1"], ["e1-1"])
    assert ids(store, camera="back") == ["e2-1"]
    assert ids(store, camera="' OR 1=1 --") == []


def test_an_older_store_is_migrated_whole_or_not_at_all(store, monkeypatch):
    store.add(entry(1), None)
    version, step = len(database.MIGRATIONS), "ALTER TABLE events ADD COLUMN note TEXT"
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, f"{step}; NONSENSE"])
    with pytest.raises(StoreError):
        Store(store.folder)
    assert query(store.folder, "PRAGMA user_version") == [(version,)]
    database.MIGRATIONS[-1] = step
    assert ids(Store(store.folder)) == ["e1-1"]
    assert query(store.folder, "PRAGMA user_version") == [(version + 1,)]


def test_a_newer_or_damaged_store_is_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "doorstep.sqlite")) as connection:
        connection.execute("PRAGMA user_version=99")
    with pytest.raises(StoreError, match="newer Doorstep"):
        Store(tmp_path)
    (tmp_path / "doorstep.sqlite").write_bytes(b"junk" * 1000)
    with pytest.raises(StoreError, match="restore it from a backup"):
        Store(tmp_path)
    assert (tmp_path / "doorstep.sqlite").read_bytes() == b"junk" * 1000


def test_two_services_cant_share_a_data_folder(tmp_path):
    with closing(database.claim(tmp_path)), pytest.raises(StoreError, match="another `doorstep watch`"):
        database.claim(tmp_path)
    database.claim(tmp_path).close()


def test_old_events_go_with_their_files_but_reviewed_ones_stay(store):
    for number, day in enumerate((1, 2, 40)):
        store.add(entry(number, unix_s=day * DAY_S), b"jpeg", SAID)
        store.add_clip([f"e{number}-1"], lambda path: path.write_bytes(b"mp4"))
    store.review("e0-1", "delivery")
    assert retention.enforce(store, RetentionConfig(), 41 * DAY_S) == 1
    assert ids(store) == ["e2-1", "e0-1"]
    assert {path.name[:2] for path in (store.folder / "media").glob("e*")} == {"e0", "e2"}
    assert len(query(store.folder, "SELECT * FROM testimonies")) == 2


def test_past_the_size_limit_the_oldest_go_but_not_one_that_is_reviewed_or_owed(store):
    for number in range(10):
        store.add(entry(number, unix_s=number), bytes(40_000), channels=["mqtt"] * (number == 1))
        store.add_clip([f"e{number}-1"], lambda path: path.write_bytes(bytes(59_000)))
    store.review("e0-1", "other")
    retention.enforce(store, RetentionConfig(gb=0.0005), 10)
    assert ids(store) == ["e9-1", "e8-1", "e7-1", "e1-1", "e0-1"]
    assert sum(path.stat().st_size for path in (store.folder / "media").glob("e*")) <= 500_000


def test_passers_by_give_way_before_an_older_delivery(store):
    for number in range(10):
        store.add(entry(number, "other" if number else "delivery", unix_s=number), bytes(99_000))
    retention.enforce(store, RetentionConfig(gb=0.0003), 10)
    assert ids(store) == ["e9-1", "e8-1", "e0-1"]


def test_reviewed_events_that_fill_the_space_dont_crowd_out_new_ones(store):
    store.add(entry(0, unix_s=0), bytes(600_000))
    store.review("e0-1", "delivery")
    store.add(entry(1, unix_s=1), bytes(10_000))
    assert retention.enforce(store, RetentionConfig(gb=0.0005), 10) == 0


def test_a_reviewed_delivery_isnt_waiting_again_once_its_pickup_is_deleted(store):
    store.add(entry(1, "delivery", unix_s=1), None)
    store.add(entry(2, "pickup", unix_s=2), None)
    store.review("e1-1", "delivery")
    retention.enforce(store, RetentionConfig(), 40 * DAY_S)
    assert (ids(store), waiting(store, "front")) == (["e1-1"], [])
