"""3D ShuffleNets: cheap convolutions on groups of channels, with a shuffle that lets the groups mix."""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool3d, relu6

from doorstep.training.backbones.layers import depthwise, halving, stem, unit

_STEM, _GROUPS, _BLOCKS = 24, 3, (4, 8, 4)


def shuffle(x: Tensor, groups: int) -> Tensor:
    return torch.unflatten(x, 1, (groups, -1)).transpose(1, 2).flatten(1, 2)


class GroupBlock(nn.Module):
    """V1's. With a stride, the pooled input is put beside the result, and otherwise it is added."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        narrow, self.stride = outputs // 4, stride
        self.narrow = unit(inputs, narrow, groups=1 if inputs == _STEM else _GROUPS)
        self.widen = nn.Sequential(
            depthwise(narrow, stride, linear=True),
            unit(narrow, outputs - inputs if stride > 1 else outputs, groups=_GROUPS, linear=True),
        )

    def forward(self, x: Tensor) -> Tensor:
        y = self.widen(shuffle(self.narrow(x), _GROUPS))
        if self.stride == 1:
            return relu6(x + y)
        # A CPU has no 3D average in bfloat16.
        return torch.cat((relu6(y), avg_pool3d(x.float(), (2, 3, 3), 2, (0, 1, 1)).to(y.dtype)), dim=1)


class SplitBlock(nn.Module):
    """V2's. Half of the channels pass untouched. With a stride, both halves read them all."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        half, self.stride = outputs // 2, stride
        self.side = (
            nn.Sequential(depthwise(inputs, 2, linear=True), unit(inputs, half)) if stride > 1 else nn.Identity()
        )
        self.main = nn.Sequential(
            unit(inputs if stride > 1 else half, half), depthwise(half, stride, linear=True), unit(half, half)
        )

    def forward(self, x: Tensor) -> Tensor:
        side, main = (x, x) if self.stride > 1 else x.chunk(2, dim=1)
        return shuffle(torch.cat((self.side(side), self.main(main)), dim=1), 2)


def shufflenet_v1(channels: int) -> nn.ModuleList:
    return _layers(channels, GroupBlock, (240, 480, 960))


def shufflenet_v2(channels: int) -> nn.ModuleList:
    return _layers(channels, SplitBlock, (116, 232, 464)).append(unit(464, 1024))


def _layers(channels: int, block: Callable[[int, int, int], nn.Module], widths: tuple[int, ...]) -> nn.ModuleList:
    stages = (
        nn.Sequential(block(inputs, outputs, 2), *(block(outputs, outputs, 1) for _ in range(count - 1)))
        for (inputs, outputs), count in zip(pairwise((_STEM, *widths)), _BLOCKS, strict=True)
    )
    return nn.ModuleList([stem(channels, _STEM), halving(), *stages])
