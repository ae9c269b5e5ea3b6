"""The training loop that every network shares: AdamW, warm-up and cosine decay, and checkpoints."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from doorstep.training.recipe import Schedule

_CHECKPOINT_EVERY_S = 45
_WARM_UP = 0.05
_MOST_GRADIENT = 0.25  # the delivery paper's, section 4.2
# Pretrained layers learn more slowly, to keep what they know of real pictures.
_PRETRAINED_RATE = 0.3

_log = logging.getLogger(__name__)


def fit(model: nn.Module, losses: Callable[[range], Iterator[Tensor]], schedule: Schedule, weights: Path) -> None:
    """`losses` yields the loss of each step that is left. A checkpoint beside `weights` is resumed."""
    groups: dict[tuple[bool, bool], list[Tensor]] = {}
    for name, parameter in model.named_parameters():
        groups.setdefault((schedule.pretrained and "trunk" in name, parameter.ndim > 1), []).append(parameter)
    optimiser = torch.optim.AdamW(
        [
            {"params": each, "share": _PRETRAINED_RATE if slow else 1, "weight_decay": schedule.weight_decay * decays}
            for (slow, decays), each in groups.items()
        ],
        fused=True,
    )
    checkpoint, first = weights.with_suffix(".checkpoint"), 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        model.load_state_dict(state["model"])
        optimiser.load_state_dict(state["optimiser"])
        first = state["step"]

    model.train()
    saved_at, recent = time.monotonic(), []
    for step, loss in enumerate(losses(range(first, schedule.steps)), start=first + 1):
        progress = (step - 0.5) / schedule.steps
        rate = schedule.learning_rate * min(progress / _WARM_UP, (1 + math.cos(math.pi * progress)) / 2)
        for group in optimiser.param_groups:
            group["lr"] = rate * group["share"]
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), _MOST_GRADIENT)
        optimiser.step()
        recent.append(loss.detach())
        if time.monotonic() - saved_at > _CHECKPOINT_EVERY_S or step == schedule.steps:
            _log.info("%s: step %d of %d, loss %.4f", weights.stem, step, schedule.steps, torch.stack(recent).mean())
            unfinished = checkpoint.with_suffix(".part")
            torch.save({"model": model.state_dict(), "optimiser": optimiser.state_dict(), "step": step}, unfinished)
            unfinished.replace(checkpoint)
            saved_at, recent = time.monotonic(), []
    save_file({name: value.contiguous() for name, value in model.state_dict().items()}, weights)


def on_device(model: nn.Module, device: torch.device) -> None:
    torch.backends.cudnn.benchmark = True
    model.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def mixed_precision(device: torch.device, on_cpu: bool = False) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=on_cpu or device.type == "cuda")
