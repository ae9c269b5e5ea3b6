"""Questions that training asks the action network's middle layers, and that are dropped afterwards.

One label for a whole clip is a faint signal. These say where the carried thing is, and ask for the label early.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d, binary_cross_entropy_with_logits, cross_entropy

from doorstep.core.events import CLASSES
from doorstep.training.action_network import PROBED_LAYERS

# Few cells show a carried thing, so its logits start low and its loss is scaled up.
_CARRIED_BIAS, _CARRIED_WEIGHT, _CARRIED_SCALE = -3.0, 6.0, 3.0
_LABEL_SCALE = 0.5
_FEATURE_SCALE = 0.2


class Probes(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        widths = list(PROBED_LAYERS.values())
        self.carried = nn.ModuleList(nn.Conv2d(width, 1, 1) for width in widths)
        self.label = nn.Linear(2 * 2 * widths[-1], len(CLASSES))  # two halves of the clip, pooled in two ways
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, layers: list[Tensor], carried: Tensor, labels: Tensor) -> Tensor:
        """The loss. `carried` is a mask for each frame."""
        clips, last = len(labels), layers[-1].float()
        pooled = torch.cat((last.mean(dim=(2, 3)), last.amax(dim=(2, 3))), dim=1).unflatten(0, (2, clips))
        pooled = _FEATURE_SCALE * (pooled - pooled.mean(dim=(0, 1)))
        loss = _LABEL_SCALE * cross_entropy(self.label(pooled.transpose(0, 1).flatten(1)), labels)
        for probe, layer in zip(self.carried, layers, strict=True):
            # Each cell says for how much of its stretch of time it shows a carried thing.
            cells = (2 * adaptive_avg_pool2d(carried, layer.shape[-1])).clamp(max=1)
            target = cells.unflatten(0, (len(layer) // clips, -1, clips)).mean(dim=1).flatten(0, 1)
            logits = probe(layer.float()) + _CARRIED_BIAS
            loss = loss + _CARRIED_SCALE * binary_cross_entropy_with_logits(
                logits, target, pos_weight=target.new_tensor(_CARRIED_WEIGHT)
            )
        return loss
