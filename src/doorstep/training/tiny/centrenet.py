"""The shipped network: plain 3 x 3 convolutions down to a coarse map and back up to a centre map at stride 4.

A CPU does dense convolutions several times as fast, for each operation, as MobileNet's depthwise ones.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, interpolate

from doorstep.core.arrays import Array
from doorstep.tiny.heatmap import STRIDE
from doorstep.tiny.stacks import CHANNELS
from doorstep.training.mobilenet import Unit
from doorstep.training.tiny.focal import focal_loss

_GAINS = (1 / 24, 1 / 96, 1 / 24, 1 / 24)  # Differences are faint beside the picture.
_RARE = -4.0  # the logit that training starts from


class Stem(nn.Conv2d):
    """Scales its weights, not its input, so that the exported graph reads grey levels as they are."""

    def __init__(self, width: int) -> None:
        super().__init__(CHANNELS, width, STRIDE + 2, STRIDE, 1, bias=False)

    def scaled(self) -> Tensor:
        return self.weight * self.weight.new_tensor(_GAINS)[:, None, None]

    def forward(self, stacks: Tensor) -> Tensor:
        return conv2d(stacks.float(), self.scaled(), None, STRIDE, 1)


class _Merge(nn.Module):
    def forward(self, fine: Tensor, coarse: Tensor) -> Tensor:
        return fine + interpolate(coarse, scale_factor=2.0)


class CentreNet(nn.Module):
    def __init__(self, classes: int, widths: Sequence[int]) -> None:
        """`widths` are the channels at strides 4, 8, 16 and so on."""
        super().__init__()
        fine, coarse = widths[0], widths[-1]
        self.down = nn.ModuleList([nn.Sequential(Stem(fine), nn.BatchNorm2d(fine), nn.ReLU6(), Unit(fine, fine, 3))])
        self.down.extend(nn.Sequential(Unit(a, b, 3, 2), Unit(b, b, 3)) for a, b in pairwise(widths))
        self.up = nn.ModuleList(Unit(b, a, 3) for a, b in pairwise(widths))
        self.context = Unit(coarse, coarse, 3)
        self.blend = Unit(fine, fine, 3)
        self.merge: nn.Module = _Merge()
        self.head = nn.Conv2d(fine, 4 + classes, 1)
        with torch.no_grad():
            self.head.get_parameter("bias")[4:] = _RARE

    def forward(self, stacks: Tensor) -> Tensor:
        """From grey levels to (4 + classes) maps."""
        x, levels = stacks, []
        for stage in self.down:
            levels.append(x := stage(x))
        x = x + self.context(x)
        for level, narrow in zip(levels[-2::-1], list(self.up)[::-1], strict=True):
            x = self.merge(level, narrow(x))
        return torch.as_tensor(self.head(self.blend(x)))

    def losses(self, maps: Tensor, labels: Sequence[tuple[Array, Array]]) -> Tensor:
        return focal_loss(maps, labels)
