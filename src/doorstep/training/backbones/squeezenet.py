"""3D SqueezeNet 1.1, with batch norms and a bypass around every second Fire block."""

import torch
from torch import Tensor, nn
from torch.nn.functional import relu6

from doorstep.training.backbones.layers import halving, stem, unit

_WIDTHS = (128, 256, 384, 512)


class Fire(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.squeeze = unit(inputs, outputs // 8, bias=True)
        self.expand = nn.ModuleList(unit(outputs // 8, outputs // 2, side, bias=True, linear=True) for side in (1, 3))

    def forward(self, x: Tensor) -> Tensor:
        squeezed = self.squeeze(x)
        y = torch.cat([each(squeezed) for each in self.expand], dim=1)
        return relu6(x + y if x.shape == y.shape else y)


def squeezenet(channels: int) -> nn.ModuleList:
    stages = (
        nn.Sequential(halving(), Fire(inputs, outputs), Fire(outputs, outputs))
        for inputs, outputs in zip((64, *_WIDTHS), _WIDTHS, strict=False)
    )
    return nn.ModuleList([stem(channels, 64, bias=True), *stages])
