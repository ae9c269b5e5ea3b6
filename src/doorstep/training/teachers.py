"""Large pretrained models that label photos: DETR finds things, and Segment Anything outlines them."""

import re
from typing import Any

import cv2
import numpy as np
import torch
import transformers
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.functional import interpolate

from doorstep.core.arrays import Array, Image
from doorstep.core.boxes import Box
from doorstep.training.loop import mixed_precision

_MEAN_RGB, _STD_RGB = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)

# The checkpoint names its ResNet as timm does. These turn the names into those of transformers' own.
_DETR_RENAMES = (
    (r"conv_encoder\.model\.conv1", "model.embedder.embedder.convolution"),
    (r"conv_encoder\.model\.bn1", "model.embedder.embedder.normalization"),
    (r"conv_encoder\.model\.layer(\d)", lambda match: f"model.encoder.stages.{int(match[1]) - 1}.layers"),
    (r"\.conv(\d)", lambda match: f".layer.{int(match[1]) - 1}.convolution"),
    (r"\.bn(\d)", lambda match: f".layer.{int(match[1]) - 1}.normalization"),
    (r"downsample\.0", "shortcut.convolution"),
    (r"downsample\.1", "shortcut.normalization"),
    (r"out_proj", "o_proj"),
    (r"\.fc(\d)", r".mlp.fc\1"),
)


def _normalised(image: Image) -> Tensor:
    rgb = (image[..., ::-1] - np.array(_MEAN_RGB)) / _STD_RGB
    return torch.from_numpy(rgb).float().permute(2, 0, 1)[None]


class Detector:
    """facebook/detr-resnet-50, loaded without timm."""

    def __init__(self) -> None:
        weights = load_file(hf_hub_download("facebook/detr-resnet-50", "model.safetensors"))
        for pattern, replacement in _DETR_RENAMES:
            weights = {re.sub(pattern, replacement, name): value for name, value in weights.items()}
        settings: dict[str, Any] = {
            "backbone_config": transformers.ResNetConfig.from_dict({"out_features": ["stage4"]}),
            "num_labels": 91,
        }
        self._model = transformers.DetrForObjectDetection(transformers.DetrConfig(**settings)).eval()
        self._model.load_state_dict({name: weights[name] for name in self._model.state_dict()})

    def __call__(self, image: Image, min_score: float) -> list[tuple[int, Box]]:
        """The COCO category and the box of each thing."""
        return [(category, box) for category, box, _ in self.scored(image, min_score)]

    @torch.inference_mode()
    def scored(self, image: Image, min_score: float) -> list[tuple[int, Box, float]]:
        with mixed_precision(self._model.device):
            output = self._model(_normalised(image))
        scores, categories = output.logits[0].float().softmax(-1)[:, :-1].max(-1)
        height, width = image.shape[:2]
        return [
            (int(category), Box.from_xywh(x - w / 2, y - h / 2, w, h).scaled(width, height), float(score))
            for score, category, (x, y, w, h) in zip(scores, categories, output.pred_boxes[0].tolist(), strict=True)
            if score >= min_score
        ]


class Segmenter:
    """facebook/sam-vit-base, with its encoder at 448 px, which suits small photos and costs a tenth."""

    _SIDE = 448

    def __init__(self) -> None:
        self._model: Any = transformers.SamModel.from_pretrained("facebook/sam-vit-base").eval()
        encoder = self._model.vision_encoder
        grid = interpolate(encoder.pos_embed.permute(0, 3, 1, 2), self._SIDE // 16, mode="bicubic")
        encoder.pos_embed = torch.nn.Parameter(grid.permute(0, 2, 3, 1))
        encoder.patch_embed.image_size = (self._SIDE, self._SIDE)

    @torch.inference_mode()
    def __call__(self, image: Image, boxes: list[Box]) -> list[Array]:
        """A boolean mask for each box."""
        height, width = image.shape[:2]
        prompts = torch.tensor([[box.scaled(1024 / width, 1024 / height) for box in boxes]])
        square = cv2.resize(image, (self._SIDE, self._SIDE), interpolation=cv2.INTER_AREA)
        with mixed_precision(self._model.device):
            embedding = interpolate(self._model.get_image_embeddings(_normalised(square)), 64, mode="bilinear")
            output = self._model(image_embeddings=embedding, input_boxes=prompts, multimask_output=False)
        logits = interpolate(output.pred_masks[0].float(), (height, width), mode="bilinear")
        return list((logits[:, 0] > 0).numpy())
