"""EfficientNet-B0, with one logit. Its layers have the names that the ImageNet weights give them."""

from collections import OrderedDict

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import silu

from doorstep.training.mobilenet import Conv2d, normalise

_IMAGENET = "timm/efficientnet_b0.ra_in1k"
_STAGES = (  # expansion, channels, blocks, stride and kernel
    (1, 16, 1, 1, 3),
    (6, 24, 2, 2, 3),
    (6, 40, 2, 2, 5),
    (6, 80, 3, 2, 3),
    (6, 112, 3, 1, 5),
    (6, 192, 4, 2, 5),
    (6, 320, 1, 1, 3),
)


def _unit(
    name: str, number: int, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, linear: bool = False
) -> dict[str, nn.Module]:
    groups = inputs if name == "dw" else 1
    return {
        f"conv_{name}": Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False),
        f"bn{number}": nn.BatchNorm2d(outputs),
        f"act{number}": nn.Identity() if linear else nn.SiLU(),
    }


class SqueezeExcite(nn.Module):
    def __init__(self, width: int, narrow: int) -> None:
        super().__init__()
        self.conv_reduce, self.conv_expand = nn.Conv2d(width, narrow, 1), nn.Conv2d(narrow, width, 1)

    def forward(self, x: Tensor) -> Tensor:
        return x * torch.sigmoid(self.conv_expand(silu(self.conv_reduce(x.mean(dim=(2, 3), keepdim=True)))))


class Block(nn.Sequential):
    def __init__(self, inputs: int, outputs: int, expansion: int, stride: int, kernel: int) -> None:
        wide, expands = inputs * expansion, int(expansion > 1)
        layers = _unit("pw", 1, inputs, wide) if expands else {}
        layers |= _unit("dw", 1 + expands, wide, wide, kernel, stride) | {"se": SqueezeExcite(wide, inputs // 4)}
        layers |= _unit("pwl" if expands else "pw", 2 + expands, wide, outputs, linear=True)
        super().__init__(OrderedDict(layers))
        self.skips = stride == 1 and inputs == outputs

    def forward(self, input: Tensor) -> Tensor:
        y: Tensor = super().forward(input)  # type: ignore[no-untyped-call]
        return input + y if self.skips else y


class EfficientNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        blocks, width = nn.Sequential(), 32
        for expansion, outputs, count, stride, kernel in _STAGES:
            rest = (Block(outputs, outputs, expansion, 1, kernel) for _ in range(count - 1))
            blocks.append(nn.Sequential(Block(width, outputs, expansion, stride, kernel), *rest))
            width = outputs
        layers = _unit("stem", 1, 3, 32, 3, 2) | {"blocks": blocks} | _unit("head", 2, width, 1280)
        self.trunk = nn.Sequential(OrderedDict(layers))
        self.classifier = nn.Sequential(nn.Dropout(0.2), nn.Linear(1280, 1))

    def forward(self, pictures: Tensor) -> Tensor:
        """From pictures x 224 x 224 x BGR."""
        features = self.trunk(normalise(pictures.permute(0, 3, 1, 2).float()))
        return torch.as_tensor(self.classifier(features.mean(dim=(2, 3))))

    def layers(self) -> list[nn.Module]:
        """The stem, and then each stage."""
        return [self.trunk[:3], *self.trunk.get_submodule("blocks").children()]

    def load_imagenet(self) -> None:
        weights = load_file(hf_hub_download(_IMAGENET, "model.safetensors"))
        weights["conv_stem.weight"] = weights["conv_stem.weight"].flip(1)  # to BGR
        self.trunk.load_state_dict({name: weights[name] for name in self.trunk.state_dict()})
