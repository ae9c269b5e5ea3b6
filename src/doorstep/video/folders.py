"""Finding the videos in a folder."""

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
    videos = sorted(
        each
        for each in path.rglob("*")
        if each.suffix.lower() in SUFFIXES
        and not each.is_dir()
        and not each.name.endswith(CLIP_SUFFIX)
        and not any(part.startswith(".") for part in each.relative_to(path).parts)
    )
    if not videos:
        raise VideoError(f"{path}: no video files in this folder")
    return videos
