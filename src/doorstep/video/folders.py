"""Finding the videos in a folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from doorstep.core.errors import VideoError

SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg"),
    *(".flv", ".wmv", ".asf", ".ogv", ".gif", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".dav"),
}
CLIP_SUFFIX = ".doorstep.mp4"
"""Of the clips that Doorstep saves. Scanning them again would report each event twice."""


def find_videos(path: Path) -> list[Path]:
    """A file stands for itself. A folder stands for the videos in and below it, but for hidden and saved ones."""
    if not path.is_dir():
        return [path]
    if videos := sorted(map(Path, videos_below(path))):
        return videos
    raise VideoError(f"{path}: no video files in this folder")


def videos_below(folder: os.PathLike[str]) -> Iterator[os.DirEntry[str]]:
    """A watched folder is listed every second, and making a `Path` of each file would take ten times as long."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from videos_below(entry)
            elif entry.name[entry.name.rfind(".") :].lower() in SUFFIXES and not entry.name.endswith(CLIP_SUFFIX):
                yield entry
