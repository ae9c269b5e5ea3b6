"""The before-and-after network. One MobileNetV2 reads both views, so swapping them swaps its answers."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from doorstep.delivery.pairs import MAPS
from doorstep.training.mobilenet import InvertedResidual, Unit, normalise, trunk

# By the trunk's layer, from stride 32 up to stride 8: its width, and that of the comparison made there.
_LEVELS = {6: (160, 96), 5: (96, 80), 3: (32, 48)}


class SceneNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunk = trunk(4, max(_LEVELS))
        self.compare = nn.ModuleList()
        coarser = 0
        for features, width in _LEVELS.values():
            blocks = (InvertedResidual(width, width, 3) for _ in range(2))
            self.compare.append(nn.Sequential(Unit(2 * features + coarser, width), *blocks))
            coarser = width
        self.head = nn.Conv2d(coarser, MAPS, 1)
        nn.init.constant_(self.head.get_parameter("bias"), -3.0)  # Most cells hold nothing.

    def forward(self, views: Tensor) -> Tensor:
        """From (2 x pairs) x 4 x 128 x 128 grey levels, first views first, to 16 x 16 logits for each map."""
        x, layers = normalise(views), []
        for layer in self.trunk:
            layers.append(x := layer(x))
        coarser: list[Tensor] = []
        for index, compare in zip(_LEVELS, self.compare, strict=True):
            own = layers[index]
            x = compare(torch.cat((own, torch.cat(own.chunk(2)[::-1]), *coarser), dim=1))
            coarser = [interpolate(x, scale_factor=2.0)]
        return torch.as_tensor(self.head(x))
