"""Events with their pictures and clips. What the disk won't take waits in memory until it does."""

import json
import logging
import os
import shutil
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from doorstep.core.errors import describe
from doorstep.core.events import Event, Label
from doorstep.delivery.learning import Example
from doorstep.delivery.testimony import Testimony
from doorstep.service.database import Database
from doorstep.service.entries import Entry
from doorstep.service.errors import StoreError
from doorstep.video.folders import CLIP_SUFFIX

log = logging.getLogger(__name__)

MOST_HELD = 5000
"""Events that wait in memory for the disk."""
MOST_HELD_PICTURES = 200
# Pictures and clips leave this much free, so that rows still fit. A quarter as much is held in reserve.
_SPARE_BYTES = 16 * 1024 * 1024
_INSERT = "INSERT INTO events (id, camera, unix_s, stored_s, label, bytes, event) VALUES (?,?,?,?,?,?,?)"
_ENTRY = "SELECT event, camera, unix_s, stored_s, review FROM events"
_EXAMPLES = (
    "FROM events INDEXED BY reviews JOIN testimonies ON event_id = id"
    " WHERE review IS NOT NULL AND camera = ? AND model = ?"
)


@dataclass
class _Held:
    entry: Entry
    picture: bytes | None
    testimony: Testimony | None
    channels: set[str]
    in_database: bool = False


