"""The delivery paper's jitter in time and in colour (section 4.2)."""

import math

import torch
from torch import Tensor

from doorstep.delivery.clips import CLIP_FRAMES
from doorstep.training.samples import STORED_FRAMES

_COLOUR_CHANCE, _MOST_CHANGE = 0.2, 0.1


def jitter_frames(count: int) -> Tensor:
    """Frames x clips: stored frames, evenly spaced between a start and an end that each move by up to two of them."""
    first, spared = torch.randint((STORED_FRAMES - CLIP_FRAMES) // 2 + 1, (2, count))
    last = STORED_FRAMES - 1 - spared
    return torch.round(first + torch.linspace(0, 1, CLIP_FRAMES)[:, None] * (last - first)).long()


def jitter_colours(bgr: Tensor) -> Tensor:
    """One in five of frames x clips x 3 x height x width gets another brightness, contrast, saturation and hue."""
    each = (bgr.shape[1], 1, 1, 1)
    changes = bgr.new_empty(4, *each).uniform_(-_MOST_CHANGE, _MOST_CHANGE)
    brightness, contrast, saturation, hue = changes * (bgr.new_empty(each).uniform_() < _COLOUR_CHANCE)
    bgr = bgr * (1 + brightness)
    bgr = bgr + contrast * (bgr - bgr.mean(dim=(0, 2, 3, 4), keepdim=True))
    grey = bgr.mean(dim=2, keepdim=True)
    # A change of hue is a turn about the axis of greys.
    colour, turn = (1 + saturation) * (bgr - grey), 2 * math.pi * hue
    across = (colour.roll(1, 2) - colour.roll(-1, 2)) / math.sqrt(3)
    return torch.clamp(grey + turn.cos() * colour + turn.sin() * across, 0, 255)
