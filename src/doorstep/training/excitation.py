"""Semi-supervised attention (delivery paper, section 3.2.3).

    f' = f + a(n) * mean_over_channels(f) * m,    a(n) = (1 + cos(pi n / N)) / 2

m is 1 inside people's boxes. Equation 1 leaves out the channel mean; this follows the paper's prose.
"""

import math

from torch import Tensor
from torch.nn.functional import interpolate


def strength(progress: float) -> float:
    """a(n), where progress is n / N."""
    return (1 + math.cos(math.pi * progress)) / 2


def excite(features: Tensor, masks: Tensor) -> Tensor:
    """`masks` are already multiplied by a(n)."""
    return features + features.mean(dim=1, keepdim=True) * interpolate(masks, features.shape[-2:]).to(features.dtype)
