"""`doorstep.spot()`."""

import math
import os
import threading
from collections.abc import Callable, Iterator
from itertools import takewhile, tee
from pathlib import Path

from doorstep.core.devices import Device
from doorstep.core.errors import DoorstepError
from doorstep.pipeline.spotter import Spotter
from doorstep.report.trails import with_video
from doorstep.tiny.detections import Detections
from doorstep.tiny.model import SpotModel
from doorstep.tiny.zoom import MOST_PIXELS
from doorstep.video.picture import Picture
from doorstep.video.pictures import open_pictures

StrPath = str | os.PathLike[str]


def spot(
    source: StrPath,
    model: StrPath,
    *,
    out: StrPath | None = None,
    threshold: float | None = None,
    zoom: float | None = None,
    fps: float | None = None,
    rotate: int = 0,
    skip: bool = True,
    device: Device = "cpu",
    stop: threading.Event | None = None,
    on_progress: Callable[[float], object] | None = None,
) -> Iterator[Detections]:
    """Find and track the tiny moving objects in a video. The work is done as you iterate.

    Args:
        source: A video, a folder of frames, or a camera's URL.
        model: "ball", "street", "aerial", or a model file.
        out: An MP4 to write, with boxes and trails.
        threshold: The least score to report, instead of the model's own.
        zoom: How much to enlarge or shrink the frames, instead of the model's choice.
        fps: The frame rate, instead of the source's. A folder's frames are otherwise taken to be as far apart as
            the ones that the model compares.
        rotate: Degrees clockwise that make the picture upright, for a camera that is mounted sideways.
        skip: Leave out the parts of a frame where nothing changes.
        device: What the network runs on.
        stop: Set it to end a stream. The frames that were read are still given out.
        on_progress: Called with the share of the source that is done, if its length is known.

    Yields:
        The objects of each frame, in order, also where there are none.
    """
    for name, value, most in (("threshold", threshold, 1), ("zoom", zoom, 4), ("fps", fps, 10_000)):
        if value is not None and not 0 < value <= most:
            raise DoorstepError(f"{name} must be above 0 and at most {most}, not {value}")
    if rotate % 90:
        raise DoorstepError(f"rotate must be 0, 90, 180 or 270, not {rotate}")
    loaded = SpotModel.load(Path(model), skip, device)
    if threshold is not None:
        loaded = loaded.but(threshold=threshold)
    with open_pictures(source, stop, rotate) as reader:
        if zoom and zoom > 1 and zoom**2 * math.prod(reader.size_wh) > MOST_PIXELS:
            raise DoorstepError(f"{reader.name}: a zoom of {zoom:g} would pass the limit of 4096x4096 pixels")
        spotter = Spotter.of(loaded, reader, fps, zoom)
        pictures: Iterator[Picture] = takewhile(lambda _: not (stop and stop.is_set()), reader.pictures())
        if out is None:
            results = spotter.run(pictures)
        else:
            refuse_to_overwrite(source, Path(out))
            # Results lag by seconds. Decoding a file again takes less memory than holding its frames that long.
            ahead, behind = tee(pictures) if reader.live else (pictures, _read_again(source, rotate))
            results = with_video(spotter.run(ahead), behind, Path(out), reader.size_wh, spotter.rate or reader.rate)
        for found in results:
            if on_progress and reader.duration_s:
                on_progress(min(1, found.frame / (reader.duration_s * reader.rate)))
            yield found


def _read_again(source: StrPath, rotate: int) -> Iterator[Picture]:
    with open_pictures(source, rotate=rotate) as reader:
        yield from reader.pictures()


def refuse_to_overwrite(source: StrPath, output: Path) -> None:
    if output.exists() and os.path.exists(source) and output.samefile(source):  # noqa: PTH110 (it may be a URL)
        raise DoorstepError(f"{output}: is the video itself, and would be overwritten")
