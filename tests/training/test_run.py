import re

import pytest
from helpers import EXAMPLE, ROOT, doorstep

from doorstep.core.errors import DataError
from doorstep.delivery.model import Model
from doorstep.training.paper import rows
from doorstep.training.recipe import BaselineRecipe, read_recipe
from doorstep.training.run import Run

RECIPE = """
name = "tiny"
scenes = { train = 4, validation = 4, moments = 2 }
action = { steps = 2, batch = 2, learning_rate = 1e-3, from_scene = true, frozen_layers = 3 }
scene = [
    { steps = 2, batch = 4, learning_rate = 1e-3 },
    { steps = 1, batch = 2, learning_rate = 1e-4, frozen_layers = 3 },
]
hands = { visits = 4, validation = 2, steps = 2, batch = 4, learning_rate = 1e-3, frozen_layers = 3 }
"""


RECIPES = sorted([*ROOT.glob("recipes/*.toml"), *ROOT.glob("recipes/paper/*.toml")])


def test_a_recipe_becomes_a_model_that_scans_without_any_data_folder(tmp_path):
    (recipe := tmp_path / "tiny.toml").write_text(RECIPE)

    def run(command):
        return doorstep(command, recipe, "--run", tmp_path / "run", DOORSTEP_DATA=str(tmp_path))

    assert "run doorstep train first" in run("export").stderr
    for command in ("train", "export"):
        result = run(command)
        assert result.returncode == 0, result.stderr
    assert Model.load(model := tmp_path / "run/model.doorstep").card.name == "tiny"
    assert doorstep("scan", EXAMPLE, "--json", "--model", model).stdout.count("visit_id") >= 1

    recipe.write_text(RECIPE.replace("steps = 2", "steps = 3"))
    assert "another recipe" in run("train").stderr


@pytest.mark.parametrize("path", RECIPES, ids=lambda path: path.stem)
def test_the_recipes_are_valid(path):
    assert read_recipe(path).name == path.stem


def test_a_misspelt_key_is_named(tmp_path):
    (tmp_path / "r.toml").write_text(RECIPE.replace("validation", "validaton"))
    with pytest.raises(DataError, match=r"scenes\.validaton: Extra inputs"):
        read_recipe(tmp_path / "r.toml")


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("scenes = { train = 4, validation = 4, moments = 2 }", "", "give .scenes. to render, or a manifest"),
        ('name = "tiny"', 'name = "tiny"\nbase = "shipped"', "give either ..scene.. stages, or a base"),
        ("batch = 2,", "batch = 2, tune = true,", "action.tune needs a base"),
        (
            "batch = 2,",
            'batch = 2, backbone = "squeezenet",',
            "squeezenet needs pretrained, probes",
        ),
    ],
)
def test_settings_that_cannot_go_together_are_named(tmp_path, old, new, advice):
    (tmp_path / "r.toml").write_text(RECIPE.replace(old, new, 1))
    with pytest.raises(DataError, match=advice):
        read_recipe(tmp_path / "r.toml")


def test_a_stem_that_could_never_learn_the_differences_is_refused(tmp_path):
    (tmp_path / "r.toml").write_text(RECIPE.replace("from_scene = true,", ""))
    with pytest.raises(DataError, match="never learn the difference channels"):
        Run.of(tmp_path / "r.toml", tmp_path).train("cpu")


def test_the_papers_rows_all_have_one_budget():
    budgets = set()
    for name in rows.BACKBONES | rows.ABLATION:
        recipe = read_recipe(ROOT / f"recipes/paper/{name}.toml")
        schedules = (recipe.detector, recipe.classifier) if isinstance(recipe, BaselineRecipe) else (recipe.action,)
        budgets |= {(recipe.scenes, recipe.seed, each.steps, each.batch) for each in schedules if each}
    assert len(budgets) == 1


@pytest.mark.long
@pytest.mark.parametrize("name", rows.BACKBONES)
def test_each_backbone_trains_exports_and_scans(tmp_path, name):
    text = (ROOT / f"recipes/paper/{name}.toml").read_text()
    (recipe := tmp_path / "r.toml").write_text(re.sub(r"(train|validation|steps|batch) = \d+", r"\1 = 2", text))
    for command in ("train", "export"):
        result = doorstep(command, recipe, "--run", tmp_path, DOORSTEP_DATA=str(tmp_path))
        assert result.returncode == 0, result.stderr
    assert "visit_id" in doorstep("scan", EXAMPLE, "--json", "--model", tmp_path / "model.doorstep").stdout