class Store:
    """`model` is the fingerprint of the model in use. What another model's witnesses said is no example for it."""

    def __init__(self, folder: Path, model: str = "") -> None:
        self.model = model
        self.folder, self._media, self._drafts = folder, folder / "media", folder / "media/.doorstep-drafts"
        self.database = Database(folder)
        self._media.mkdir(mode=0o700, exist_ok=True)
        self._spare_bytes = min(_SPARE_BYTES, shutil.disk_usage(folder).total // 10)
        self._lock = threading.RLock()
        self._held: dict[str, _Held] = {}
        self._sent: list[tuple[str, str]] = []
        self.problem: str | None = None
        """Why the disk isn't taking what it is given."""

    def add(
        self, entry: Entry, picture: bytes | None, testimony: Testimony | None = None, channels: Collection[str] = ()
    ) -> bool:
        """Keep an event and the alerts that it is owed, as one step. False if it is known already."""
        with self._lock:
            if self.get(entry.id):
                return False
            self._held[entry.id] = _Held(entry, picture, testimony, set(channels))
            self.catch_up()
            self._shed()
            return True

    def catch_up(self) -> None:
        """Write whatever is waiting in memory."""
        with self._lock:
            try:
                for each in list(self._held.values()):
                    self._save(each)
                if self._sent:
                    self.database.write(*(("DELETE FROM outbox WHERE event_id=? AND channel=?", s) for s in self._sent))
                    self._sent.clear()
                self._check_room()
                self.database.keep_reserve(self._spare_bytes // 4)
            except (OSError, StoreError) as error:
                if not self.problem:
                    log.error("%s: %s. Alerts still go out, and events wait in memory.", self.folder, describe(error))
                self.problem = describe(error)
            else:
                if self.problem and not self._held:
                    log.info("%s: can be written again", self.folder)
                self.problem = "pictures can't be written" if self._held else None

    def get(self, event_id: str) -> Entry | None:
        if held := self._held.get(event_id):
            return held.entry
        return next(map(_entry, self.database.read(f"{_ENTRY} WHERE id = ?", event_id)), None)

    def timeline(
        self, verdicts: Collection[Label], limit: int, camera: str | None = None, before: Entry | None = None
    ) -> list[Entry]:
        """The newest first. Each verdict is asked for apart, so that a rare one is found by its index too."""
        end = (before.unix_s, before.id) if before else (float("inf"), "")
        cameras = () if camera is None else (camera,)
        query = (
            f"{_ENTRY} WHERE {'camera = ? AND' * len(cameras)} verdict = ? AND (unix_s, id) < (?, ?)"
            " ORDER BY unix_s DESC, id DESC LIMIT ?"
        )
        found = {
            entry.id: entry
            for entry in (held.entry for held in list(self._held.values()) if not held.in_database)
            if entry.verdict in verdicts and camera in (None, entry.camera) and (entry.unix_s, entry.id) < end
        }
        for verdict in set(verdicts):
            found |= {each.id: each for each in map(_entry, self.database.read(query, *cameras, verdict, *end, limit))}
        return sorted(found.values(), key=lambda entry: (entry.unix_s, entry.id), reverse=True)[:limit]

    def count(self, verdict: Label) -> int:
        return int(self.database.read("SELECT count(*) FROM events WHERE verdict = ?", verdict)[0][0])

    def review(self, event_id: str, label: Label | None) -> None:
        with self._lock:
            held = self._held.get(event_id)
            if held and not held.in_database:
                raise StoreError(f"the store can't be written: {self.problem}")
            self.database.write(("UPDATE events SET review = ? WHERE id = ?", (label, event_id)))
            if held:
                held.entry = _entry(self.database.read(f"{_ENTRY} WHERE id = ?", event_id)[0])

    def examples(self, camera: str) -> list[Example]:
        """What each reviewed verdict rested on, and what the user said it was, the oldest first."""
        rows = self.database.read(f"SELECT testimony, review {_EXAMPLES} ORDER BY unix_s", camera, self.model)
        return [(Testimony.model_validate_json(testimony), review) for testimony, review in rows]

    def count_examples(self, camera: str) -> int:
        return int(self.database.read(f"SELECT count(*) {_EXAMPLES}", camera, self.model)[0][0])

    def owed(self) -> list[tuple[str, str]]:
        """The event and channel of each alert that was never sent, the oldest first."""
        return self.database.read("SELECT event_id, channel FROM outbox ORDER BY rowid")

    def mark_sent(self, event_id: str, channel: str) -> None:
        with self._lock:
            if held := self._held.get(event_id):
                held.channels.discard(channel)
            self._sent.append((event_id, channel))
            self.catch_up()

    def picture_path(self, event_id: str) -> Path:
        return self._media / f"{event_id}.jpg"

    def clip_path(self, event_id: str) -> Path:
        return self._media / f"{event_id}{CLIP_SUFFIX}"

    def has_picture(self, event_id: str) -> bool:
        held = self._held.get(event_id)
        return bool(held and held.picture) or self.picture_path(event_id).exists()

    def picture(self, event_id: str) -> bytes | None:
        if held := self._held.get(event_id):
            return held.picture
        with suppress(OSError):
            return self.picture_path(event_id).read_bytes()
        return None

    def add_clip(self, event_ids: Sequence[str], save: Callable[[Path], object]) -> None:
        """`save` writes the clip of a visit. Each of its events gets a copy, since each is kept or deleted alone."""
        for event_id in event_ids:
            if self.clip_path(event_id).exists() or not self.get(event_id):
                continue
            self._check_room()
            draft = self._draft(event_id, CLIP_SUFFIX)
            try:
                save(draft)
                size = draft.stat().st_size
                self.database.write(("UPDATE events SET bytes = bytes + ? WHERE id = ?", (size, event_id)))
                draft.replace(self.clip_path(event_id))
            finally:
                draft.unlink(missing_ok=True)

    def remove(self, event_ids: Sequence[str]) -> list[Entry]:
        """Delete events, but for any that was reviewed in the meantime. Returns those that went."""
        with self._lock:
            entries = [entry for entry in map(self.get, event_ids) if entry and not entry.review]
            for entry in entries:  # Files first: a crash then leaves rows that are deleted again, not stray files.
                self.picture_path(entry.id).unlink(missing_ok=True)
                self.clip_path(entry.id).unlink(missing_ok=True)
                self._held.pop(entry.id, None)
            self.database.write(*(("DELETE FROM events WHERE id = ?", (entry.id,)) for entry in entries))
            return entries

    def clear_drafts(self) -> None:
        """Remove the half-written files that a crash left."""
        shutil.rmtree(self._drafts, ignore_errors=True)

    def _save(self, held: _Held) -> None:
        entry, size = held.entry, len(held.picture or b"")
        if held.picture and not self.picture_path(entry.id).exists():
            with suppress(OSError):  # The row matters more, and may still fit.
                self._write_picture(entry.id, held.picture)
        if not held.in_database:
            event, testimony = entry.event.to_json(), held.testimony.model_dump_json() if held.testimony else ""
            size += len(event) + len(testimony)
            values = (entry.id, entry.camera, entry.unix_s, entry.stored_s, entry.event.label, size, event)
            self.database.write(
                (_INSERT, values),
                *([("INSERT INTO testimonies VALUES (?,?,?)", (entry.id, testimony, self.model))] if testimony else []),
                *(("INSERT INTO outbox VALUES (?, ?)", (entry.id, channel)) for channel in held.channels),
            )
            held.in_database = True
        if not held.picture or self.picture_path(entry.id).exists():
            del self._held[entry.id]

    def _write_picture(self, event_id: str, picture: bytes) -> None:
        self._check_room()
        draft = self._draft(event_id, ".jpg")
        try:
            with draft.open("wb") as file:
                file.write(picture)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.picture_path(event_id))
        finally:
            draft.unlink(missing_ok=True)

    def _draft(self, event_id: str, suffix: str) -> Path:
        self._drafts.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._drafts / f"{event_id}{suffix}"

    def _check_room(self) -> None:
        if shutil.disk_usage(self.folder).free < self._spare_bytes:
            raise OSError("the disk is full")

    def _shed(self) -> None:
        """Bound the memory that a full disk costs. Plain visits give way first, and then the oldest."""
        held = sorted(self._held.values(), key=lambda each: each.entry.verdict != "other")
        for each in [each for each in held if each.picture][:-MOST_HELD_PICTURES]:
            each.picture = None
        for each in held[:-MOST_HELD]:
            del self._held[each.entry.id]


def _entry(row: Sequence[Any]) -> Entry:
    return Entry(Event.from_fields(json.loads(row[0])), *row[1:])
