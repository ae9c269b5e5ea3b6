"""From one stack to the objects in it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from doorstep.core.arrays import Array
from doorstep.core.boxes import Box
from doorstep.core.pictures import size_wh
from doorstep.tiny.anchors import ANCHOR_STRIDE, anchor_grid, anchor_shapes, decode_anchors
from doorstep.tiny.boxes import Found, centres, suppress
from doorstep.tiny.changes import Changes
from doorstep.tiny.heatmap import decode_centres
from doorstep.tiny.settings import Head
from doorstep.tiny.stacks import CHANNELS
from doorstep.tiny.tiles import Tile, tiles

Detect = Callable[[Array], Found]
LEAST_SCORE = 0.13
"""Weak detections are kept for the tracks, which may vouch for them."""
MOST_IOU = 0.6  # the paper's
_MOST_FOUND = 3000
_OVERLAP_CELLS = 4  # of the network's coarsest map, which is about the largest object that it can size


@dataclass(frozen=True)
class Detector:
    network: Callable[[Array], Array]
    head: Head
    skip: bool = True
    """Leave out the parts of a frame where nothing changes."""
    tile_px: int = 1280
    batch: int = 1
    """Tiles in one call. A GPU gains from several, and a CPU only overflows its cache."""

    def __call__(self, stack: Array) -> Found:
        changes = Changes.of(stack)
        regions = (
            changes.regions(self.head.margin_px, self.head.multiple_px) if self.skip else [Box(0, 0, *size_wh(stack))]
        )
        found = Found.joined(self._read(maps, tile) for region in regions for tile, maps in self._maps(stack, region))
        # A network also answers faintly to what merely looks like its objects, and skipping must change no result.
        found = found.where(changes.under(found.xyxy))
        return suppress(found.where(np.argsort(-found.scores)[:_MOST_FOUND]), MOST_IOU)

    def _maps(self, stack: Array, region: Box) -> Iterator[tuple[Tile, Array]]:
        parts = tiles(region, self.tile_px, _OVERLAP_CELLS * self.head.multiple_px, self.head.multiple_px)
        for chosen in (parts[at : at + self.batch] for at in range(0, len(parts), self.batch)):
            batch = np.zeros((len(chosen), int(parts[0].seen.height), int(parts[0].seen.width), CHANNELS), np.uint8)
            for target, tile in zip(batch, chosen, strict=True):
                seen = stack[tile.seen.slices]
                target[: seen.shape[0], : seen.shape[1]] = seen
            yield from zip(chosen, self.network(batch), strict=True)

    def _read(self, maps: Array, tile: Tile) -> Found:
        if self.head.anchors is None:
            found = decode_centres(maps, LEAST_SCORE)
        else:
            shapes = anchor_shapes(self.head.anchors.side_px, self.head.anchors.aspects)
            anchors = anchor_grid(maps.shape[1], maps.shape[2], ANCHOR_STRIDE, shapes)
            found = decode_anchors(maps.transpose(1, 2, 0).reshape(len(anchors), -1), anchors, LEAST_SCORE)
        if not len(found.scores):
            return found
        found = found._replace(xyxy=found.xyxy + 2 * tile.seen[:2])
        middle = centres(found.xyxy)
        return found.where(np.all((middle >= tile.owned[:2]) & (middle < tile.owned[2:]), axis=1))
