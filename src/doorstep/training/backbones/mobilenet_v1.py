"""3D MobileNetV1: depthwise and pointwise convolutions in turn."""

from torch import nn

from doorstep.training.backbones.layers import depthwise, stem, unit

_STAGES = ((64, 1, 2), (128, 2, 2), (256, 2, 2), (512, 6, 2), (1024, 2, 1))  # channels, blocks and stride


def mobilenet_v1(channels: int) -> nn.ModuleList:
    layers, width = nn.ModuleList([stem(channels, 32)]), 32
    for outputs, count, first_stride in _STAGES:
        stage = nn.Sequential()
        for stride in (first_stride, *[1] * (count - 1)):
            stage.extend([depthwise(width, stride), unit(width, outputs)])
            width = outputs
        layers.append(stage)
    return layers
