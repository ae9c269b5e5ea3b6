"""Cutting a large frame into overlapping tiles (T-RexNet, section 4.1.1)."""

import math
from itertools import pairwise, product
from typing import NamedTuple

from doorstep.core.boxes import Box


class Tile(NamedTuple):
    seen: Box
    owned: Box
    """An object belongs to the one tile that owns its centre, and so is found once, away from a cut."""


def tiles(region: Box, side: int, least_overlap: int, multiple: int = 1) -> list[Tile]:
    """The fewest equal tiles of at most `side` pixels that cover the region.

    Their places and sizes are whole multiples, since a strided network answers otherwise when its grid shifts. So the
    last ones may reach beyond the region.
    """
    ends = (region.x0, region.x1), (region.y0, region.y1)
    columns, rows = (_spans(*each, side, least_overlap, multiple) for each in ends)
    return [Tile(Box(x[0], y[0], x[1], y[1]), Box(x[2], y[2], x[3], y[3])) for y, x in product(rows, columns)]


def _spans(start: float, stop: float, side: int, overlap: int, unit: int) -> list[tuple[float, float, float, float]]:
    whole, side, overlap = math.ceil((stop - start) / unit), side // unit, math.ceil(overlap / unit)
    count = max(1, math.ceil((whole - overlap) / (side - overlap)))
    length = math.ceil((whole + (count - 1) * overlap) / count)
    starts = [start + unit * ((whole - length) * at // max(count - 1, 1)) for at in range(count)]
    cuts = [-math.inf, *((a + b + unit * length) / 2 for a, b in pairwise(starts)), math.inf]
    return [(at, at + unit * length, cuts[n], cuts[n + 1]) for n, at in enumerate(starts)]
