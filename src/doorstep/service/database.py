"""The SQLite file: its schema, its migrations, and writing to it when the disk is full."""

import json
import os
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from doorstep.core.errors import describe
from doorstep.service.errors import StoreError

FILE_NAME = "doorstep.sqlite"

MIGRATIONS = [
    """
    CREATE TABLE events (
        id TEXT PRIMARY KEY,
        camera TEXT NOT NULL,
        unix_s REAL NOT NULL,
        stored_s REAL NOT NULL,
        label TEXT NOT NULL,
        review TEXT,
        verdict TEXT GENERATED ALWAYS AS (coalesce(review, label)) STORED,
        bytes INTEGER NOT NULL,
        event TEXT NOT NULL
    );
    CREATE INDEX timeline ON events (verdict, unix_s, id);
    CREATE INDEX camera_timeline ON events (camera, verdict, unix_s, id);
    CREATE INDEX expiry ON events (review, stored_s, label, bytes, id);
    CREATE INDEX reviews ON events (camera, unix_s) WHERE review IS NOT NULL;
    CREATE TABLE testimonies (
        event_id TEXT PRIMARY KEY REFERENCES events ON DELETE CASCADE, testimony TEXT NOT NULL
    );
    CREATE TABLE outbox (
        event_id TEXT NOT NULL REFERENCES events ON DELETE CASCADE,
        channel TEXT NOT NULL,
        PRIMARY KEY (event_id, channel)
    );
    CREATE TABLE scanned (
        camera TEXT NOT NULL, path BLOB NOT NULL, size INTEGER NOT NULL, modified_ns INTEGER NOT NULL,
        PRIMARY KEY (camera, path)
    );
    CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    """,
    "ALTER TABLE testimonies ADD COLUMN model TEXT NOT NULL DEFAULT ''",
]
"""The schema's version is the number of these that have run. Add one; never change one."""

Statement = tuple[str, Sequence[object]]


class Database:
    """One connection, which threads take turns at."""

    def __init__(self, folder: Path) -> None:
        self.path, self._reserve = folder / FILE_NAME, folder / "doorstep.reserve"
        self._lock = threading.Lock()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                self.path.touch(mode=0o600)  # SQLite gives its side files the same mode.
            try:
                self._open()
            except sqlite3.OperationalError:
                self._reserve.unlink(missing_ok=True)
                self._open()
        except (OSError, sqlite3.Error) as error:
            damaged = type(error) is sqlite3.DatabaseError
            advice = "; restore it from a backup, or move it away to start afresh" if damaged else ""
            raise StoreError(f"{self.path}: {describe(error)}{advice}") from error

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def read(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            try:
                return self._connection.execute(query, values).fetchall()
            except sqlite3.Error as error:
                raise StoreError(f"the store can't be read: {describe(error)}") from error

    def write(self, *statements: Statement) -> None:
        """All of them or none. They are on the disk when this returns."""
        with self._lock:
            try:
                try:
                    self._commit(statements)
                except sqlite3.OperationalError:
                    self._reserve.unlink(missing_ok=True)
                    self._commit(statements)
            except (OSError, sqlite3.Error) as error:
                raise StoreError(f"the store can't be written: {describe(error)}") from error

    def keep_reserve(self, size: int) -> None:
        """Hold some space, to give up when the disk is full, so that the next events still fit."""
        with suppress(OSError):
            if not self._reserve.exists() or self._reserve.stat().st_size < size:
                self._reserve.write_bytes(os.urandom(size))  # Zeros take no space on some file systems.

    def setting(self, key: str, default: Any = None) -> Any:
        rows = self.read("SELECT value FROM settings WHERE key = ?", key)
        return json.loads(rows[0][0]) if rows else default

    def set(self, key: str, value: object) -> None:
        self.write(setting(key, value))

    def _commit(self, statements: Sequence[Statement]) -> None:
        with self._connection:
            for statement in statements:
                self._connection.execute(*statement)

    def _open(self) -> None:
        self._connection = sqlite3.connect(self.path, check_same_thread=False, isolation_level="IMMEDIATE")
        (version,) = self._connection.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            self._connection.close()
            raise StoreError(f"{self.path}: was written by a newer Doorstep (schema {version}); upgrade to open it")
        self._connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON")
        for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
            with self._connection:
                self._connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version={number}; COMMIT")


def setting(key: str, value: object) -> Statement:
    return "INSERT OR REPLACE INTO settings VALUES (?, ?)", (key, json.dumps(value))


def claim(folder: Path) -> sqlite3.Connection:
    """Keep other services out of a data folder until this is closed. SQLite's locks work on every system."""
    lock = sqlite3.connect(folder / "doorstep.lock", timeout=2, check_same_thread=False)
    try:
        lock.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        lock.close()
        raise StoreError(f"{folder}: another `doorstep watch` is using this data folder") from error
    return lock
