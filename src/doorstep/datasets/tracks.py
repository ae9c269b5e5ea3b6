"""The labels of a sequence, from a MOTChallenge, TrackNet or COCO file."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, FiniteFloat, ValidationError

from doorstep.core.boxes import Box
from doorstep.core.errors import DataError, describe

POINT_PX = 10
"""The side of the box that stands for a labelled point."""
_MOST_BYTES = 256 * 2**20
_NUMBER = re.compile(r"[-+]?\d[\d.e+]*")
_LAYOUTS = (
    "expected MOTChallenge rows (frame,id,left,top,width,height), a TrackNet CSV (frame,visibility,x,y) or COCO JSON"
)


class Mark(NamedTuple):
    """One labelled object in one frame."""

    frame: int
    """From 1."""
    box: Box
    kind: str
    """A COCO category's name, or a MOTChallenge class's number."""
    counts: bool
    line: int


@dataclass(frozen=True)
class Marks:
    path: Path
    marks: list[Mark]
    frames: set[int] | None = None
    """The frames that were labelled, where the file lists them. Otherwise all were."""

    def check_frame_size(self, size_wh: tuple[int, int]) -> None:
        """A box may hang over the edge, as in MOTChallenge's own files."""
        for mark in self.marks:
            if not mark.box.clipped(*size_wh).area:
                raise _error(self.path, mark.line, f"the box lies outside the frame of {size_wh[0]}x{size_wh[1]}")

    def check_length(self, frames: int) -> None:
        for mark in self.marks:
            if mark.frame > frames:
                raise _error(self.path, mark.line, f"frame {mark.frame} is missing: the video has {frames}")


def read_marks(path: Path) -> Marks:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise DataError(f"{path}: larger than the limit of 256 MB")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DataError(f"{path}: {describe(error)}") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path}: not UTF-8 text; {_LAYOUTS}") from error
    if text.lstrip().startswith(("{", "[")):
        labels = _coco(path, text)
    else:
        rows = list(_rows(text))
        header = next((at for at, (_, cells) in enumerate(rows) if "visibility" in cells and len(cells) < 6), None)
        labels = _mot(path, rows) if header is None else _tracknet(path, rows[header:])
    for mark in labels.marks:
        if mark.frame < 1:
            raise _error(path, mark.line, f"frame {mark.frame} is missing: frames count from 1")
        if min(mark.box.width, mark.box.height) <= 0:
            raise _error(path, mark.line, "the box has no width or height")
    return labels


