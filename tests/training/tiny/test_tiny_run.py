import json
import re
import shlex

import numpy as np
import pytest
import torch
from helpers import ROOT
from safetensors.torch import save_file
from typer.testing import CliRunner

from doorstep.cli import app
from doorstep.core.errors import DataError
from doorstep.models.runtime import Network
from doorstep.training.graphs import Deployed
from doorstep.training.quantise import quantise
from doorstep.training.tiny.deployed import reading_bytes, with_pixel_head
from doorstep.training.tiny.export import graph_of
from doorstep.training.tiny.recipe import read_tiny_recipe
from doorstep.training.tiny.run import TinyRun, build_network

DRONE = ROOT / "recipes/tiny/drone.toml"


def test_the_docs_example_learns_to_find_drones(data, tmp_path, monkeypatch):
    page = (ROOT / "docs/tiny-objects-training.md").read_text()
    assert re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1] in DRONE.read_text()
    (recipe := tmp_path / DRONE.relative_to(ROOT)).parent.mkdir(parents=True)
    recipe.write_text(DRONE.read_text().replace("steps = 1000", "steps = 120").replace("batch = 32", "batch = 16"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOORSTEP_DATA", str(data))
    for line in re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].splitlines():
        result = CliRunner().invoke(app, shlex.split(line.replace("$DOORSTEP_DATA", str(data)))[1:])
        assert result.exit_code == 0, result.exception
    scores = json.loads(result.stdout)["methods"]["drone"]["all"]
    assert scores["objects"] == 603
    assert scores["f1"] > 0.6


@pytest.mark.parametrize("row", ["no-mixed-path", "ours"])
def test_an_export_gives_the_networks_maps_at_any_size_without_the_parked_class(tmp_path, row):
    run = TinyRun(read_tiny_recipe(ROOT / f"recipes/tiny/rows/aerial-{row}.toml"), tmp_path, tmp_path)
    network = build_network(run.recipe, run.recipe.classes).eval()
    save_file(network.state_dict(), run.weights)
    stacks = np.random.default_rng(0).integers(0, 255, (3, 32, 160, 4), np.uint8)
    expected = Deployed(network)(torch.from_numpy(stacks)).detach().numpy()[:, :5]
    graph = graph_of(run, int8=False)
    assert Network(graph)(stacks) == pytest.approx(expected, abs=1e-5)
    int8 = quantise(graph, stacks[:, None], qdq=True)
    assert Network(with_pixel_head(reading_bytes(int8)))(stacks) == pytest.approx(Network(int8)(stacks), abs=1e-5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DRONE.read_text().replace("gap_s", "gap"), r"viewing\.gap: Extra inputs"),
        (DRONE.read_text().replace("drone-111", "drone-008"), "train split has no sequence 'other-drone-008'"),
        ('extends = "r.toml"', "in a circle"),
        (DRONE.read_text() + "[augmentation]\ntraffic = 0.5", "needs one label and scoring.least_move_px"),
    ],
    ids=["misspelt", "check", "circle", "traffic"],
)
def test_a_wrong_recipe_is_refused(data, tmp_path, text, message):
    (path := tmp_path / "r.toml").write_text(text)
    with pytest.raises(DataError, match=message):
        TinyRun(read_tiny_recipe(path), tmp_path, data).clips()
