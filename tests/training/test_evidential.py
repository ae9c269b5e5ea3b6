import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.distributions import Dirichlet, kl_divergence

from doorstep.training.evidential import calibration_loss, dirichlet, evidential_loss, focal_loss, kl_loss, log_evidence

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


@given(st.floats(-40, -2), st.floats(-40, 40), st.floats(0, 1), st.sampled_from(["exp", "relu", "softplus"]))
def test_a_true_class_without_evidence_is_always_raised(own, rival, progress, function):
    slope = gradient(lambda logits: evidential_loss(logits, FIRST, progress, function), [own, rival, 0.0])
    assert slope.isfinite().all()
    assert slope[0] < -0.1


@pytest.mark.parametrize(("function", "evidence"), [("exp", 7.389), ("relu", 2), ("softplus", 2.127)])
def test_a_deployed_network_answers_with_the_evidence_that_it_was_trained_on(function, evidence):
    logits = torch.tensor([[2.0, -1.0, 0.0]])
    assert dirichlet(logits, function)[0, 0] == pytest.approx(1 + evidence, abs=1e-3)
    torch.testing.assert_close(log_evidence(logits, function).exp() + 1, dirichlet(logits, function))


def test_the_focal_loss_is_cross_entropy_with_easy_samples_turned_down():
    logits = torch.tensor([[8.0, 1.0, 1.0]]).log()
    assert [focal_loss(logits, FIRST, focus).item() for focus in (0, 1)] == pytest.approx([0.2231, 0.0446], abs=1e-4)
