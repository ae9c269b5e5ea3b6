"""`doorstep.scan()`."""

import logging
import os
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from itertools import groupby
from pathlib import Path

from doorstep.api.jobs import Job, Outcome, Scanner
from doorstep.api.journal import Journal
from doorstep.core.devices import Device
from doorstep.core.errors import DoorstepError, VideoError
from doorstep.core.events import Event
from doorstep.core.parallel import map_on_ray, map_on_threads
from doorstep.models.archive import SHIPPED
from doorstep.pipeline.pieces import Piece, is_repeat, split
from doorstep.pipeline.view import View
from doorstep.report.words import printable
from doorstep.video.address import is_live, public_name
from doorstep.video.folders import find_videos

StrPath = str | os.PathLike[str]


def scan(
    source: StrPath | Iterable[StrPath],
    *,
    model: StrPath | None = None,
    out: StrPath | None = None,
    config: StrPath | None = None,
    camera: str | None = None,
    device: Device = "cpu",
    ray: str | None = None,
    on_event: Callable[[Event], object] | None = None,
    on_error: Callable[[VideoError], object] | None = None,
    on_progress: Callable[[Path, float], object] | None = None,
) -> list[Event]:
    """Find the deliveries, pickups and other visits in videos, or in folders of them.

    It uses every core. After an interruption, the same call goes on where it stopped.

    Args:
        source: A video or a folder, or several.
        model: A model file to use instead of the shipped one.
        out: A folder for a picture and a clip of each event, and `index.html`, which shows them all.
        config: The config file of `doorstep watch`.
        camera: A camera in it, whose zones, masks, rotation, sensitivity and habits are used.
        device: What the networks run on.
        ray: The address of a Ray cluster's head. Its nodes must see the same files at the same paths.
        on_event: Called with each event, in order, as soon as its stretch of video has been scanned.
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

    scanner = _scanner(model, out, config, camera, device)
    if not ray:
        scanner.load()
    page = None
    if scanner.out:
        from doorstep.report.page import Page  # Jinja is loaded only for this

        page = Page(Path(out or ""))
    sources = [source] if isinstance(source, str | os.PathLike) else list(source)
    videos = _videos(sources, fail)
    journal = Journal((scanner, [os.path.realpath(each) for each in sources]))
    pieces = (piece for video in videos for piece in split(video))
    jobs = (Job(piece, key := journal.key(piece), journal.get(key)) for piece in pieces)
    progress = _Progress(len(videos), on_progress)

    events: list[Event] = []
    advised = False
    try:
        with closing(_run(scanner, jobs, ray, progress)) as outcomes:
            for _, own in groupby(outcomes, lambda outcome: outcome.job.piece.video):
                found: list[Event] = []
                damaged = False
                for job, seen, error, advice in own:
                    if advice and not advised:
                        advised = True
                        logging.getLogger(__name__).info("%s: %s", printable(str(job.piece.video)), advice)
                    new = [event for event in seen if not is_repeat(event, job.piece, found)]
                    scanner.keep_media(job, new)
                    if not error:
                        journal.add(job.key, new)
                    if on_event:
                        for event in new:
                            on_event(event)
                    found += new
                    progress.finish(job.piece)
                    if error and not damaged:
                        damaged = True
                        fail(error)
                events += sorted(found, key=lambda event: event.time_s)
    finally:
        scanner.tidy()
    if page:
        page.write(events, failures)
    journal.remove()
    return events


def _scanner(
    model: StrPath | None, out: StrPath | None, config: StrPath | None, camera: str | None, device: Device
) -> Scanner:
    view, habits, configured = View(), None, None
    if (config is None) != (camera is None):
        raise DoorstepError("a config and a camera go together")
    if config is not None and camera is not None:
        from doorstep.service.views import load_camera

        view, habits, configured = load_camera(Path(config), camera, Path(model) if model else None)
    path = Path(model or configured or SHIPPED).absolute()
    changed_ns = path.stat().st_mtime_ns if path.exists() else 0
    return Scanner(path, changed_ns, device, view, habits, None if out is None else Path(out).absolute())


def _videos(sources: list[StrPath], fail: Callable[[VideoError], None]) -> list[Path]:
    videos: dict[str, Path] = {}
    for source in sources:
        try:
            if is_live(source):
                raise VideoError(f"{public_name(str(source))}: is a camera; `doorstep watch` reads those")
            for video in find_videos(Path(source)):
                videos.setdefault(os.path.realpath(video), video)
        except VideoError as error:
            fail(error)
    return list(videos.values())


class _Progress:
    def __init__(self, videos: int, callback: Callable[[Path, float], object] | None) -> None:
        self._videos, self._callback, self._finished, self._told = videos, callback, 0.0, 0.0
        self.reached_s: dict[Piece, float] = {}
        """Written by the workers."""

    def finish(self, piece: Piece) -> None:
        self.reached_s.pop(piece, None)
        self._finished += piece.end_s / piece.length_s if piece.end_s < piece.length_s else 1
        self._finished -= piece.start_s / piece.length_s
        self.report(piece)

    def report(self, finished: Piece | None = None) -> None:
        running = self.reached_s.copy()
        shares = (
            max(0, min(t, each.end_s, each.length_s) - each.start_s) / each.length_s for each, t in running.items()
        )
        if self._callback and (piece := finished or next(iter(running), None)):
            # With B-frames, packets don't come in the order of their times.
            self._told = max(self._told, min(1, (self._finished + sum(shares)) / self._videos))
            self._callback(piece.video, self._told)


def _run(scanner: Scanner, jobs: Iterable[Job], ray: str | None, progress: _Progress) -> Generator[Outcome, None, None]:
    if ray:
        here = Path.cwd()

        def remote(job: Job) -> Outcome:
            os.chdir(here)  # Paths are as the user gave them.
            return scanner.scan(job)

        return map_on_ray(remote, jobs, ray)
    abandoned = threading.Event()

    def work(job: Job) -> Outcome:
        def going_on(time_s: float) -> bool:
            progress.reached_s[job.piece] = time_s
            return not abandoned.is_set()

        return scanner.scan(job, going_on)

    return map_on_threads(work, jobs, progress.report, abandoned.set)
