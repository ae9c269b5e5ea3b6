"""The loss of our centre map: a focal loss that is lenient near a centre, and L1 on the box there.

loss = -(1 - p)^2 log p at a centre, and -(1 - g)^4 p^2 log(1 - p) elsewhere, where g is a Gaussian on the centre.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from doorstep.core.arrays import Array
from doorstep.tiny.boxes import centres, sizes
from doorstep.tiny.heatmap import STRIDE, USUAL_PX
from doorstep.training.tiny.multibox import IGNORED

_SPREAD = 1 / 7  # of a box's side
_LEAST_SPREAD = 0.7  # cells
_LEAST_FOR_BOX = 0.3
_OFFSET_AND_SIZE_WEIGHTS = (0.4, 0.4, 1.5, 1.5)


def focal_loss(maps: Tensor, labels: Sequence[tuple[Array, Array]]) -> Tensor:
    """Each picture's share of the batch's loss. `maps` is pictures x (4 + classes) x rows x columns."""
    heat, shapes, weights = (
        torch.from_numpy(np.stack(each)).to(maps.device)
        for each in zip(*(_targets(maps.shape[1:], *each) for each in labels), strict=True)
    )
    logits, centre = maps[:, 4:], heat == 1
    chance = logits.sigmoid()
    errors = torch.where(
        centre, (1 - chance) ** 2 * logsigmoid(logits), ((1 - heat) ** 2 * chance) ** 2 * logsigmoid(-logits)
    )
    misplaced = (maps[:, :4] - shapes).abs() * weights * maps.new_tensor(_OFFSET_AND_SIZE_WEIGHTS)[:, None, None]
    return (misplaced.sum((1, 2, 3)) - errors.sum((1, 2, 3))) / centre.sum().clamp(min=1)


def _targets(shape: Sequence[int], xyxy: Array, classes: Array) -> tuple[Array, Array, Array]:
    channels, rows, columns = shape
    heat = np.zeros((channels - 4, rows, columns), np.float32)
    if not len(xyxy):
        return heat, np.zeros((4, rows, columns), np.float32), heat[:1]
    ignored = classes == IGNORED
    middle = centres(xyxy) / STRIDE - 0.5
    spread = np.maximum(sizes(xyxy) / STRIDE * _SPREAD, _LEAST_SPREAD) * (1 + ignored[:, None])
    peaks = middle.round().clip(0, (columns - 1, rows - 1)).astype(int)
    across, down = (
        np.exp(-0.5 * ((np.arange(count) - middle[:, axis, None]) / spread[:, axis, None]) ** 2)
        for axis, count in enumerate((columns, rows))
    )
    bells = down[:, :, None] * across[:, None]
    for kind in range(len(heat)):
        # Just under 1 is no centre, and costs nothing.
        heat[kind] = bells[(classes == kind) | ignored].max(0, initial=0).clip(max=0.99)
    heat[classes[~ignored], peaks[~ignored, 1], peaks[~ignored, 0]] = 1
    bells *= (bells > _LEAST_FOR_BOX) & ~ignored[:, None, None]
    owners = bells.argmax(0)
    weights = np.take_along_axis(bells / bells.sum((1, 2), keepdims=True).clip(min=1), owners[None], 0)
    offsets = middle[owners].transpose(2, 0, 1) - np.indices((rows, columns))[::-1]
    shapes = np.concatenate((offsets, np.log(sizes(xyxy) / USUAL_PX)[owners].transpose(2, 0, 1)))
    return heat, shapes.astype(np.float32), weights.astype(np.float32)
