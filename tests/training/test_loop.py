import pytest
import torch
from safetensors.torch import load_file

from doorstep.training import loop
from doorstep.training.recipe import Schedule


def train(path, stop_at=None):
    torch.manual_seed(0)
    model, seen = torch.nn.Linear(2, 1), []

    def losses(steps):
        for step in steps:
            if step == stop_at:
                raise KeyboardInterrupt
            seen.append(step)
            yield (model(torch.tensor([1.0, step])) - 3).square().sum()

    loop.fit(model, losses, Schedule(steps=10, batch=2, learning_rate=0.1), path)
    return seen


def test_a_stopped_run_resumes_and_ends_with_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_CHECKPOINT_EVERY_S", -1)
    train(tmp_path / "whole.safetensors")
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "parts.safetensors", stop_at=6)
    assert train(tmp_path / "parts.safetensors") == [6, 7, 8, 9]
    torch.testing.assert_close(*(load_file(tmp_path / f"{name}.safetensors") for name in ("whole", "parts")))


def test_the_papers_rate_warms_up_for_5_of_50_epochs_and_falls_at_the_20th_and_40th():
    schedule = Schedule(steps=50, batch=2, learning_rate=5e-4, decay="steps")
    rates = [loop.learning_rate(schedule, step) for step in (3, 6, 20, 21, 40, 41)]
    assert rates == pytest.approx([2.5e-4, 5e-4, 5e-4, 5e-5, 5e-5, 5e-6])
