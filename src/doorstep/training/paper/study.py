"""Training every row on one set of scenes, and scoring them all."""

import logging
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from doorstep.core.errors import DataError
from doorstep.core.events import DELIVERY
from doorstep.core.files import written_whole
from doorstep.core.parallel import map_on_cores
from doorstep.datasets.manifest import LabelledVideo, read_manifest
from doorstep.delivery.clips import CLIP_FRAMES, CLIP_SIDE
from doorstep.delivery.pairs import PAIR_SIDE
from doorstep.models.archive import SHIPPED, Archive
from doorstep.training.action_network import ActionNetwork
from doorstep.training.baselines.efficientnet import EfficientNet
from doorstep.training.baselines.ssd import Ssd
from doorstep.training.baselines.training import baseline_batches
from doorstep.training.export import action_graph
from doorstep.training.graphs import Deployed, DeployedAction, deployed_action, load_weights, to_graph
from doorstep.training.hands_network import HandsNetwork
from doorstep.training.paper import rows
from doorstep.training.paper.costs import Cost, count_parameters, measure
from doorstep.training.paper.figures import plot_excitation, plot_unsure
from doorstep.training.paper.hearing import Panel, hear
from doorstep.training.paper.report import write_report
from doorstep.training.recipe import BaselineRecipe, Recipe, Scenes, read_recipe
from doorstep.training.run import Run
from doorstep.training.scene_network import SceneNetwork

_CALIBRATION_SCENES = 16
_CLIP = np.zeros((CLIP_FRAMES, CLIP_SIDE, CLIP_SIDE, 5), np.uint8)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Budget:
    """What every row gets. `None` stands for what the recipes say."""

    steps: int | None
    batch: int | None
    train: int | None
    validation: int | None
    test: int

    def applied_to(self, recipes: dict[str, Recipe | BaselineRecipe]) -> dict[str, Recipe | BaselineRecipe]:
        """What the budget leaves open, the evidential row's recipe decides for all."""
        model = recipes["evidential"]
        if not isinstance(model, Recipe) or not model.scenes:
            raise DataError("evidential.toml: needs [scenes] and [action]")
        scenes = Scenes(train=self.train or model.scenes.train, validation=self.validation or model.scenes.validation)
        schedule = {"steps": self.steps or model.action.steps, "batch": self.batch or model.action.batch}
        shared = {"scenes": scenes, "seed": model.seed}
        return {name: each.with_schedules(**schedule).model_copy(update=shared) for name, each in recipes.items()}


def rebuild(recipes: Path, folder: Path, stock: Path, budget: Budget, device: str | None) -> Path:
    """Returns the report. Trained rows and their graphs are kept, so the same call resumes."""
    written = {name: read_recipe(recipes / f"{name}.toml") for name in rows.BACKBONES | rows.ABLATION}
    runs = {name: Run(each, folder / name, recipes, stock) for name, each in budget.applied_to(written).items()}
    first = runs["evidential"]
    validation, test = first.scenes("validation"), first.stock.scenes("test", budget.test)
    if not all(any(event.label == "delivery" for row in each for event in row.events) for each in (validation, test)):
        raise DataError("the validation or the test scenes hold no delivery; ask for more of them")

    panel, costs = Panel({}, {}), []
    for name, run in runs.items():
        _log.info("Row %s", name)
        if isinstance(run.recipe, Recipe):
            costs.append(_add_action(panel, name, run, run.recipe, validation, device))
        else:
            costs += _add_baseline(panel, name, run, run.recipe, validation, device)
    # Excitation and the losses change nothing that is deployed.
    costs = [each for each in costs if each.network not in map(rows.TITLES.get, ("plain", "excited", "evidential"))]

    sets = {"validation": validation, "Rendered test scenes": test}
    if (doors := first.stock.data / "doors/manifest.csv").exists():
        sets["Real footage"] = read_manifest(doors, "check")
    heard = {name: list(map_on_cores(partial(hear, panel=panel), videos, name)) for name, videos in sets.items()}
    _draw_excitation(runs["excited"], test, folder / "excitation.png")
    plot_unsure(heard["Rendered test scenes"], folder / "unsure.png")
    words = _in_words(first.recipe, written["evidential"])
    return write_report(folder, words, heard.pop("validation"), heard, costs + _shipped_costs())


