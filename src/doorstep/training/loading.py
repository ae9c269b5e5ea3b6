"""Making batches ahead of a GPU, which would otherwise wait for them."""

from collections.abc import Iterable, Iterator
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from doorstep.core.parallel import cores
from doorstep.training import processes

_BUSY_CORES = 3


def load(batches: Dataset[Any], keys: Iterable[Any], device: torch.device) -> Iterator[list[Any]]:
    """The parts of each key's batch, with the arrays among them on the device. A CPU has no cores to spare for this."""
    workers = max(1, (cores() - _BUSY_CORES) // processes.count()) if device.type == "cuda" else 0
    for batch in DataLoader(
        batches,
        None,
        sampler=keys,
        num_workers=workers,
        collate_fn=_shared,
        pin_memory=workers > 0,
        worker_init_fn=_lean,
    ):
        yield [part.to(device, non_blocking=True) if isinstance(part, Tensor) else part for part in batch]


def _shared(batch: Any) -> list[Any]:
    """Tensors pass between processes without a copy."""
    return [torch.from_numpy(part) if isinstance(part, np.ndarray) else part for part in batch]


def _lean(worker: int) -> None:
    cv2.setNumThreads(1)
