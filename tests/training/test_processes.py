import runpy
import sys

import torch
from launching import torchrun
from safetensors.torch import load_file

SCRIPT = """
import sys
from pathlib import Path

import torch

from doorstep.training import loop, processes
from doorstep.training.recipe import Schedule

rank, count = processes.rank(), processes.count()
torch.manual_seed(rank)
model, inputs, targets = torch.nn.Linear(4, 1), torch.eye(4), torch.tensor([[1.0], [-2.0], [0.5], [3.0]])


def losses(steps):
    for _ in steps:
        yield (model(inputs[rank::count]) - targets[rank::count]).square().mean()


with processes.training_device("cpu"):
    schedule = Schedule(steps=5, batch=4, learning_rate=0.1)
    loop.fit(model, losses, schedule, Path(sys.argv[1]), torch.optim.SGD(model.parameters(), 0.1))
"""


def test_two_processes_with_half_a_batch_each_train_as_one_does(tmp_path, monkeypatch):
    (script := tmp_path / "train.py").write_text(SCRIPT)
    result = torchrun(script, tmp_path / "two")
    assert result.returncode == 0, result.stderr
    monkeypatch.setattr(sys, "argv", ["train.py", str(tmp_path / "one")])
    runpy.run_path(str(script))
    torch.testing.assert_close(load_file(tmp_path / "two"), load_file(tmp_path / "one"))
