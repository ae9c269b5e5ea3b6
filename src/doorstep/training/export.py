"""From a finished run to a model file: ONNX, INT8, and what is fitted on validation videos."""

import logging
from pathlib import Path

import numpy as np

from doorstep.core.errors import DataError
from doorstep.core.events import CLASSES
from doorstep.datasets.manifest import LabelledVideo
from doorstep.delivery.clips import CLIP_FRAMES
from doorstep.delivery.hands import HandsWeights
from doorstep.evaluation.matching import ScannedVideo
from doorstep.models.archive import Archive, Card
from doorstep.training.chunking import in_chunks
from doorstep.training.cue_fitting import PRIOR_WEIGHTS, fit_cue_weights
from doorstep.training.graphs import Deployed, deployed_action, load_weights, to_graph
from doorstep.training.hands_data import GlimpseBatches
from doorstep.training.hands_fitting import fit_hands_weights
from doorstep.training.hands_network import HandsNetwork
from doorstep.training.recipe import Action, Recipe
from doorstep.training.run import Run
from doorstep.training.samples import STORED_FRAMES
from doorstep.training.scene_data import PairBatches
from doorstep.training.scene_network import SceneNetwork
from doorstep.training.tuning import best_of_tuning, scan_with

_CALIBRATION_VIDEOS, _CALIBRATION_VISITS, _CALIBRATION_GLIMPSES = 100, 20, 200
_INPUTS = {
    "action": "16 x 112 x 112 x 5 uint8: BGR, and the differences from the place before and after the visit",
    "scene": "2 x 128 x 128 x 4 uint8: each view's BGR, and their difference",
    "hands": "1 x 128 x 128 x 4 uint8: a visitor's BGR, and the difference from the place without them",
}
_LICENCE = "The code's MIT licence doesn't cover the data that these weights were trained on. See the model card."
# With no mistake to learn from, a verdict is unsure when it rests on less evidence than the prior holds.
_THRESHOLD_WITHOUT_MISTAKES = 0.5

_log = logging.getLogger(__name__)


def export(run: Run, path: Path, int8: bool = True) -> Card:
    recipe = run.recipe
    if not isinstance(recipe, Recipe):
        raise DataError(f"{recipe.name}: scan has no use for a baseline; doorstep paper exports and scores it")
    for network in ("action",) if run.base else _INPUTS:
        if not run.weights(network).exists():
            raise DataError(f"{run.folder}: the {network} network isn't trained yet; run doorstep train first")
    path.parent.mkdir(parents=True, exist_ok=True)
    base = Archive.load(run.base) if run.base else None
    scenes = run.scenes("validation")
    rows = scenes + run.own_videos("validation")
    rendered = run.stock.samples(scenes[:_CALIBRATION_VIDEOS], run.framing) if scenes else []
    own = run.own_samples(run.own_videos("train")[:_CALIBRATION_VIDEOS])
    kept = base.graphs if base else {"scene": _scene_graph(run, rendered, int8), "hands": _hands_graph(run, int8)}
    graphs = kept | {"action": action_graph(recipe.action, run.weights("action"), rendered + own, int8)}
    card = Card(
        name=recipe.name,
        labels=CLASSES,
        framing=run.framing,
        inputs=_INPUTS,
        precision="int8" if int8 else "float32",
        cue_weights=base.card.cue_weights if base else PRIOR_WEIGHTS,
        hands_weights=base.card.hands_weights if base else HandsWeights()._asdict(),
        uncertainty_threshold=base.card.uncertainty_threshold if base else 1,
        recipe=recipe.model_dump(),
        licence=_LICENCE,
    )
    if base and recipe.action.tune:
        model = best_of_tuning(Archive(card, graphs), base, run.scenes("train") + run.own_videos("train"), rows)
    else:
        hidden = run.stock.scenes("validation", recipe.hands.validation, recipe.seed, True) if recipe.hands else []
        model = _fitted(Archive(card, graphs), [] if base else scenes, hidden, rows + hidden)
    model.save(path)
    return model.card


def uncertainty_threshold(videos: list[ScannedVideo]) -> float:
    """The mean uncertainty of the validation mistakes (delivery paper, section 4.4)."""
    wrong = [each.event.uncertainty for video in videos for each in video.answers if each.likeliest != each.true_label]
    return round(float(np.mean(wrong)), 3) if wrong else _THRESHOLD_WITHOUT_MISTAKES


def action_graph(settings: Action, weights: Path, samples: list[Path], int8: bool) -> bytes:
    kept = np.linspace(0, STORED_FRAMES - 1, CLIP_FRAMES).round().astype(int)
    clips = [clip[kept] for path in samples for clip in np.load(path)["clips"]]
    if not clips:
        raise DataError("the validation scenes hold no visit; the recipe needs more of them")
    _log.info("Exporting the action network")
    graph = to_graph(network := deployed_action(settings, weights), clips, int8)
    return in_chunks(graph) if int8 and network.network.folded else graph


def _scene_graph(run: Run, samples: list[Path], int8: bool) -> bytes:
    batches = PairBatches(samples, run.stock.real_pictures("validation"), 1, run.recipe.seed)
    pairs = [batches[step][0] for step in range(3 * len(samples))]
    _log.info("Exporting the scene network")
    return to_graph(Deployed(load_weights(SceneNetwork(), run.weights("scene"))), pairs, int8)


def _hands_graph(run: Run, int8: bool) -> bytes:
    batches = GlimpseBatches(run.stock.snapshots(_CALIBRATION_VISITS), run.stock.real_pictures("validation"), 1, 0)
    glimpses = [batches[step][0] for step in range(_CALIBRATION_GLIMPSES)]
    _log.info("Exporting the hands network")
    return to_graph(Deployed(load_weights(HandsNetwork(), run.weights("hands"))), glimpses, int8)


def _fitted(
    model: Archive, scenes: list[LabelledVideo], hidden: list[LabelledVideo], rows: list[LabelledVideo]
) -> Archive:
    """With the cue weights fitted on `scenes`, the hands' on `hidden`, and the uncertainty threshold on `rows`."""
    card = model.card
    if hidden:
        _log.info("Fitting the hands' weights on %d scenes with a hidden floor", len(hidden))
        card = card.model_copy(update={"hands_weights": fit_hands_weights(hidden, model)._asdict()})
    if scenes:
        _log.info("Fitting the cue weights on %d validation scenes", len(scenes))
        card = card.model_copy(update={"cue_weights": fit_cue_weights(scenes, model)})
    _log.info("Fitting the uncertainty threshold on %d validation videos", len(rows))
    threshold = uncertainty_threshold(scan_with(Archive(card, model.graphs), rows))
    return Archive(card.model_copy(update={"uncertainty_threshold": threshold}), model.graphs)
