import pytest
from helpers import EXAMPLE, ROOT, doorstep

from doorstep.core.errors import DataError
from doorstep.delivery.model import Model
from doorstep.training.recipe import read_recipe

RECIPE = """
name = "tiny"
scenes = { train = 4, validation = 4 }
action = { steps = 2, batch = 2, learning_rate = 1e-3 }
scene = [
    { steps = 2, batch = 4, learning_rate = 1e-3 },
    { steps = 1, batch = 2, learning_rate = 1e-4, frozen_layers = 3, bfloat16 = true },
]
"""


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


@pytest.mark.parametrize("path", sorted(ROOT.glob("recipes/*.toml")), ids=lambda path: path.stem)
def test_the_recipes_are_valid(path):
    assert read_recipe(path).name == path.stem


def test_a_misspelt_key_is_named(tmp_path):
    (tmp_path / "r.toml").write_text(RECIPE.replace("validation", "validaton"))
    with pytest.raises(DataError, match=r"scenes\.validaton: Extra inputs"):
        read_recipe(tmp_path / "r.toml")
