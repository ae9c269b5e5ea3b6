"""A picture and a clip for each event."""

import shutil
from pathlib import Path

import cv2
import numpy as np

from doorstep.core.arrays import Image
from doorstep.core.events import Event
from doorstep.core.pictures import resize, size_wh
from doorstep.pipeline.results import Recording, Sighting
from doorstep.video.folders import CLIP_SUFFIX

_PICTURE_HEIGHT, _MOST_PICTURE_WIDTH = 480, 2880
_BGR = {"delivery": (90, 200, 60), "pickup": (70, 70, 240), "unsure": (40, 190, 250)}


def picture_name(event: Event) -> str:
    return f"{event.id}.jpg"


def clip_name(event: Event) -> str:
    return f"{event.id}{CLIP_SUFFIX}"


def save_media(result: Sighting | Recording, folder: Path) -> None:
    """Visits that are labelled `other` get none."""
    if isinstance(result, Sighting):
        if result.event.label != "other":
            (folder / picture_name(result.event)).write_bytes(event_picture(result))
    elif paths := [folder / clip_name(event) for event in result.events if event.label != "other"]:
        result.clip.save(paths[0])
        for path in paths[1:]:
            shutil.copyfile(paths[0], path)


def event_picture(sighting: Sighting) -> bytes:
    """A JPEG of the moment itself, beside the place before and after."""
    sharp = sighting.moment.still() if sighting.moment else None
    stills = (sighting.before, sighting.during if sharp is None else sharp, sighting.after)
    width, height = size_wh(sighting.before)
    half_wh = (int(np.clip(width / height * _PICTURE_HEIGHT / 2, 1, _MOST_PICTURE_WIDTH / 3)), _PICTURE_HEIGHT // 2)
    before, moment, after = (
        _marked(resize(still, (half_wh[0] * scale, half_wh[1] * scale)), caption, sighting)
        for still, scale, caption in zip(stills, (1, 2, 1), ("before", "", "after"), strict=True)
    )
    return cv2.imencode(".jpg", np.hstack((moment, np.vstack((before, after)))), (cv2.IMWRITE_JPEG_QUALITY, 88))[
        1
    ].tobytes()


def _marked(image: Image, caption: str, sighting: Sighting) -> Image:
    if sighting.event.box_xywh and (box := sighting.verdict.box):
        corners = box.scaled(*np.array(size_wh(image)) / size_wh(sighting.before)).padded(3).xywh
        cv2.rectangle(image, corners, _BGR[sighting.event.label], 2)
    if caption:
        image[:24, :70] //= 3
        cv2.putText(image, caption, (7, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
    return image