def _add_action(
    panel: Panel, name: str, run: Run, recipe: Recipe, validation: list[LabelledVideo], device: str | None
) -> Cost:
    if not (path := run.folder / "action.onnx").exists():
        run.train(device)
        samples = run.stock.samples(validation[:_CALIBRATION_SCENES], run.framing)
        _save(path, action_graph(recipe.action, run.weights("action"), samples, int8=True))
    panel.actions[name] = path, run.framing
    parameters = count_parameters(ActionNetwork(recipe.action.differences, backbone=recipe.action.backbone))
    return measure(rows.TITLES[name], parameters, deployed_action(recipe.action), path.read_bytes(), _CLIP)


def _add_baseline(
    panel: Panel, name: str, run: Run, recipe: BaselineRecipe, validation: list[LabelledVideo], device: str | None
) -> list[Cost]:
    """EfficientNet stays in float: its SiLUs and gates have no INT8 form here."""
    samples = run.stock.samples(validation[:_CALIBRATION_SCENES], run.framing)
    batches = baseline_batches(recipe.with_schedules(batch=1), samples, run.stock.real_pictures("validation"))
    panel.baselines[name], costs = [run.folder / f"{part}.onnx" for part in batches], []
    if not all(path.exists() for path in panel.baselines[name]):
        run.train(device)
    for (part, drawn), path in zip(batches.items(), panel.baselines[name], strict=True):
        network: Any = load_weights(Ssd() if part == "detector" else EfficientNet(), run.weights(part))
        pictures = [drawn[step][0][:1] for step in range(2 * _CALIBRATION_SCENES)]
        if not path.exists():
            _save(path, to_graph(network, pictures, int8=part == "detector"))
        title = f"{rows.TITLES[name]}: {'SSD' if part == 'detector' else 'EfficientNet-B0'}"
        costs.append(measure(title, count_parameters(network), network, path.read_bytes(), pictures[0]))
    return costs


def _save(path: Path, graph: bytes) -> None:
    with written_whole(path) as unfinished:
        unfinished.write_bytes(graph)


def _shipped_costs() -> list[Cost]:
    graphs, action, scene, hands = Archive.load(SHIPPED).graphs, ActionNetwork(), SceneNetwork(), HandsNetwork()
    pair = np.zeros((2, PAIR_SIDE, PAIR_SIDE, 4), np.uint8)
    return [
        measure("Shipped: action network", count_parameters(action), DeployedAction(action), graphs["action"], _CLIP),
        measure("Shipped: scene network", count_parameters(scene), Deployed(scene), graphs["scene"], pair),
        measure("Shipped: hands network", count_parameters(hands), Deployed(hands), graphs["hands"], pair[:1]),
    ]


def _draw_excitation(run: Run, test: list[LabelledVideo], path: Path) -> None:
    """On the delivery, of the first few, whose courier is largest."""
    assert isinstance(run.recipe, Recipe)
    deliveries = [row for row in test if any(event.label == "delivery" for event in row.events)][:8]
    stored = map(np.load, run.stock.samples(deliveries, run.framing))
    cut = [each for sample in stored for each in zip(sample["clips"], sample["masks"], sample["labels"], strict=True)]
    clip, masks, _ = max(cut, key=lambda each: (each[2] == DELIVERY, each[1].mean() * each[0].mean()))
    network = ActionNetwork(run.recipe.action.differences, backbone=run.recipe.action.backbone)
    plot_excitation(load_weights(network, run.weights("action")), clip, masks, path)


def _in_words(given: Recipe | BaselineRecipe, written: Recipe | BaselineRecipe) -> str:
    assert isinstance(given, Recipe) and isinstance(written, Recipe) and given.scenes
    own, full = given.action, written.action
    words = f"Every trained network had {own.steps} steps of batch {own.batch}, on {given.scenes.train} scenes."
    if (share := own.steps * own.batch / (full.steps * full.batch)) < 1:
        words += f" **That is {100 * share:.2g}% of the recipes' budget. Undertrained rows can't be ranked.**"
    return words
