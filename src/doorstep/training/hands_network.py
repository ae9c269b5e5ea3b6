"""The hands network: the scene network's trunk, cut short, on one view."""

from typing import cast

import torch
from torch import Tensor, nn

from doorstep.training.mobilenet import STAGES, Unit, normalise, trunk

_STAGES, _WIDTH = 5, 160


class HandsNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunk = trunk(4, _STAGES)
        cast(nn.Sequential, self.trunk[-1]).pop(-1)  # With this block, the three networks would pass 5 MB.
        self.head = nn.Sequential(Unit(STAGES[_STAGES - 1][1], _WIDTH), nn.Conv2d(_WIDTH, 3, 1))

    def forward(self, views: Tensor) -> Tensor:
        """From views x 4 x 128 x 128 grey levels to 8 x 8 logits for each of the maps in delivery/hands.py."""
        x = normalise(views)
        for layer in self.trunk:
            x = layer(x)
        return torch.as_tensor(self.head(x))
