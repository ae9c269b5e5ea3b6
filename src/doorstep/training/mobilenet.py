"""MobileNetV2 in two dimensions, and in three as the delivery paper's reference 23 defines it."""

from collections.abc import Callable, Iterator
from typing import cast

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import conv2d, pad

STAGES = ((1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1))
"""Expansion, channels, blocks and stride."""
_IMAGENET = "timm/mobilenetv2_100.ra_in1k"


def in_float32(forward: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """One step outside a CPU's mixed precision."""
    with torch.autocast("cpu", enabled=False):
        return forward(x.float()).to(x.dtype)


class Conv2d(nn.Conv2d):
    """On a CPU, a strided depthwise convolution has no fast gradient. Computing every pixel is several times faster."""

    def forward(self, input: Tensor) -> Tensor:
        if self.groups > 1 and self.stride[0] > 1 and input.requires_grad and torch.is_autocast_enabled("cpu"):
            whole = conv2d(input, self.weight, self.bias, 1, self.padding, 1, self.groups).permute(0, 2, 3, 1)
            return whole[:, :: self.stride[0], :: self.stride[1]].contiguous().permute(0, 3, 1, 2)
        return super().forward(input)


class FoldedConv3d(nn.Module):
    """A 3 x 3 x 3 convolution as three 2D ones, on a batch ordered by frame and then by clip.

    2D convolutions have fast kernels everywhere: on a CPU this trains over twice as fast as Conv3d.
    """

    def __init__(
        self, inputs: int, outputs: int, stride: int, groups: int, frames: int, time_stride: int, bias: bool = False
    ) -> None:
        super().__init__()
        self.frames, self.stride, self.time_stride = frames, stride, time_stride
        self.taps = nn.ModuleList(
            Conv2d(inputs, outputs, 3, stride, 1, groups=groups, bias=bias and n == 1) for n in range(3)
        )

    @property
    def bias(self) -> Tensor | None:
        return cast(Conv2d, self.taps[1]).bias

    def forward(self, x: Tensor) -> Tensor:
        past, present, future = self.taps
        clips = x.shape[0] // self.frames
        if self.frames == 1:
            return torch.as_tensor(present(x))
        if present.groups == 1:
            return conv2d(with_neighbours(x, clips), self.stacked_weight(), self.bias, self.stride, 1)
        if self.time_stride == 1:
            return torch.as_tensor(present(x) + _shifted(past(x), clips) + _shifted(future(x), -clips))
        pairs = x.permute(0, 2, 3, 1).unflatten(0, (-1, 2, clips))
        even, odd = (each.flatten(0, 1).permute(0, 3, 1, 2) for each in pairs.unbind(1))
        y: Tensor = present(even) + future(odd)
        return y + _shifted(past(odd), clips) if self.frames > 2 else y

    def stacked_weight(self) -> Tensor:
        """The taps side by side, for `with_neighbours`."""
        return _pad_channels(torch.cat([tap.get_parameter("weight") for tap in self.taps], dim=1))


def with_neighbours(x: Tensor, clips: int) -> Tensor:
    """Each frame with the channels of the one before and the one after, so that one convolution does all taps."""
    return _pad_channels(torch.cat((_shifted(x, clips), x, _shifted(x, -clips)), dim=1))


def _shifted(x: Tensor, rows: int) -> Tensor:
    """Later in time, or earlier, with zeros coming in. The channels stay last in memory, for gradients too."""
    return pad(x.permute(0, 2, 3, 1), (0, 0, 0, 0, 0, 0, rows, -rows)).permute(0, 3, 1, 2)


def _pad_channels(x: Tensor) -> Tensor:
    """Fast kernels want a multiple of eight."""
    return pad(x, (0, 0, 0, 0, 0, -x.shape[1] % 8))


class Unit(nn.Sequential):
    """Convolution, batch norm and ReLU6. A 3 x 3 one also spans time if it is told how many `frames` come in."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 1,
        stride: int = 1,
        *,
        groups: int = 1,
        frames: int = 0,
        time_stride: int = 1,
        linear: bool = False,
        bias: bool = False,
    ) -> None:
        convolution = (
            FoldedConv3d(inputs, outputs, stride, groups, frames, time_stride, bias)
            if frames
            else Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=bias)
        )
        super().__init__(convolution, nn.BatchNorm2d(outputs), nn.Identity() if linear else nn.ReLU6(inplace=True))


class InvertedResidual(nn.Module):
    def __init__(self, inputs: int, outputs: int, expansion: int, stride: int = 1, frames: int = 0) -> None:
        super().__init__()
        wide = inputs * expansion
        self.layers = nn.Sequential(
            *([Unit(inputs, wide)] if expansion > 1 else []),
            Unit(wide, wide, 3, stride, groups=wide, frames=frames, time_stride=stride),
            Unit(wide, outputs, linear=True),
        )
        self.skips = stride == 1 and inputs == outputs

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.layers(x)
        return x + y if self.skips else y


def trunk(inputs: int, stages: int, frames: int = 0) -> nn.ModuleList:
    """The stem, then the first `stages` stages. In 3D the stem keeps all frames, and each later stride halves them."""
    layers: list[nn.Module] = [Unit(inputs, 32, 3, 2, frames=frames)]
    width = 32
    for expansion, outputs, count, first_stride in STAGES[:stages]:
        blocks = []
        for stride in (first_stride, *[1] * (count - 1)):
            blocks.append(InvertedResidual(width, outputs, expansion, stride, frames))
            width, frames = outputs, frames // stride
        layers.append(nn.Sequential(*blocks))
    return nn.ModuleList(layers)


def normalise(pictures: Tensor) -> Tensor:
    """From grey levels to about ImageNet's range. One mean and spread serve all channels."""
    return (pictures - 115.0) / 57.5


def units_of(layers: nn.Module) -> list[Unit]:
    return [each for each in layers.modules() if isinstance(each, Unit)]


@torch.no_grad()
def inflate(unit: Unit, kernel: Tensor, norm_state: dict[str, Tensor]) -> None:
    """Give a unit a 2D kernel, so that a still clip gives the features of its picture.

    Where a stride joins two frames, a third of the channels read the first, a third the second and a third
    their mean. That tells the network from the start what came first.
    """
    convolution, norm, _ = unit
    norm.load_state_dict(norm_state)
    shares = [(convolution, torch.ones(1))]
    if isinstance(convolution, FoldedConv3d):
        later = (torch.arange(len(kernel)) % 3 / 2 * (convolution.time_stride - 1)).view(-1, 1, 1, 1)
        shares = list(zip(convolution.taps, (0 * later, 1 - later, later), strict=True))
    for tap, share in shares:
        tap.get_parameter("weight").zero_()[:, : kernel.shape[1]] = share * kernel


def load_imagenet(layers: nn.Module) -> None:
    """Channels beyond BGR start with no weight."""
    weights = load_file(hf_hub_download(_IMAGENET, "model.safetensors"))
    for unit, (kernel_name, norm_name) in zip(units_of(layers), _imagenet_names(), strict=False):
        kernel = weights[f"{kernel_name}.weight"]
        if kernel_name == "conv_stem":
            kernel = kernel.flip(1)  # to BGR
        inflate(unit, kernel, {name: weights[f"{norm_name}.{name}"] for name in unit[1].state_dict()})


def _imagenet_names() -> Iterator[tuple[str, str]]:
    yield "conv_stem", "bn1"
    for stage, (expansion, _, count, _) in enumerate(STAGES):
        for block in range(count):
            for n, name in enumerate(("pw", "dw", "pwl") if expansion > 1 else ("dw", "pw"), start=1):
                yield f"blocks.{stage}.{block}.conv_{name}", f"blocks.{stage}.{block}.bn{n}"
    yield "conv_head", "bn2"
