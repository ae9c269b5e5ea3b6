"""MobileNetV2-SSD for one class, with the light heads of the MobileNetV2 paper."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from doorstep.training.baselines.systems import ANCHORS_PER_CELL
from doorstep.training.mobilenet import STAGES, Unit, normalise, trunk

_STRIDE_16_LAYER = 5
_WIDTHS = (96, 1280, 512, 256, 256)


class Ssd(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunk = trunk(3, len(STAGES)).append(Unit(320, 1280))
        self.extras = nn.ModuleList(
            nn.Sequential(Unit(inputs, half), Unit(half, half, 3, 2, groups=half), Unit(half, outputs))
            for inputs, outputs in pairwise(_WIDTHS[1:])
            for half in [outputs // 2]
        )
        self.heads = nn.ModuleList(
            nn.Sequential(Unit(width, width, 3, groups=width), nn.Conv2d(width, 5 * ANCHORS_PER_CELL, 1))
            for width in _WIDTHS
        )
        for head in self.heads:
            nn.init.constant_(head.get_parameter("1.bias")[4::5], -4.0)  # Most anchors hold nothing.

    def forward(self, pictures: Tensor) -> Tensor:
        """From pictures x 320 x 320 x BGR to pictures x anchors x 5: a coded box, and a logit."""
        x, maps = normalise(pictures.permute(0, 3, 1, 2).float()), []
        for index, layer in enumerate((*self.trunk, *self.extras)):
            x = layer(x)
            if index == _STRIDE_16_LAYER or index >= len(self.trunk) - 1:
                maps.append(x)
        rows = [head(each).permute(0, 2, 3, 1).flatten(1) for head, each in zip(self.heads, maps, strict=True)]
        return torch.cat(rows, dim=1).view(len(pictures), -1, 5)
