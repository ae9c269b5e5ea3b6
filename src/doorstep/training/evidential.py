"""The evidential losses (delivery paper, section 3.2.4). alpha = evidence + 1, S = sum(alpha) and u = K / S."""

import math

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, softplus

from doorstep.delivery.evidence import LOGIT_LIMIT
from doorstep.training.recipe import Evidence

_LAMBDA_0 = 0.01  # from the paper's reference 2
_KL_WEIGHT = 0.1
_RANGE_WEIGHT = 0.2
_TINY = 1e-6
# A softmax says nothing of how much evidence there is. This is the most that fusion gives the action network.
_SOFTMAX_EVIDENCE = 20.0


def evidence_of(logits: Tensor, function: Evidence) -> Tensor:
    """Equation 2."""
    if function == "exp":
        return logits.clamp(-LOGIT_LIMIT, LOGIT_LIMIT).exp()
    return logits.relu() if function == "relu" else softplus(logits)


def log_evidence(logits: Tensor, function: Evidence | None) -> Tensor:
    """What a deployed network answers, however it was trained. `None` stands for cross-entropy."""
    if function is None:
        return logits.log_softmax(dim=1) + math.log(_SOFTMAX_EVIDENCE)
    return logits if function == "exp" else (evidence_of(logits, function) + _TINY).log()


def dirichlet(logits: Tensor, function: Evidence = "exp") -> Tensor:
    return evidence_of(logits.float(), function) + 1


def focal_loss(logits: Tensor, labels: Tensor, focus: float) -> Tensor:
    """Cross-entropy, times (1 - p_y) to the power of `focus` (section 4.2)."""
    surprise = cross_entropy(logits.float(), labels, reduction="none")
    return ((1 - (-surprise).exp()).clamp(min=_TINY) ** focus * surprise).mean()


def likelihood_loss(alpha: Tensor, labels: Tensor, focus: float) -> Tensor:
    """Equation 3, log S - log alpha_y, with the focal factor. That is the focal loss of the logits log alpha."""
    return focal_loss(alpha.log(), labels, focus)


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


def range_loss(logits: Tensor, labels: Tensor, function: Evidence) -> Tensor:
    """Ours. The losses above have no gradient where the true class has no evidence, or beyond the clamp."""
    starved = softplus(-logits.gather(1, labels[:, None])[:, 0])
    excess = (logits.abs() - LOGIT_LIMIT / 2).relu().square().mean(dim=1) / 10
    return _RANGE_WEIGHT * (starved + excess if function == "exp" else starved)


def evidential_loss(
    logits: Tensor, labels: Tensor, progress: float, function: Evidence = "exp", focus: float = 1
) -> Tensor:
    """The KL term fades in over the first half of training, so that it can't stifle all evidence at the start."""
    alpha = dirichlet(logits, function)
    kl = _KL_WEIGHT * min(1.0, 2 * progress) * kl_loss(alpha, labels)
    calibration = calibration_loss(alpha, labels, progress)
    return (
        likelihood_loss(alpha, labels, focus) + (kl + calibration + range_loss(logits.float(), labels, function)).mean()
    )
