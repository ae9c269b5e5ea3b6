"""SSD's anchors and box coding (T-RexNet, section 3.3), for any number of maps and classes.

A box is coded against its anchor as (10 dx / w, 10 dy / h, 5 log(w' / w), 5 log(h' / h)).
"""

from collections.abc import Sequence

import numpy as np

from doorstep.core.arrays import Array
from doorstep.tiny.boxes import Found, around, centres, sizes

ANCHOR_STRIDE = 32
"""Of T-RexNet's one map."""
_CENTRE_GAIN, _SIZE_GAIN = 10, 5


def anchor_shapes(side_px: float, aspects: Sequence[float]) -> Array:
    """Widths and heights of equal area. An aspect is height over width."""
    return np.array([(side_px / aspect**0.5, side_px * aspect**0.5) for aspect in aspects])


def anchor_grid(rows: int, columns: int, stride: float, shapes_wh: Array) -> Array:
    """One map's anchors, by row, column and shape. For several maps, concatenate their grids."""
    cells = (np.stack(np.meshgrid(np.arange(columns), np.arange(rows)), axis=-1)[:, :, None] + 0.5) * stride
    return around(*np.broadcast_arrays(cells, shapes_wh)).reshape(-1, 4)


def encode(xyxy: Array, anchors: Array) -> Array:
    shift = (centres(xyxy) - centres(anchors)) / sizes(anchors)
    return np.concatenate((_CENTRE_GAIN * shift, _SIZE_GAIN * np.log(sizes(xyxy) / sizes(anchors))), axis=-1)


def decode_anchors(predictions: Array, anchors: Array, least_score: float) -> Found:
    """`predictions` has a row for each anchor: the coded box, then a logit for each class."""
    chosen, classes = np.nonzero(predictions[:, 4:] > np.log(least_score / (1 - least_score)))
    codes, anchors = predictions[chosen, :4], anchors[chosen]
    xyxy = around(
        centres(anchors) + codes[:, :2] / _CENTRE_GAIN * sizes(anchors),
        sizes(anchors) * np.exp((codes[:, 2:] / _SIZE_GAIN).clip(-6, 6)),
    )
    return Found(xyxy, 1 / (1 + np.exp(-predictions[chosen, 4 + classes])), classes)
