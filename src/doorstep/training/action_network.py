"""The delivery paper's classifier: 3D MobileNetV2."""

import torch
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d

from doorstep.core.events import CLASSES
from doorstep.delivery.clips import CLIP_FRAMES
from doorstep.training.excitation import excite
from doorstep.training.mobilenet import STAGES, Unit, normalise, trunk

_EXCITED_LAYERS = 2  # The only ones that keep every frame.
# Unscaled, one step of Adam on 1,280 positive features moves a logit by 2, and the evidence sevenfold.
_FEATURE_SCALE = 0.15
PROBED_LAYERS = {3: 32, 5: 96}
"""The layers that probes.py reads, and their widths."""


class ActionNetwork(nn.Module):
    def __init__(self, differences: bool = True, classes: int = len(CLASSES)) -> None:
        super().__init__()
        self.channels = 5 if differences else 3
        self.trunk = trunk(self.channels, len(STAGES), CLIP_FRAMES).append(Unit(320, 1280))
        self.classifier = nn.Sequential(nn.Dropout(0.2), nn.Linear(1280, classes))
        nn.init.zeros_(self.classifier.get_parameter("1.weight"))  # Evidence is exponential: start with little.

    def forward(self, clips: Tensor) -> Tensor:
        """Logits, from (frames x clips) x 5 x 112 x 112 grey levels."""
        return self.logits_and_layers(clips)[0]

    def logits_and_layers(self, clips: Tensor, people: Tensor | None = None) -> tuple[Tensor, list[Tensor]]:
        x, probed = normalise(clips[:, : self.channels]), []
        for index, layer in enumerate(self.trunk):
            x = layer(x)
            if people is not None and index < _EXCITED_LAYERS:
                x = excite(x, people)
            if index in PROBED_LAYERS:
                probed.append(x)
        return self.classify(adaptive_avg_pool2d(x, 1).flatten(1)), probed

    def classify(self, features: Tensor) -> Tensor:
        return torch.as_tensor(self.classifier(_FEATURE_SCALE * features))
