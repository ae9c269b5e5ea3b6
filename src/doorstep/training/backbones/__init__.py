"""The five 3D backbones (delivery paper, section 3.2.2), as its reference 23 defines them at width 1.

Each is a list of layers. The first is a folded stem that keeps every frame. MobileNetV2 stays folded, and the others
go on in five dimensions. All use ReLU6, which INT8 convolutions get for free.
"""

from collections.abc import Callable

from torch import nn

from doorstep.delivery.clips import CLIP_FRAMES
from doorstep.training.backbones.mobilenet_v1 import mobilenet_v1
from doorstep.training.backbones.shufflenet import shufflenet_v1, shufflenet_v2
from doorstep.training.backbones.squeezenet import squeezenet
from doorstep.training.mobilenet import STAGES, Unit, trunk
from doorstep.training.recipe import Backbone


def mobilenet_v2(channels: int) -> nn.ModuleList:
    return trunk(channels, len(STAGES), CLIP_FRAMES).append(Unit(320, 1280))


BACKBONES: dict[Backbone, tuple[Callable[[int], nn.ModuleList], int]] = {
    "mobilenet_v2": (mobilenet_v2, 1280),
    "mobilenet_v1": (mobilenet_v1, 1024),
    "shufflenet_v1": (shufflenet_v1, 960),
    "shufflenet_v2": (shufflenet_v2, 1024),
    "squeezenet": (squeezenet, 512),
}
"""What builds each for a number of input channels, and the width of its last layer."""
