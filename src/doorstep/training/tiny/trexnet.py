"""T-RexNet as published (sections 3.2 and 3.3): a mixed path on M, a motion-only path on K, and one SSD map."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import torch
from torch import Tensor, nn

from doorstep.core.arrays import Array
from doorstep.tiny.anchors import ANCHOR_STRIDE, anchor_grid, anchor_shapes
from doorstep.tiny.settings import Anchors
from doorstep.tiny.stacks import PICTURE, K, M
from doorstep.training.mobilenet import InvertedResidual, Unit, trunk
from doorstep.training.tiny.multibox import multibox_loss

Paths = Literal["both", "mixed", "motion", "frame"]
"""`frame` is the single-frame SSD: the mixed path on the picture alone."""
_MOTION_WIDTHS = (len(K), 8, 16, 24, 32, 48)
_RARE = -4.0  # the logit that training starts from


class TRexNet(nn.Module):
    def __init__(self, classes: int, anchors: Anchors, paths: Paths = "both") -> None:
        super().__init__()
        self.shapes_wh = anchor_shapes(anchors.side_px, anchors.aspects)
        self.channels: list[list[int]] = []
        self.paths = nn.ModuleList()
        width = 0
        if paths != "motion":
            self.channels.append([PICTURE] if paths == "frame" else M)
            # MobileNetV2, up to its second block of 160 channels.
            blocks = InvertedResidual(96, 160, 6, 2), InvertedResidual(160, 160, 6)
            self.paths.append(nn.Sequential(*trunk(len(self.channels[0]), 5), *blocks))
            width += 160
        if paths in ("both", "motion"):
            self.channels.append(K)
            self.paths.append(nn.Sequential(*(Unit(a, b, 3, 2) for a, b in pairwise(_MOTION_WIDTHS))))
            width += _MOTION_WIDTHS[-1]
        # An expansion of 6 in the first block would pass the paper's 2.38 M parameters.
        self.joined = nn.Sequential(InvertedResidual(width, 160, 5), InvertedResidual(160, 320, 6), Unit(320, 1280))
        self.head = nn.Conv2d(1280, len(self.shapes_wh) * (4 + classes), 1)
        with torch.no_grad():
            self.head.get_parameter("bias").view(len(self.shapes_wh), -1)[:, 4:] = _RARE

    def forward(self, stacks: Tensor) -> Tensor:
        """From grey levels to anchors x (4 + classes) maps."""
        x = stacks / 127.5 - 1
        features = [path(x[:, channels]) for path, channels in zip(self.paths, self.channels, strict=True)]
        return torch.as_tensor(self.head(self.joined(torch.cat(features, dim=1))))

    def losses(self, maps: Tensor, labels: Sequence[tuple[Array, Array]]) -> Tensor:
        anchors = anchor_grid(maps.shape[2], maps.shape[3], ANCHOR_STRIDE, self.shapes_wh)
        return multibox_loss(maps.permute(0, 2, 3, 1).reshape(len(maps), len(anchors), -1), anchors, labels)
