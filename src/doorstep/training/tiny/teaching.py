"""More street scenes: DETR labels the people and vehicles in a few frames of videos that have no labels."""

import json
import logging
import math
from pathlib import Path
from typing import Any

import numpy as np

from doorstep.datasets.sequences import Clip
from doorstep.pipeline.shots import zoomed_wh
from doorstep.tiny.boxes import iou
from doorstep.video.pictures import open_pictures

_FRAMES = 40
_PIXELS = 800 * 500  # DETR misses small things in a smaller picture.
_PEOPLE_AND_VEHICLES = range(1, 10)  # COCO's categories
# What DETR doubts is marked as a crowd, and so counts neither way.
_DOUBTFUL, _SURE = 0.3, 0.85
_SAME_IOU = 0.5

_log = logging.getLogger(__name__)


def taught_clip(video: Path, name: str, folder: Path) -> Clip:
    """The labels are kept in `folder`, in COCO form."""
    labels = folder / f"{name}.json"
    if not labels.exists():
        _log.info("Labelling %s", video)
        folder.mkdir(exist_ok=True)
        labels.write_text(json.dumps(_label(video), indent=1))
    return Clip(name, video, labels, range(1, 2**62), "train", name, None)


def _label(video: Path) -> dict[str, Any]:
    from doorstep.training.teachers import Detector  # transformers is slow to import

    teacher, images, annotations = Detector(), [], []
    with open_pictures(video) as reader:
        zoom = math.sqrt(_PIXELS / math.prod(reader.size_wh))
        chosen = set(np.linspace(0, (reader.duration_s or 0) * reader.rate - 1, _FRAMES).astype(int).tolist())
        for picture in (each for each in reader.pictures() if each.index in chosen):
            images.append({"id": picture.index, "frame_id": picture.index + 1})
            things = teacher.scored(picture.bgr(zoomed_wh(reader.size_wh, zoom)), _DOUBTFUL)
            boxes = [
                (box.scaled(1 / zoom).clipped(*reader.size_wh), score < _SURE)
                for category, box, score in things
                if category in _PEOPLE_AND_VEHICLES
            ]
            sure = np.array([box for box, doubtful in boxes if not doubtful]).reshape(-1, 4)
            annotations += [
                {"image_id": picture.index, "bbox": box.xywh, "iscrowd": doubtful}
                for box, doubtful in boxes
                if min(box.xywh[2:]) > 0 and not (doubtful and (iou(np.array([box]), sure) > _SAME_IOU).any())
            ]
    return {"images": images, "annotations": annotations}
