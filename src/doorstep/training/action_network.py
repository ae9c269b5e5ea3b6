"""The delivery paper's classifier: a 3D backbone, pooled, and one linear layer."""

import torch
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d

from doorstep.core.events import CLASSES
from doorstep.training.backbones import BACKBONES
from doorstep.training.backbones.layers import unfold
from doorstep.training.excitation import excite
from doorstep.training.mobilenet import normalise
from doorstep.training.recipe import Backbone

EXCITED_LAYERS = 2
"""MobileNetV2's only ones that keep every frame. In the other backbones that is the stem alone."""
# Unscaled, one step of Adam on 1,280 positive features moves a logit by 2, and the evidence sevenfold.
_FEATURE_SCALE = 0.15
PROBED_LAYERS = {3: 32, 5: 96}
"""MobileNetV2's layers that probes.py reads, and their widths."""


class ActionNetwork(nn.Module):
    def __init__(
        self, differences: bool = True, classes: int = len(CLASSES), backbone: Backbone = "mobilenet_v2"
    ) -> None:
        super().__init__()
        self.channels, self.folded = 5 if differences else 3, backbone == "mobilenet_v2"
        build, width = BACKBONES[backbone]
        self.trunk = build(self.channels)
        self.classifier = nn.Sequential(nn.Dropout(0.2), nn.Linear(width, classes))
        nn.init.zeros_(self.classifier.get_parameter("1.weight"))  # Evidence is exponential: start with little.

    def forward(self, clips: Tensor) -> Tensor:
        """Logits, from (frames x clips) x 5 x 112 x 112 grey levels."""
        return self.logits_and_layers(clips)[0]

    def logits_and_layers(self, clips: Tensor, people: Tensor | None = None) -> tuple[Tensor, list[Tensor]]:
        x, probed = normalise(clips[:, : self.channels]), []
        for index, layer in enumerate(self.trunk):
            x = layer(unfold(x) if index == 1 and not self.folded else x)
            if people is not None and index < EXCITED_LAYERS and x.ndim == 4:
                x = excite(x, people)
            if index in PROBED_LAYERS:
                probed.append(x)
        return self.classify(adaptive_avg_pool2d(x.flatten(2, -2), 1).flatten(1)), probed

    def classify(self, features: Tensor) -> Tensor:
        return torch.as_tensor(self.classifier(_FEATURE_SCALE * features))
