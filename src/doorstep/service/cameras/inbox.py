"""Which of a folder's clips are new, and have stopped growing."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from doorstep.core.errors import VideoError, describe
from doorstep.service.database import Database, Statement
from doorstep.service.errors import StoreError
from doorstep.video.folders import find_videos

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
        self._done = {folder / os.fsdecode(path): Stamp(*stamp) for path, *stamp in rows}
        self._unchanged_since: dict[Arrival, float] = {}
        self._damaged: set[Arrival] = set()
        self._unreadable: set[Arrival] = set()
        self.newest: Path | None = None

    def ready(self) -> list[Arrival]:
        """The oldest first."""
        now_s, clips = time.monotonic(), self._list()
        if not clips:  # A share that isn't mounted looks empty, so nothing is forgotten.
            return []
        self.newest = max(clips.values(), key=lambda clip: clip.stamp.modified_ns).path
        self._follow_renames(clips)
        new = [clip for clip in clips.values() if clip.stamp.size and self._done.get(clip.path) != clip.stamp]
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
        self._done[clip.path] = clip.stamp
        if for_good:
            self._write(("INSERT OR REPLACE INTO scanned VALUES (?, ?, ?, ?)", (*self._key(clip.path), *clip.stamp)))

    def _list(self) -> dict[Path, Arrival]:
        try:
            os.scandir(self._folder).close()
        except OSError as error:
            raise VideoError(f"the folder can't be read: {describe(error)}") from error
        clips = {}
        with suppress(VideoError):  # It holds no videos.
            for path in find_videos(self._folder):
                with suppress(OSError):  # It has just been removed.
                    clips[path] = Arrival.of(path)
        return clips

    def _follow_renames(self, clips: dict[Path, Arrival]) -> None:
        gone = {path: self._done.pop(path) for path in self._done.keys() - clips.keys()}
        if gone:
            stamps = set(gone.values())
            for clip in clips.values():
                if clip.stamp in stamps and clip.path not in self._done:
                    self.mark_done(clip)
            self._write(*(("DELETE FROM scanned WHERE camera = ? AND path = ?", self._key(path)) for path in gone))

    def _quiet_s(self, clip: Arrival) -> float:
        if clip in self._damaged:
            return DAMAGED_QUIET_S
        return QUIET_S if clip.path.suffix.lower() in _SHOWS_ITS_END else LONG_QUIET_S

    def _key(self, path: Path) -> tuple[str, bytes]:
        return self._camera, os.fsencode(path.relative_to(self._folder))

    def _write(self, *statements: Statement) -> None:
        with suppress(StoreError):  # A clip that is scanned again gives the same ids, and so no second alert.
            self._database.write(*statements)
