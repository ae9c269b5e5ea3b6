import tomllib
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT

from doorstep.core.errors import ModelError
from doorstep.delivery.model import Model
from doorstep.models.archive import SHIPPED, Archive
from doorstep.training.recipe import Recipe


def test_the_shipped_model_is_small_and_int8():
    archive = Archive.load(SHIPPED)
    assert len(archive.graphs["action"]) <= 2.9e6
    assert sum(map(len, archive.graphs.values())) <= 5e6
    assert all(b"QLinearConv" in graph for graph in archive.graphs.values())


@pytest.mark.parametrize("channel", range(5))
def test_the_shipped_action_network_reads_every_channel(model, channel):
    clip = np.random.default_rng(0).integers(60, size=(16, 112, 112, 5), dtype=np.uint8)
    before = model.action(clip)
    clip[:8, 30:80, 30:80, channel] = 200
    assert not np.array_equal(model.action(clip), before)


def test_the_shipped_model_holds_no_source_paths():
    assert not any(b"site-packages" in graph for graph in Archive.load(SHIPPED).graphs.values())


def test_the_shipped_model_came_from_the_recipe_in_the_repository(model):
    assert Recipe(**model.card.recipe) == Recipe(**tomllib.loads((ROOT / "recipes/delivery.toml").read_text()))


def test_bad_models_are_named_with_their_cause(tmp_path):
    shipped = Archive.load(SHIPPED)
    (tmp_path / "text").write_text("hello")
    replace(shipped, card=shipped.card.model_copy(update={"format_version": 2})).save(tmp_path / "newer")
    replace(shipped, graphs=shipped.graphs | {"scene": b"junk"}).save(tmp_path / "broken")
    causes = {
        "absent": "no such file",
        "text": "not a Doorstep model",
        "newer": "newer Doorstep",
        "broken": "can't be run",
    }
    for name, cause in causes.items():
        with pytest.raises(ModelError, match=f"{name}: .*{cause}"):
            Model.load(tmp_path / name)
