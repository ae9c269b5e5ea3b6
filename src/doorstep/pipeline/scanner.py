"""From one video file to its events."""

from collections.abc import Iterator
from pathlib import Path

from doorstep.core.events import Event
from doorstep.delivery.model import Model
from doorstep.delivery.verdicts import Verdict
from doorstep.pipeline.watcher import Sighting, Watcher
from doorstep.video.reader import VideoReader


def scan_video(path: Path, model: Model) -> Iterator[tuple[Event, Verdict]]:
    """Events come as their visits end. A damaged file gives those before the damage, and then its error."""
    with VideoReader(path) as reader:
        results = Watcher(model, clips=False).run(reader)
        yield from ((each.event, each.verdict) for each in results if isinstance(each, Sighting))
