"""A source's frames as the grey shots that the tiny-object stages take."""

from collections.abc import Iterable, Iterator

from doorstep.tiny.moments import Shot, Stamp
from doorstep.tiny.settings import Viewing
from doorstep.video.picture import Picture
from doorstep.video.pictures import ImageFolder
from doorstep.video.reader import VideoReader


def zoomed_wh(size_wh: tuple[int, int], zoom: float) -> tuple[int, int]:
    return max(1, round(size_wh[0] * zoom)), max(1, round(size_wh[1] * zoom))


def rate_of(reader: VideoReader | ImageFolder, viewing: Viewing, given: float | None) -> float | None:
    """A folder's frames have no times. Unless their rate is given, each is compared with the ones beside it."""
    return given or (1 / viewing.gap_s if isinstance(reader, ImageFolder) else None)


def shots_of(pictures: Iterable[Picture], size_wh: tuple[int, int], rate: float | None) -> Iterator[Shot]:
    """`rate` replaces the source's own times."""
    for picture in pictures:
        time_s = picture.time_s if rate is None else picture.index / rate
        yield Shot([Stamp(picture.index + 1, time_s)], picture.grey(size_wh))
