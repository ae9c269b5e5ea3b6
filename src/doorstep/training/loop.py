"""The training loop that every network shares: AdamW, warm-up and decay, and checkpoints."""

import logging
import math
import time
from bisect import bisect
from collections.abc import Callable, Iterator
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from doorstep.core.errors import DoorstepError
from doorstep.core.files import written_whole
from doorstep.training import processes
from doorstep.training.recipe import Schedule

_CHECKPOINT_EVERY_S = 45
_WARM_UP = 0.05
# The delivery paper's, section 4.2: of 50 epochs, 5 warm up, and the rate falls tenfold at the 20th and the 40th.
_PAPER_WARM_UP, _PAPER_DROPS = 0.1, (0.4, 0.8)
_MOST_GRADIENT = 0.25
# Pretrained layers learn more slowly, to keep what they know of real pictures.
_PRETRAINED_RATE = 0.3

_log = logging.getLogger(__name__)


def fit(
    model: nn.Module,
    losses: Callable[[range], Iterator[Tensor]],
    schedule: Schedule,
    weights: Path,
    optimiser: torch.optim.Optimizer | None = None,
) -> None:
    """`losses` yields the loss of each step that is left. A checkpoint beside `weights` is resumed.

    An `optimiser` that is given keeps its own rate, and its gradients aren't clipped.
    """
    scheduled = optimiser is None
    optimiser = optimiser or _adamw(model, schedule)
    checkpoint, first = weights.with_suffix(".checkpoint"), 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        model.load_state_dict(state["model"])
        optimiser.load_state_dict(state["optimiser"])
        first = state["step"]
    processes.share_weights(model)

    model.train()
    saved_at, recent = time.monotonic(), []
    for step, loss in enumerate(losses(range(first, schedule.steps)), start=first + 1):
        optimiser.zero_grad()
        loss.backward()
        processes.average_gradients(model)
        if scheduled:
            for group in optimiser.param_groups:
                group["lr"] = learning_rate(schedule, step) * group["share"]
            nn.utils.clip_grad_norm_(model.parameters(), _MOST_GRADIENT)
        optimiser.step()
        recent.append(loss.detach())
        if time.monotonic() - saved_at > _CHECKPOINT_EVERY_S or step == schedule.steps:
            if not (mean := torch.stack(recent).mean()).isfinite():
                raise DoorstepError(f"{weights.stem}: the loss is no number by step {step}; try a lower learning_rate")
            if processes.rank() == 0:
                _log.info("%s: step %d of %d, loss %.4f", weights.stem, step, schedule.steps, mean)
                state = {"model": model.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
                with written_whole(checkpoint) as unfinished:
                    torch.save(state, unfinished)
            saved_at, recent = time.monotonic(), []
    if processes.rank() == 0:
        save_file({name: value.contiguous() for name, value in model.state_dict().items()}, weights)


def learning_rate(schedule: Schedule, step: int) -> float:
    """Steps count from 1."""
    progress = (step - 0.5) / schedule.steps
    if schedule.decay == "steps":
        return schedule.learning_rate * min(progress / _PAPER_WARM_UP, 0.1 ** bisect(_PAPER_DROPS, progress))
    return schedule.learning_rate * min(progress / _WARM_UP, (1 + math.cos(math.pi * progress)) / 2)


def _adamw(model: nn.Module, schedule: Schedule) -> torch.optim.AdamW:
    groups: dict[tuple[bool, bool], list[Tensor]] = {}
    for name, parameter in model.named_parameters():
        groups.setdefault((schedule.pretrained and "trunk" in name, parameter.ndim > 1), []).append(parameter)
    return torch.optim.AdamW(
        [
            {"params": each, "share": _PRETRAINED_RATE if slow else 1, "weight_decay": schedule.weight_decay * decays}
            for (slow, decays), each in groups.items()
        ],
        fused=True,
    )


def on_device(model: nn.Module, device: torch.device) -> None:
    torch.backends.cudnn.benchmark = True
    layouts = {4: torch.channels_last, 5: torch.channels_last_3d}
    for parameter in model.to(device).parameters():
        parameter.data = parameter.data.to(memory_format=layouts.get(parameter.ndim, torch.preserve_format))


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16 doubles the speed of a CPU that has it, and is many times slower on any other."""
    pays = device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=pays)
