"""The user's sheet of labels, checked against their folder before any slow work begins."""

import logging
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from doorstep.core.errors import DataError, VideoError
from doorstep.datasets.manifest import LABEL_SLACK_S, LabelledVideo, merged, read_entries
from doorstep.video.folders import find_videos
from doorstep.video.reader import VideoReader

_SPLITS = {
    "": "",
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "valid", "val"), "validation"),
    **dict.fromkeys(("test", "check"), "test"),
}

_log = logging.getLogger(__name__)


def read_sheet(path: Path, folder: Path) -> list[LabelledVideo]:
    """A video's camera is its top subfolder, unless the sheet names one. An event's time may still be NaN."""
    videos, entries = find_videos(folder), []
    names = _names(videos)
    for line, entry in list(read_entries(path)):
        try:
            video = _find(entry.video, (folder, path.parent), names)
            _check_times(video, entry)
            if entry.split not in _SPLITS:
                raise DataError(f"the split is '{entry.split}'; write train, validation or test, or leave it empty")
        except (DataError, VideoError) as error:
            raise DataError(f"{path}, line {line}: {error}") from error
        entries.append((line, replace(entry, video=video, split=_SPLITS[entry.split], notes={})))
    rows = merged(path, entries)
    cameras = {each.resolve(): (*each.parent.relative_to(folder).parts, folder.resolve().name)[0] for each in videos}
    if unlisted := sorted(cameras.keys() - {row.video for row in rows}):
        _log.warning(
            "Left out, since %s doesn't list them: %d videos, such as %s", path, len(unlisted), unlisted[0].name
        )
    return [replace(row, camera=row.camera or cameras.get(row.video, row.video.parent.name)) for row in rows]


def _names(videos: list[Path]) -> dict[str, set[Path]]:
    """The videos by how a person might write each: in any case, with or without its suffix and its folders."""
    names = defaultdict(set)
    for video in videos:
        for parts in (video.parts, video.with_suffix("").parts):
            for start in range(len(parts)):
                names["/".join(parts[start:]).casefold()].add(video.resolve())
    return names


def _find(written: Path, folders: tuple[Path, ...], names: dict[str, set[Path]]) -> Path:
    if exact := [each / written for each in folders if (each / written).is_file()]:
        return exact[0].resolve()
    found = sorted(names.get(written.as_posix().casefold(), ()))
    if len(found) > 1:
        raise DataError(f"'{written}' could be {found[0]} or {found[1]}; write it in full, with its subfolder")
    if not found:
        raise DataError(f"there is no video '{written}' in {folders[0]}")
    return found[0]


def _check_times(video: Path, entry: LabelledVideo) -> None:
    with VideoReader(video) as reader:
        for event in entry.events:
            if reader.duration_s and event.time_s > reader.duration_s + LABEL_SLACK_S:
                raise DataError(
                    f"the {event.label} is at {event.time_s:g} s, but {video.name} lasts {reader.duration_s:.0f} s; "
                    "write seconds into the video, since a spreadsheet may turn 0:07 into 00:07:00"
                )
