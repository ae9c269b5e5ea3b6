"""A long file in pieces, which can be scanned at the same time, on other machines, or after an interruption."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from doorstep.core.errors import VideoError
from doorstep.core.events import Event
from doorstep.pipeline.watcher import Recording, Sighting, Watcher
from doorstep.video.reader import VideoReader

PIECE_S = 450.0
"""Each piece decodes a few seconds twice, which at this length adds about 3% to an idle camera's cost."""
# Without an index, each piece has to read past all before it.
_MOST_PIECES = 32
# For the picture of the place before a visit, and the start of its clip.
_RUN_UP_S = 8.0
_SAME_TIME_S = 4.0


class Piece(NamedTuple):
    """It owns the visits that start in its span, and follows them to their ends."""

    video: Path
    start_s: float = 0.0
    end_s: float = math.inf
    length_s: float = math.inf
    """The whole video's, for progress."""


def split(video: Path) -> list[Piece]:
    """The same on every machine. A bad file is one piece, and scanning that reports it."""
    length_s = 0.0
    with suppress(VideoError), VideoReader(video) as reader:
        for packet in () if reader.duration_s else reader.packets():
            length_s = packet.time_s + packet.skipped_s
        length_s = reader.duration_s or length_s
    count = min(max(1, round(length_s / PIECE_S)), _MOST_PIECES)
    edges = [*(round(length_s * index / count) for index in range(count)), math.inf]
    return [Piece(video, start_s, end_s, length_s or math.inf) for start_s, end_s in pairwise(edges)]


def scan_piece(piece: Piece, watcher: Watcher, going_on: Callable[[float], bool]) -> Iterator[Sighting | Recording]:
    """`going_on` is told how far the video has been read, and can abandon the piece."""

    def progress(time_s: float, settled_s: float) -> None:
        if not going_on(time_s) or settled_s >= piece.end_s:
            raise _Done

    with suppress(_Done), VideoReader(piece.video, from_s=max(0, piece.start_s - _RUN_UP_S)) as reader:
        for result in watcher.run(reader, progress):
            event = result.event if isinstance(result, Sighting) else result.events[0]
            if event.start_s < piece.end_s and event.end_s >= piece.start_s:
                yield result


def is_repeat(event: Event, piece: Piece, earlier: list[Event]) -> bool:
    """Whether an earlier piece, which saw more of it, has reported a visit that straddles this one's start."""
    return any(
        (event.start_s < piece.start_s and other.end_s >= event.end_s - _SAME_TIME_S / 2)
        or (other.label == event.label and abs(other.time_s - event.time_s) < _SAME_TIME_S)
        for other in earlier
        if other.end_s >= event.start_s
    )


class _Done(Exception):
    """Leaves a run without the flush at its end, which would judge the next piece's visits."""
