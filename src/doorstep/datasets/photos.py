"""Photos with COCO boxes, and the outlines of the things in them."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from doorstep.core.boxes import Box

Kind = Literal["parcel", "portable", "person", "other"]
"""`portable` is whatever else a person can leave behind; `other` is an animal or a vehicle."""


@dataclass(frozen=True)
class Thing:
    kind: Kind
    box: Box
    outline: list[tuple[int, int]] | None = None


@dataclass(frozen=True)
class Photo:
    file: str
    """Relative to the data folder."""
    things: list[Thing]

    @property
    def held_out(self) -> bool:
        """One photo in eight is kept for validation, chosen by its name."""
        return zlib.crc32(self.file.encode()) % 8 == 0


_PHOTOS = TypeAdapter(list[Photo])
_KINDS: dict[str, Kind] = {"package": "parcel", "person": "person"}


def read_boxed(data: Path) -> list[Photo]:
    """Every photo of every COCO set in `data`/stills."""
    photos: list[Photo] = []
    for annotations in sorted(data.glob("stills/*/annotations.json")):
        coco = json.loads(annotations.read_bytes())
        kinds = {each["id"]: _KINDS.get(each["name"], "other") for each in coco["categories"]}
        folder = annotations.parent.relative_to(data).as_posix()
        by_id = {each["id"]: Photo(f"{folder}/images/{each['file_name']}", []) for each in coco["images"]}
        for each in coco["annotations"]:
            if not each.get("iscrowd"):
                thing = Thing(kinds[each["category_id"]], Box.from_xywh(*each["bbox"]))
                by_id[each["image_id"]].things.append(thing)
        photos += by_id.values()
    return photos


def read_outlined(path: Path) -> list[Photo]:
    return _PHOTOS.validate_json(path.read_bytes())


def write_outlined(path: Path, photos: list[Photo]) -> None:
    path.write_bytes(_PHOTOS.dump_json(photos))
