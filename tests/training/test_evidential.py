import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.distributions import Dirichlet, kl_divergence

from doorstep.training.evidential import calibration_loss, dirichlet, evidential_loss, kl_loss

FIRST = torch.tensor([0])


def gradient(loss, logits):
    logits = torch.tensor([logits], requires_grad=True)
    loss(logits).backward()
    return logits.grad[0]


def test_the_kl_term_is_the_divergence_of_the_wrong_evidence_from_none():
    expected = kl_divergence(Dirichlet(torch.tensor([1.0, 4, 2])), Dirichlet(torch.ones(3)))
    assert kl_loss(torch.tensor([[9.0, 4, 2]]), FIRST).item() == pytest.approx(expected.item(), rel=1e-4)


@given(st.floats(0.1, 9), st.floats(0, 0.99))
def test_calibration_never_pushes_towards_the_wrong_class(lead, progress):
    def loss(logits):
        return calibration_loss(dirichlet(logits), FIRST, progress).sum()

    assert gradient(loss, [0.0, lead, 0.0])[1] > 0
    assert gradient(loss, [lead, 0.0, 0.0])[0] < 0


@given(st.floats(-40, -2), st.floats(-40, 40), st.floats(0, 1))
def test_a_true_class_without_evidence_is_always_raised(own, rival, progress):
    slope = gradient(lambda logits: evidential_loss(logits, FIRST, progress), [own, rival, 0.0])
    assert slope.isfinite().all()
    assert slope[0] < -0.1
