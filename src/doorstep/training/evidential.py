"""The evidential losses (delivery paper, section 3.2.4). alpha = evidence + 1, S = sum(alpha) and u = K / S."""

import math

import torch
from torch import Tensor
from torch.nn.functional import softplus

from doorstep.delivery.evidence import LOGIT_LIMIT

_LAMBDA_0 = 0.01  # from the paper's reference 2
_FOCUS = 1.0  # section 4.2
_KL_WEIGHT = 0.1
_RANGE_WEIGHT = 0.2
_TINY = 1e-6


def dirichlet(logits: Tensor) -> Tensor:
    """Equation 2, with the exponential as the evidence function."""
    return logits.float().clamp(-LOGIT_LIMIT, LOGIT_LIMIT).exp() + 1


def likelihood_loss(alpha: Tensor, labels: Tensor) -> Tensor:
    """Equation 3, log S - log alpha_y, with the focal factor (1 - p_y)."""
    p = alpha.gather(1, labels[:, None])[:, 0] / alpha.sum(dim=1)
    return -((1 - p) ** _FOCUS) * p.log()


def kl_loss(alpha: Tensor, labels: Tensor) -> Tensor:
    """Equation 4: KL(Dir(alpha without the true class's evidence) || Dir(1))."""
    wrong = alpha.scatter(1, labels[:, None], 1.0)
    total = wrong.sum(dim=1)
    spread = ((wrong - 1) * (wrong.digamma() - total.digamma()[:, None])).sum(dim=1)
    return total.lgamma() - math.lgamma(alpha.shape[1]) - wrong.lgamma().sum(dim=1) + spread


def calibration_loss(alpha: Tensor, labels: Tensor, progress: float) -> Tensor:
    """Equation 6: -l p log(1 - u) when right, and -(1 - l)(1 - p) log u when wrong, with l rising from 0.01 to 1.

    p is detached. Otherwise the loss would fall by growing surer of a wrong class.
    """
    total = alpha.sum(dim=1)
    p, predicted = (alpha / total[:, None]).detach().max(dim=1)
    u = (alpha.shape[1] / total).clamp(_TINY, 1 - _TINY)
    weight = _LAMBDA_0 ** (1 - progress)
    return -torch.where(predicted == labels, weight * p * (1 - u).log(), (1 - weight) * (1 - p) * u.log())


def range_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Ours. The losses above have no gradient where the true class has no evidence, or beyond the clamp."""
    starved = softplus(-logits.gather(1, labels[:, None])[:, 0])
    return _RANGE_WEIGHT * (starved + (logits.abs() - LOGIT_LIMIT / 2).relu().square().mean(dim=1) / 10)


def evidential_loss(logits: Tensor, labels: Tensor, progress: float) -> Tensor:
    """The KL term fades in over the first half of training, so that it can't stifle all evidence at the start."""
    alpha = dirichlet(logits)
    kl = _KL_WEIGHT * min(1.0, 2 * progress) * kl_loss(alpha, labels)
    calibration = calibration_loss(alpha, labels, progress)
    return (likelihood_loss(alpha, labels) + kl + calibration + range_loss(logits.float(), labels)).mean()
