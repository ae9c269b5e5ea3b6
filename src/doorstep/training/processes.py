"""Training in several processes, as `torchrun` starts them. In a single process all of this does nothing.

Each process draws its share of a batch, and the gradients are averaged. DistributedDataParallel would need every
loss to come from one `forward`, and these networks are too small to gain from its overlap.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
from torch import distributed, nn

from doorstep.core.errors import DoorstepError

# The others wait while the first process renders, which can take hours.
_PATIENCE = timedelta(days=2)


def rank() -> int:
    return int(os.environ["RANK"]) if distributed.is_torchelastic_launched() else 0


def count() -> int:
    return int(os.environ["WORLD_SIZE"]) if distributed.is_torchelastic_launched() else 1


@contextmanager
def training_device(name: str | None) -> Iterator[torch.device]:
    """This process's device: CUDA if there is one, unless it is named. Inside, the processes are joined."""
    device = torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))
    if device.type == "cuda" and not torch.cuda.is_available():
        raise DoorstepError("PyTorch finds no CUDA device")
    if count() == 1:
        yield device
        return
    if device.type == "cuda":
        torch.cuda.set_device(device := torch.device("cuda", int(os.environ["LOCAL_RANK"])))
    if rank():
        logging.getLogger("doorstep").setLevel(logging.WARNING)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield device
        distributed.barrier()
    finally:
        distributed.destroy_process_group()


@contextmanager
def first_process_first() -> Iterator[None]:
    """For work that is kept on disk: the first process does it, and the others then find it done."""
    if rank():
        wait_for_all()
    yield
    if not rank():
        wait_for_all()


def wait_for_all() -> None:
    if count() > 1:
        distributed.barrier()


def share_weights(model: nn.Module) -> None:
    """Give every process the first one's."""
    if count() > 1:
        for value in model.state_dict().values():
            distributed.broadcast(shared := value.contiguous(), src=0)
            value.copy_(shared)


def average_gradients(model: nn.Module) -> None:
    if count() > 1:
        gradients = [each.grad for each in model.parameters() if each.grad is not None]
        distributed.all_reduce(total := torch.cat([each.flatten() for each in gradients]))
        for gradient, part in zip(gradients, total.split([each.numel() for each in gradients]), strict=True):
            gradient.copy_(part.view(gradient.shape) / count())
