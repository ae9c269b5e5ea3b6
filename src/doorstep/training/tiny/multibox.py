"""SSD's loss: anchors matched at IoU 0.5, and three hard negatives for each positive (T-RexNet, appendix A)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot, smooth_l1_loss

from doorstep.core.arrays import Array
from doorstep.tiny.anchors import encode
from doorstep.tiny.boxes import centres, distances, iou

NEGATIVE, IGNORED = -1, -2
_LEAST_IOU = 0.5
_NEGATIVES_PER_POSITIVE = 3


def match(anchors: Array, xyxy: Array, classes: Array) -> tuple[Array, Array]:
    """Each anchor's class, or `NEGATIVE`, and its coded box. Every box gets its best anchor, however poor."""
    wanted, codes = np.full(len(anchors), NEGATIVE), np.zeros((len(anchors), 4), np.float32)
    if len(xyxy):
        overlaps = iou(anchors, xyxy)
        owners, matched = overlaps.argmax(1), overlaps.max(1) >= _LEAST_IOU
        # A tiny box lies inside several anchors, with one IoU. The nearest of them takes it.
        best = (overlaps - 1e-6 * distances(centres(anchors), centres(xyxy))).argmax(0)
        owners[best], matched[best] = np.arange(len(xyxy)), True
        wanted[matched], codes[matched] = classes[owners[matched]], encode(xyxy[owners[matched]], anchors[matched])
    return wanted, codes


def multibox_loss(predictions: Tensor, anchors: Array, labels: Sequence[tuple[Array, Array]]) -> Tensor:
    """Each picture's share of the batch's loss.

    `predictions` is pictures x anchors x (4 + classes). `labels` holds each picture's boxes and their classes,
    of which `IGNORED` ones count neither way.
    """
    wanted, codes = (
        torch.from_numpy(np.stack(each)).to(predictions.device)
        for each in zip(*(match(anchors, *each) for each in labels), strict=True)
    )
    logits, positive = predictions[..., 4:], wanted >= 0
    targets = one_hot(wanted.clamp(min=0), logits.shape[-1]) * positive[..., None]
    errors = binary_cross_entropy_with_logits(logits, targets.float(), reduction="none").sum(-1)
    negative = wanted == NEGATIVE
    ranks = (errors.detach() * negative).argsort(dim=1, descending=True).argsort(dim=1)
    # A picture without objects still has false alarms to unlearn.
    hard = negative & (ranks < _NEGATIVES_PER_POSITIVE * positive.sum(1, keepdim=True).clamp(min=1))
    misplaced = smooth_l1_loss(predictions[..., :4], codes, reduction="none").sum(-1)
    return (errors * (positive | hard) + misplaced * positive).sum(1) / positive.sum().clamp(min=1)
