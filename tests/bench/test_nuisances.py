import re
import shutil

import numpy as np
import pytest
from helpers import EXAMPLE

from doorstep.bench import nuisances
from doorstep.core.chance import Dice
from doorstep.synth.nuisances import NUISANCES, Door
from doorstep.synth.paint import pattern


@pytest.mark.parametrize("kind", NUISANCES)
def test_each_nuisance_changes_the_picture_and_leaves_the_door_alone(kind):
    picture, relit = (pattern(Dice(seed), np.full(3, 0.5), 192) for seed in (1, 2))
    door, times = Door(picture.copy(), relit, lambda: [picture, relit]), np.arange(0, 60, 0.5)
    frames = np.stack(list(NUISANCES[kind](door, Dice(0), times)))
    assert frames.shape == (len(times), *picture.shape)
    assert (np.ptp(frames, axis=0) > 20).mean() > 0.002
    assert (door.picture == picture).all()


def test_the_benchmark_scans_the_footage_that_is_there_and_counts_each_alert(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(nuisances, "map_on_cores", lambda work, items, _: map(work, items))
    monkeypatch.setattr(nuisances, "NUISANCES", ["wind"])
    shutil.copy(EXAMPLE, tmp_path / "wind-000.mp4")
    nuisances.bench_nuisances(tmp_path, 0.04, 0, None)
    table = capsys.readouterr().out
    assert re.search(r"all +0.05 +\d+ +2 ", table)
    assert re.search(r"wind-000.mp4: delivery at \d+ s, pickup at", table)
