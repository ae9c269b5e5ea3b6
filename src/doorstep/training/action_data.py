"""Batches for the action network, drawn and augmented on the training device."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample, interpolate

from doorstep.core.errors import DataError
from doorstep.core.events import BACKWARDS, OTHER
from doorstep.delivery.clips import CLIP_FRAMES
from doorstep.training.paper_augmentation import jitter_colours, jitter_frames
from doorstep.training.samples import STORED_FRAMES

# Where the floor is out of view the action network is the only witness, so it sees more of those visits.
_HIDDEN_WEIGHT = 1.5


class ClipBatches:
    """Without `strong`, the augmentations are the paper's. With `balanced`, half of the clips hold an event."""

    def __init__(self, samples: list[Path], device: torch.device, strong: bool = True, balanced: bool = False) -> None:
        def load(path: Path) -> list[tuple[Tensor, ...]]:
            with np.load(path) as stored:
                arrays = [torch.from_numpy(stored[name]) for name in ("clips", "masks", "labels", "hidden")]
            return list(zip(arrays[0].to(device), arrays[1].to(device), *arrays[2:], strict=True))

        with ThreadPoolExecutor(4) as pool:
            self._samples = [sample for scene in pool.map(load, samples) for sample in scene]
        if not self._samples:
            raise DataError("the training videos hold no visit; the recipe needs more of them")
        self._weights = torch.tensor([_HIDDEN_WEIGHT if sample[3] else 1.0 for sample in self._samples])
        if balanced:
            events = torch.tensor([int(sample[2] != OTHER) for sample in self._samples])
            self._weights /= events.bincount(self._weights)[events]
        self._device, self._strong = device, strong

    def draw(self, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """Clips and masks with (frames x clips) x channels x height x width, and labels."""
        chosen = [self._samples[i] for i in torch.multinomial(self._weights, count, replacement=True).tolist()]
        clips, masks, labels = (torch.stack([each[n] for each in chosen]).to(self._device) for n in range(3))
        index = torch.arange(count, device=self._device)
        if not self._strong:
            kept, mirrored = jitter_frames(count).to(self._device), self._random(count, 1, 1, 1) < 0.5
            clips, masks = (each[index, kept].permute(0, 1, 4, 2, 3).float() for each in (clips, masks))
            clips = torch.cat((jitter_colours(clips[:, :, :3]), clips[:, :, 3:]), dim=2)
            clips, masks = (torch.where(mirrored, each.flip(-1), each).flatten(0, 1) for each in (clips, masks / 255))
            return clips.contiguous(memory_format=torch.channels_last), masks, labels
        kept = self._random(count, STORED_FRAMES).argsort(dim=1)[:, :CLIP_FRAMES].sort(dim=1).values
        # Half the clips run backwards: a delivery becomes a pickup, and before and after trade places.
        backwards = self._random(count) < 0.5
        kept = torch.where(backwards[:, None], kept.flip(1), kept).T
        labels = torch.where(backwards, labels.new_tensor(BACKWARDS)[labels], labels)
        clips, masks = (each[index, kept].permute(0, 1, 4, 2, 3).float() for each in (clips, masks))
        changes = torch.where(backwards[:, None, None, None], clips[:, :, 3:].flip(2), clips[:, :, 3:])
        clips = torch.cat((self._recolour(clips[:, :, :3]), self._spoil(changes)), dim=2).clamp_(0, 255)
        clips, masks = self._reframe(count, clips, masks / 255)
        return clips.contiguous(memory_format=torch.channels_last), masks, labels

    def _random(self, *shape: int, low: float = 0, high: float = 1) -> Tensor:
        return torch.empty(shape, device=self._device).uniform_(low, high)

    def _recolour(self, bgr: Tensor) -> Tensor:
        each = (bgr.shape[1], 1, 1, 1)
        grey = bgr.mean(dim=2, keepdim=True)
        saturation = self._random(*each, low=-0.3, high=1.4)
        bgr = (grey + saturation * (bgr - grey)).clamp_(0, 255)
        bgr = (bgr / 255) ** self._random(*each, low=-0.4, high=0.5).exp() * 255
        bgr *= self._random(*each, low=0.65, high=1.25) * self._random(bgr.shape[1], 3, 1, 1, low=0.92, high=1.08)
        return bgr + torch.randn_like(grey) * self._random(*each, high=4)

    def _spoil(self, changes: Tensor) -> Tensor:
        """Real plates suffer from exposure, drift and ghosts, so the differences may be weak, stained or absent."""
        frames, count, _, side, _ = changes.shape
        stains = interpolate(self._random(count, 2, 5, 5, low=-2, high=1), side, mode="bicubic").relu()
        changes = changes * self._random(count, 1, 1, 1, low=0.5, high=1.4) + stains * self._random(
            frames, count, 1, 1, 1, high=40
        )
        return changes * (self._random(count, 1, 1, 1) > 0.15)

    def _reframe(self, count: int, *layers: Tensor) -> list[Tensor]:
        """Mirror, zoom and tilt each clip, and shake each frame as an unsteady track does."""
        warp = torch.eye(2, 3, device=self._device) * self._random(count, 1, 1, low=0.8, high=1.12)
        warp = (
            warp
            + self._random(count, 2, 3, low=-0.08, high=0.08)
            + self._random(CLIP_FRAMES, count, 2, 3, low=-0.03, high=0.03)
        )
        warp[..., 0] *= self._random(count, 1, low=-1).sign()
        flat = [each.flatten(0, 1) for each in layers]
        return [
            grid_sample(
                each, affine_grid(warp.flatten(0, 1), list(each.shape), align_corners=False), align_corners=False
            )
            for each in flat
        ]
