"""The path of docs/your-videos.md, on the example clip."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from helpers import EXAMPLE, ROOT, doorstep, ffmpeg
from launching import torchrun

from doorstep.core.errors import DataError
from doorstep.datasets.manifest import read_manifest
from doorstep.models.archive import SHIPPED, Archive
from doorstep.training.labelling.dataset import label_folder
from doorstep.training.run import Run


@pytest.mark.long
def test_videos_and_a_sheet_become_a_model_that_scans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("clips").mkdir()
    ffmpeg("-i", EXAMPLE, "-t", 10.6, "clips/monday.mp4")
    ffmpeg("-i", EXAMPLE, "-t", 10.6, "-vf", "hflip", "clips/tuesday.mp4")
    ffmpeg("-i", EXAMPLE, "-vf", "trim=end_frame=1,loop=20:1", "clips/quiet.mp4")
    Path("labels.csv").write_text(
        "File;Label;Time;Split\nmonday;Delivery;0:05;train\ntuesday;delivery;;val\nquiet;none"
    )

    labelled = doorstep("label", "clips", "labels.csv")
    assert labelled.returncode == 0, labelled.stderr
    assert re.search(r"train +1 +1 / 1 +0 / 0", labelled.stdout)
    (guessed,) = read_manifest(Path("my-door/manifest.csv"), "validation")[0].events
    assert guessed.time_s == pytest.approx(5, abs=2)

    recipe = Path("my-door/my-door.toml")
    assert recipe.read_text().split("\n", 1)[1] in (ROOT / "docs/your-videos.md").read_text()
    recipe.write_text(re.sub(r"steps = \d+\nbatch = \d+", "steps = 2\nbatch = 4", recipe.read_text()))
    trained = torchrun("-m", "doorstep", "train", recipe)
    assert trained.returncode == 0, trained.stderr
    assert trained.stderr.count("step 2 of 2") == 1
    (sample,) = Path("runs/my-door/samples").iterdir()
    assert 0 < np.load(sample)["masks"][..., 0].mean() / 255 < 0.7

    exported = doorstep("export", recipe)
    assert exported.returncode == 0, exported.stderr
    assert re.search(r"tuned action network +0 ", exported.stderr)
    model = Path("runs/my-door/model.doorstep")
    assert Archive.load(model).graphs["scene"] == Archive.load(SHIPPED).graphs["scene"]
    assert str(tmp_path) not in Archive.load(model).card.model_dump_json()
    assert json.loads(doorstep("scan", "clips/monday.mp4", "--json", "--model", model).stdout)["label"] == "delivery"

    Path("labels.csv").write_text(Path("labels.csv").read_text().replace("Delivery", "Pickup"))
    label_folder(Path("clips"), Path("labels.csv"), Path("my-door"))
    with pytest.raises(DataError, match="a run on other videos or labels"):
        Run.of(recipe, None)


def test_the_users_own_manifest_is_never_overwritten(tmp_path):
    (tmp_path / "manifest.csv").write_text("video,label\na.mp4,none\n")
    with pytest.raises(DataError, match="choose another folder"):
        label_folder(tmp_path, tmp_path / "manifest.csv", tmp_path)


def test_videos_without_any_event_are_refused_since_silence_would_look_perfect(tmp_path):
    (tmp_path / "m.csv").write_text(f"video,label,split\n{EXAMPLE},none,train\n")
    action = "{ steps = 1, batch = 2, learning_rate = 1, probes = false }"
    (tmp_path / "r.toml").write_text(f'name = "r"\nbase = "shipped"\nmanifest = "m.csv"\naction = {action}')
    with pytest.raises(DataError, match="no video of split 'train' holds an event"):
        Run.of(tmp_path / "r.toml", tmp_path / "run")
