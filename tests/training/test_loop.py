import os
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from doorstep.core.errors import DoorstepError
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


def test_a_loss_that_is_no_number_stops_the_run_and_is_not_saved(tmp_path):
    model = torch.nn.Linear(2, 1)

    def losses(steps):
        return (model(torch.full((2,), torch.nan)).sum() for _ in steps)

    with pytest.raises(DoorstepError, match="learning_rate"):
        loop.fit(model, losses, Schedule(steps=3, batch=2, learning_rate=0.1), tmp_path / "a.safetensors")
    assert not list(tmp_path.iterdir())


def test_a_clip_of_two_frames_gives_sound_gradients_in_mixed_precision():
    script = """
import torch
from doorstep.training import loop
from doorstep.training.backbones.layers import unit
loop.on_device(layer := unit(48, 48, 3, groups=48), cpu := torch.device("cpu"))
torch.set_num_threads(1)
clips = torch.rand(8, 48, 2, 7, 7).contiguous(memory_format=torch.channels_last_3d)
with loop.mixed_precision(cpu):
    (layer(clips) * torch.rand(7)).sum().backward()
print(layer[0].weight.grad.abs().max().item())
"""
    # With this, glibc fills new memory with large numbers, where it would often hold zeros.
    largest = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"MALLOC_PERTURB_": "128"})
    assert float(largest) < 1e6
