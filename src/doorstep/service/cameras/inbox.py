"""Which of a folder's clips are new, and have stopped growing."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from doorstep.core.errors import VideoError, describe
from doorstep.service.database import Database, Statement
from doorstep.service.errors import StoreError
from doorstep.video.folders import videos_below

# Half an MP4 is plainly damaged, and gets another chance. Half of most other formats looks like a short clip.
_SHOWS_ITS_END = {".mp4", ".m4v", ".mov", ".3gp"}
QUIET_S, LONG_QUIET_S, DAMAGED_QUIET_S = 2.0, 15.0, 60.0


class Stamp(NamedTuple):
    size: int
    modified_ns: int


class Arrival(NamedTuple):
    path: Path
    stamp: Stamp
    arrived_s: float
    """Copying may keep a clip's own date, but not the time at which its status last changed."""

    @classmethod
    def of(cls, path: Path) -> "Arrival":
        status = path.stat()
        return cls(path, Stamp(status.st_size, status.st_mtime_ns), max(status.st_mtime, status.st_ctime))


class Inbox:
    def __init__(self, camera: str, folder: Path, database: Database) -> None:
        self._camera, self._folder, self._database = camera, folder, database
        rows = database.read("SELECT path, size, modified_ns FROM scanned WHERE camera = ?", camera)
        self._done = {str(folder / os.fsdecode(path)): Stamp(*stamp) for path, *stamp in rows}
        self._unchanged_since: dict[Arrival, float] = {}
        self._damaged: set[Arrival] = set()
        self._unreadable: set[Arrival] = set()
        self.newest: Path | None = None

    def ready(self) -> list[Arrival]:
        """The oldest first."""
        now_s, stamps = time.monotonic(), self._list()
        if not stamps:  # A share that isn't mounted looks empty, so nothing is forgotten.
            return []
        self.newest = Path(max(stamps, key=lambda path: stamps[path].modified_ns))
        self._follow_renames(stamps)
        new = []
        for path in (path for path, stamp in stamps.items() if stamp.size and self._done.get(path) != stamp):
            with suppress(OSError):
                new.append(Arrival.of(Path(path)))
        self._unchanged_since = {clip: self._unchanged_since.get(clip, now_s) for clip in new}
        self._damaged &= set(new)
        self._unreadable &= set(new)
        settled = (clip for clip in new if now_s - self._unchanged_since[clip] >= self._quiet_s(clip))
        return sorted(set(settled) - self._unreadable, key=lambda clip: (clip.stamp.modified_ns, clip.path))

    def may_be_unfinished(self, clip: Arrival) -> bool:
        """Call it for a damaged clip. The first time, the clip is put off until it has been still for longer."""
        first = clip not in self._damaged
        self._damaged.add(clip)
        return first

    def give_up(self, clip: Arrival) -> None:
        """Until it or its permissions change, or the service starts again."""
        self._unreadable.add(clip)

    def mark_done(self, clip: Arrival, *, for_good: bool = True) -> None:
        self._done[str(clip.path)] = clip.stamp
        if for_good:
            self._write(self._row(clip.path, clip.stamp))

    def _list(self) -> dict[str, Stamp]:
        try:
            os.scandir(self._folder).close()
        except OSError as error:
            raise VideoError(f"the folder can't be read: {describe(error)}") from error
        stamps = {}
        for entry in videos_below(self._folder):
            with suppress(OSError):  # It has just been removed.
                status = os.stat(entry)  # noqa: PTH116 (on Windows, the entry's own lags behind a growing file)
                stamps[entry.path] = Stamp(status.st_size, status.st_mtime_ns)
        return stamps

    def _follow_renames(self, stamps: dict[str, Stamp]) -> None:
        if gone := {path: self._done.pop(path) for path in self._done.keys() - stamps.keys()}:
            known = set(gone.values())
            renamed = {path: stamp for path, stamp in stamps.items() if stamp in known and path not in self._done}
            self._done |= renamed
            self._write(
                *(self._row(path, stamp) for path, stamp in renamed.items()),
                *(("DELETE FROM scanned WHERE camera = ? AND path = ?", self._key(path)) for path in gone),
            )

    def _quiet_s(self, clip: Arrival) -> float:
        if clip in self._damaged:
            return DAMAGED_QUIET_S
        return QUIET_S if clip.path.suffix.lower() in _SHOWS_ITS_END else LONG_QUIET_S

    def _row(self, path: Path | str, stamp: Stamp) -> Statement:
        return "INSERT OR REPLACE INTO scanned VALUES (?, ?, ?, ?)", (*self._key(path), *stamp)

    def _key(self, path: Path | str) -> tuple[str, bytes]:
        return self._camera, os.fsencode(Path(path).relative_to(self._folder))

    def _write(self, *statements: Statement) -> None:
        with suppress(StoreError):  # A clip that is scanned again gives the same ids, and so no second alert.
            self._database.write(*statements)
