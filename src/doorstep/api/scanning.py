"""`doorstep.scan()`."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from doorstep.core.errors import VideoError
from doorstep.core.events import Event
from doorstep.delivery.model import Model
from doorstep.pipeline.watcher import Sighting, Watcher
from doorstep.report.media import save_media
from doorstep.video.folders import find_videos
from doorstep.video.reader import VideoReader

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
            with VideoReader(video) as reader:
                length_s = reader.duration_s or float("inf")
                watcher = Watcher(loaded, clips=bool(page))
                for result in watcher.run(reader, lambda time_s, _, whole=length_s: progress(min(1, time_s / whole))):  # type: ignore[misc]
                    if page:
                        save_media(result, page.folder)
                    if isinstance(result, Sighting):
                        found.append(result.event)
                        if on_event:
                            on_event(result.event)
        except VideoError as error:
            fail(error)
        found.sort(key=lambda event: event.time_s)
        events += found
        if page:
            page.add(found)
    if page:
        page.write(failures)
    return events
