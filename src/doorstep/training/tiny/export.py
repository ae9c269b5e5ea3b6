"""From a trained run to a model file, with its threshold chosen on the validation sequences."""

import logging
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from doorstep.core.errors import DataError
from doorstep.evaluation.spotting import Trial, with_best_threshold
from doorstep.models.archive import write_model
from doorstep.models.runtime import Network
from doorstep.tiny.anchors import ANCHOR_STRIDE
from doorstep.tiny.detector import Detector
from doorstep.tiny.heatmap import STRIDE
from doorstep.tiny.model import SpotCard, SpotModel
from doorstep.tiny.settings import Head
from doorstep.tiny.stacks import CHANNELS
from doorstep.training.graphs import Deployed, to_onnx
from doorstep.training.quantise import quantise
from doorstep.training.tiny.centrenet import CentreNet
from doorstep.training.tiny.deployed import DeployedCentres, reading_bytes, with_pixel_head
from doorstep.training.tiny.recipe import Ours, TinyRecipe
from doorstep.training.tiny.run import TinyRun, build_network

_CALIBRATION_CROPS = 256

_log = logging.getLogger(__name__)


def card_of(recipe: TinyRecipe, int8: bool) -> SpotCard:
    if isinstance(recipe.network, Ours):
        head = Head(multiple_px=STRIDE << (len(recipe.network.widths) - 1))
    else:
        head = Head(multiple_px=ANCHOR_STRIDE, anchors=recipe.network.anchors)
    return SpotCard(
        name=recipe.name,
        labels=recipe.labels,
        precision="int8" if int8 else "float32",
        recipe=recipe.model_dump(),
        licence=recipe.licence,
        scenario=recipe.data.scenario,
        viewing=recipe.viewing,
        head=head,
        linking=recipe.linking,
        scoring=recipe.scoring,
        threshold=0.5,
    )


def graph_of(run: TinyRun, int8: bool) -> bytes:
    labels, weights = len(run.recipe.labels), load_file(run.weights)
    for name in ("head.weight", "head.bias"):  # Classes that only training needs are cut off.
        weights[name] = weights[name].unflatten(0, (-1, 4 + run.recipe.classes))[:, : 4 + labels].flatten(0, 1)
    network = build_network(run.recipe, labels)
    network.load_state_dict(weights)
    unit = card_of(run.recipe, int8).head.multiple_px
    rows, columns = (unit * torch.export.Dim(name) for name in ("rows", "columns"))
    example = np.zeros((2, 3 * unit, 4 * unit, CHANNELS), np.uint8)
    deployed = DeployedCentres(network) if isinstance(network, CentreNet) else Deployed(network)
    graph = to_onnx(deployed, example, ({0: torch.export.Dim("stacks"), 1: rows, 2: columns},))
    if not int8:
        return graph
    cropper = run.cropper(run.clips()[1])
    stacks = cropper[cropper.order(run.recipe.seed, _CALIBRATION_CROPS)][0]
    return with_pixel_head(reading_bytes(quantise(graph, stacks[:, None], qdq=True)))


def export(run: TinyRun, path: Path, int8: bool) -> SpotCard:
    if not run.weights.exists():
        raise DataError(f"{run.folder}: holds no finished training; run doorstep train first")
    graph, card = graph_of(run, int8), card_of(run.recipe, int8)
    model = SpotModel(card, Detector(Network(graph), card.head))
    card, f1 = with_best_threshold(card, [Trial.of(model, clip) for clip in run.clips()[1]])
    _log.info("F1 on the validation sequences: %.3f", f1)
    write_model(path, card, {"detector": graph})
    return card
