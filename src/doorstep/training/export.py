"""From a finished run to a model file: ONNX, INT8, and what is fitted on validation scenes."""

import logging
import tempfile
from pathlib import Path

import numpy as np

from doorstep.core.errors import DataError
from doorstep.core.events import CLASSES
from doorstep.delivery.clips import CLIP_FRAMES
from doorstep.evaluation.matching import ScannedVideo
from doorstep.evaluation.scanning import scan_all
from doorstep.models.archive import Archive, Card
from doorstep.training.action_network import ActionNetwork
from doorstep.training.cue_fitting import PRIOR_WEIGHTS, fit_cue_weights
from doorstep.training.graphs import DeployedAction, DeployedScene, load_weights, to_onnx
from doorstep.training.quantise import quantise
from doorstep.training.run import Run
from doorstep.training.samples import STORED_FRAMES
from doorstep.training.scene_data import PairBatches
from doorstep.training.scene_network import SceneNetwork

_CALIBRATION_SCENES = 100
_INPUTS = {
    "action": "16 x 112 x 112 x 5 uint8: BGR, and the differences from the place before and after the visit",
    "scene": "2 x 128 x 128 x 4 uint8: each view's BGR, and their difference",
}
_LICENCE = "The code's MIT licence doesn't cover the data that these weights were trained on. See the model card."
# With no mistake to learn from, a verdict is unsure when it rests on less evidence than the prior holds.
_THRESHOLD_WITHOUT_MISTAKES = 0.5

_log = logging.getLogger(__name__)


def export(run: Run, path: Path, int8: bool = True) -> Card:
    for network in _INPUTS:
        if not run.weights(network).exists():
            raise DataError(f"{run.folder}: the {network} network isn't trained yet; run doorstep train first")
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = run.scenes("validation")
    graphs = _graphs(run, run.samples(rows[:_CALIBRATION_SCENES]), int8)
    card = Card(
        name=run.recipe.name,
        labels=CLASSES,
        framing=run.recipe.action.framing,
        inputs=_INPUTS,
        precision="int8" if int8 else "float32",
        cue_weights=PRIOR_WEIGHTS,
        uncertainty_threshold=1,
        recipe=run.recipe.model_dump(),
        licence=_LICENCE,
    )
    with tempfile.TemporaryDirectory() as folder:
        _log.info("Fitting the cue weights and the uncertainty threshold on %d validation scenes", len(rows))
        Archive(card, graphs).save(draft := Path(folder, "draft"))
        card = card.model_copy(update={"cue_weights": fit_cue_weights(rows, draft)})
        Archive(card, graphs).save(draft)
        videos, failures = scan_all(rows, draft)
    if failures:
        raise failures[0]
    card = card.model_copy(update={"uncertainty_threshold": uncertainty_threshold(videos)})
    Archive(card, graphs).save(path)
    return card


def uncertainty_threshold(videos: list[ScannedVideo]) -> float:
    """The mean uncertainty of the validation mistakes (delivery paper, section 4.4)."""
    wrong = [each.event.uncertainty for video in videos for each in video.answers if each.likeliest != each.true_label]
    return round(float(np.mean(wrong)), 3) if wrong else _THRESHOLD_WITHOUT_MISTAKES


def _graphs(run: Run, samples: list[Path], int8: bool) -> dict[str, bytes]:
    kept = np.linspace(0, STORED_FRAMES - 1, CLIP_FRAMES).round().astype(int)
    clips = [clip[kept] for path in samples for clip in np.load(path)["clips"]]
    if not clips:
        raise DataError("the validation scenes hold no visit; the recipe needs more of them")
    batches = PairBatches(samples, run.real_pictures("validation"), 1, run.recipe.seed)
    pairs = [batches[step][0] for step in range(3 * len(samples))]
    action = DeployedAction(load_weights(ActionNetwork(run.recipe.action.differences), run.weights("action")))
    scene = DeployedScene(load_weights(SceneNetwork(), run.weights("scene")))
    graphs = {}
    for name, network, inputs in (("action", action, clips), ("scene", scene, pairs)):
        _log.info("Exporting the %s network", name)
        graph = to_onnx(network, inputs[0])
        graphs[name] = quantise(graph, inputs) if int8 else graph
    return graphs
