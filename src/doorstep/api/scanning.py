"""`doorstep.scan()`."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from doorstep.core.errors import VideoError
from doorstep.core.events import Event
from doorstep.delivery.model import Model
from doorstep.pipeline.scanner import scan_video
from doorstep.video.folders import find_videos

StrPath = str | os.PathLike[str]


def scan(
    source: StrPath | Iterable[StrPath],
    *,
    model: StrPath | None = None,
    out: StrPath | None = None,
    on_event: Callable[[Event], object] | None = None,
    on_error: Callable[[VideoError], object] | None = None,
    on_progress: Callable[[Path, float], object] | None = None,
) -> list[Event]:
    """Find the deliveries, pickups and other visits in videos, or in folders of them.

    Args:
        source: A video or a folder, or several.
        model: A model file to use instead of the shipped one.
        out: A folder for a picture and a clip of each event, and `index.html`, which shows them all.
        on_event: Called with each event as soon as its visit has ended.
        on_error: Called for each file that can't be read, after which the scan goes on. Without it, the
            `VideoError` is raised.
        on_progress: Called with the video being read and the share of all the work that is done.

    Returns:
        The events, by file and then by time.
    """
    failures: list[VideoError] = []

    def fail(error: VideoError) -> None:
        if on_error is None:
            raise error
        failures.append(error)
        on_error(error)

    loaded = Model.load(None if model is None else Path(model))
    page = None
    if out is not None:
        from doorstep.report.page import Page  # Jinja is loaded only for this

        page = Page(Path(out))
    videos: dict[str, Path] = {}
    for path in [source] if isinstance(source, str | os.PathLike) else source:
        try:
            for video in find_videos(Path(path)):
                videos.setdefault(os.path.realpath(video), video)
        except VideoError as error:
            fail(error)

    events: list[Event] = []
    for index, video in enumerate(videos.values()):

        def progress(share: float, video: Path = video, index: int = index) -> None:
            if on_progress:
                on_progress(video, (index + share) / len(videos))

        found = []
        try:
            for event, _ in scan_video(video, loaded, progress):
                found.append(event)
                if on_event:
                    on_event(event)
        except VideoError as error:
            fail(error)
        found.sort(key=lambda event: event.time_s)
        events += found
        if page:
            page.add(video, found)
    if page:
        page.write(failures)
    return events
