"""Scanning every video of a manifest, on all cores."""

from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path

from doorstep.core.errors import VideoError
from doorstep.core.parallel import map_on_cores
from doorstep.datasets.manifest import LabelledVideo
from doorstep.delivery.model import Model
from doorstep.evaluation.matching import Answer, ScannedVideo, match
from doorstep.pipeline.scanner import scan_video

load_once = cache(Model.load)
"""For worker processes, which end with their job."""


def scan_all(rows: list[LabelledVideo], model: Path | None) -> tuple[list[ScannedVideo], list[VideoError]]:
    results = list(map_on_cores(partial(_scan, model=model), rows, "Scanning"))
    return [each for each in results if isinstance(each, ScannedVideo)], [
        each for each in results if isinstance(each, VideoError)
    ]


def scan_every(rows: Iterable[LabelledVideo], model: Path | None) -> list[ScannedVideo]:
    """For when a video that can't be read leaves the job pointless."""
    scanned, errors = scan_all(list(rows), model)
    if errors:
        raise errors[0]
    return scanned


def _scan(row: LabelledVideo, model: Path | None) -> ScannedVideo | VideoError:
    try:
        return match(
            row, [Answer(event, verdict.probabilities) for event, verdict in scan_video(row.video, load_once(model))]
        )
    except VideoError as error:
        return error
