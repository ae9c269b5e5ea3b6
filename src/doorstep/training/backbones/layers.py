"""What the backbones are built from."""

import torch
from torch import Tensor, nn

from doorstep.delivery.clips import CLIP_FRAMES
from doorstep.training.mobilenet import Unit, in_float32


class Conv3d(nn.Conv3d):
    """On a CPU in bfloat16, the gradient of a kernel that is longer than the clip holds uninitialised memory."""

    def forward(self, input: Tensor) -> Tensor:
        if input.shape[2] < self.kernel_size[0] and torch.is_autocast_enabled("cpu"):
            return in_float32(super().forward, input)
        return super().forward(input)


def stem(inputs: int, outputs: int, bias: bool = False) -> Unit:
    """3 x 3 x 3, with a stride of (1, 2, 2)."""
    return Unit(inputs, outputs, 3, 2, frames=CLIP_FRAMES, bias=bias)


def unit(
    inputs: int,
    outputs: int,
    kernel: int = 1,
    stride: int = 1,
    *,
    groups: int = 1,
    bias: bool = False,
    linear: bool = False,
) -> nn.Sequential:
    convolution = Conv3d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=bias)
    return nn.Sequential(convolution, nn.BatchNorm3d(outputs), nn.Identity() if linear else nn.ReLU6())


def depthwise(width: int, stride: int, linear: bool = False) -> nn.Sequential:
    return unit(width, width, 3, stride, groups=width, linear=linear)


def halving() -> nn.MaxPool3d:
    return nn.MaxPool3d(3, 2, 1)


def unfold(x: Tensor) -> Tensor:
    """From (frames x clips) x channels x height x width to clips x channels x frames x height x width."""
    return torch.unflatten(x, 0, (CLIP_FRAMES, -1)).permute(1, 2, 0, 3, 4)