def _error(path: Path, line: int, cause: str) -> DataError:
    return DataError(f"{path}, line {line}: {cause}")


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Beside a semicolon or a tab, a comma is a decimal one."""
    for line, row in enumerate(text.lower().split("\n"), start=1):
        separator = next((each for each in ";\t," if each in row), None)
        cells = [cell.strip(" \"'").replace(",", ".") for cell in row.split(separator)]
        if any(cells):
            yield line, cells


def _number(path: Path, line: int, cell: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(cell)):
            return number
    raise _error(path, line, f"'{cell[:30]}' is no number" if cell else "a number is missing")


def _mot(path: Path, rows: list[tuple[int, list[str]]]) -> Marks:
    """Whatever stands above the first row of numbers is a title or a header."""
    rows = [(line, cells if cells[-1] else cells[:-1]) for line, cells in rows]
    body = list(dropwhile(lambda row: sum(bool(_NUMBER.fullmatch(cell)) for cell in row[1]) < 4, rows))
    if rows and (not body or len(body[0][1]) < 6):
        raise _error(path, (body or rows)[0][0], f"unknown layout; {_LAYOUTS}")
    marks = []
    for line, cells in body:
        if len(cells) != len(body[0][1]):  # A separator of thousands would shift the columns.
            raise _error(path, line, f"has {len(cells)} cells, but line {body[0][0]} has {len(body[0][1])}")
        numbers = [_number(path, line, cell) for cell in cells]
        if not numbers[0].is_integer():
            raise _error(path, line, f"'{cells[0]}' is no frame's number")
        # In the layout of ten columns, the eighth is a position in the world.
        kind = f"{numbers[7]:g}" if len(numbers) in (8, 9) else "1"
        marks.append(Mark(int(numbers[0]), Box.from_xywh(*numbers[2:6]), kind, numbers[6:7] != [0], line))
    return Marks(path, marks)


def _tracknet(path: Path, rows: list[tuple[int, list[str]]]) -> Marks:
    """A header, and a row for each frame, from 0: its number or its file's name, whether the ball shows, and where."""
    (line, header), *body = rows
    header = [name.removesuffix("-coordinate") for name in header]
    if not body or not {"x", "y"} <= set(header):
        raise _error(path, line, "the columns X and Y are needed" if body else "no rows follow the header")
    marks: list[Mark] = []
    frames: list[int] = []
    for line, cells in body:
        if any(cells[len(header) :]):
            raise _error(path, line, "more cells than columns")
        row = dict(zip(header, cells + [""] * len(header), strict=False))
        name = row.get("frame") or row.get("file name") or cells[0]
        if (number := _last_number(name)) is None:
            raise _error(path, line, f"'{name[:30]}' is no frame's number")
        if frames and number != frames[-1]:
            raise _error(path, line, f"frame {frames[-1]} is missing: this row is frame {number}")
        frames.append(number + 1)
        if _number(path, line, row["visibility"] or "0"):
            point = _number(path, line, row["x"]), _number(path, line, row["y"])
            marks.append(Mark(number + 1, Box.square(point, POINT_PX), "1", True, line))
    return Marks(path, marks, set(frames))


def _last_number(name: str) -> int | None:
    numbers = re.findall(r"\d{1,18}", Path(name).stem)
    return int(numbers[-1]) if numbers else None


class _Image(BaseModel):
    id: int | str
    file_name: str = ""
    frame_id: int | None = None


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int = 1
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    iscrowd: bool = False


class _Category(BaseModel):
    id: int
    name: str


class _Coco(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category] = []


def _coco(path: Path, text: str) -> Marks:
    """An image's frame is its `frame_id`, or else the number in its name: from 0 if any is 0, and otherwise from 1."""
    try:
        coco = _Coco.model_validate(json.loads(text))
    except json.JSONDecodeError as error:
        raise _error(path, error.lineno, f"not JSON: {error.msg}") from error
    except (ValidationError, RecursionError) as error:
        raise _error(path, 1, f"unknown layout ({describe(error)[:120]}); {_LAYOUTS}") from error
    numbers = {}
    for image, line in zip(coco.images, _lines_of("file_name", text), strict=False):
        number = _last_number(image.file_name) if image.frame_id is None else image.frame_id
        if number is None:
            raise _error(path, line, f"image {image.id} has no frame_id, and no number in its name")
        numbers[image.id] = number
    from_zero = 0 in numbers.values()
    names = {each.id: each.name for each in coco.categories}
    marks = []
    for each, line in zip(coco.annotations, _lines_of("image_id", text), strict=False):
        if each.image_id not in numbers:
            raise _error(path, line, f"image {each.image_id} is missing from 'images'")
        kind = names.get(each.category_id, str(each.category_id))
        marks.append(Mark(numbers[each.image_id] + from_zero, Box.from_xywh(*each.bbox), kind, not each.iscrowd, line))
    return Marks(path, marks, {number + from_zero for number in numbers.values()})


def _lines_of(key: str, text: str) -> Iterator[int]:
    """The line of each use of a JSON key, and then the last of them for ever."""
    line, at = 1, 0
    for use in re.finditer(f'"{key}"', text):
        line, at = line + text.count("\n", at, use.start()), use.start()
        yield line
    while True:
        yield line
