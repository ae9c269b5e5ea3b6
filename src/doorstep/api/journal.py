"""The finished pieces of a scan, kept until all are, so that an interrupted scan resumes."""

import hashlib
import json
import os
from contextlib import suppress

from platformdirs import user_cache_path

from doorstep.core.events import Event
from doorstep.pipeline.pieces import Piece

_FORMAT_VERSION = 1


class Journal:
    """A scan that can't keep one still runs."""

    def __init__(self, call: object) -> None:
        """`call` is whatever decides the results, apart from the videos' contents."""
        self._path = user_cache_path("doorstep", appauthor=False) / f"scan-{_digest((_FORMAT_VERSION, call))}.jsonl"
        self._finished: dict[str, list[Event]] = {}
        with suppress(OSError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # A line may have been cut off.
                    key, rows = json.loads(line)
                    self._finished[key] = [Event.from_fields(row) for row in rows]

    @staticmethod
    def key(piece: Piece) -> str:
        """It changes with the file."""
        with suppress(OSError):
            file = piece.video.stat()
            return _digest((piece, os.path.realpath(piece.video), file.st_size, file.st_mtime_ns))
        return ""

    def get(self, key: str) -> list[Event] | None:
        return self._finished.get(key)

    def add(self, key: str, events: list[Event]) -> None:
        if key not in self._finished:
            with suppress(OSError):
                self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
                with self._path.open("a") as file:
                    print(f"\n{json.dumps([key, [vars(event) for event in events]])}", end="", file=file)

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:24]
