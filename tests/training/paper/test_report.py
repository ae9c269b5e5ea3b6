import json
from pathlib import Path

import numpy as np

from doorstep.datasets.manifest import LabelledVideo, TrueEvent
from doorstep.evaluation import comparison
from doorstep.training.paper import rows
from doorstep.training.paper.hearing import Call, Heard
from doorstep.training.paper.report import write_report


def videos(seed, count=60):
    """Only `fused` knows anything. `evidential` is wrong, and most uncertain, on every sixth video."""
    random = np.random.default_rng(seed)
    for n in range(count):
        true = n % 2 == 0
        calls = {name: Call(random.random()) for name in rows.BACKBONES | rows.ABLATION | rows.SHIPPED}
        calls["fused"] = Call(0.3 if true else 0.1)
        calls["evidential"] = Call(0.1, 0.9 - seed / 10) if n % 6 == 0 else Call(0.9 if true else 0.1, 0.1)
        row = LabelledVideo(Path(f"{n}.mp4"), (TrueEvent("delivery", 1),) if true else (), camera=str(n // 2))
        yield Heard(row, calls, False, [])


def test_thresholds_come_from_validation_and_only_clear_gains_are_said_to_show(tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "_RESAMPLES", 100)
    report = write_report(tmp_path, "A budget.", list(videos(1)), {"Test": list(videos(0))}, []).read_text()
    lines = {line.split(" | ")[0][2:]: line for line in report.splitlines()}
    assert "| 60 | 1.00 [1.00, 1.00] |" in lines["Shipped: fused"]
    assert "| 60 | 0.80 [" in lines["+ evidential losses"]
    assert "| 50 | 1.00 [" in lines["+ uncertain videos removed"]
    assert "| 60 | 0.00 [" in lines["Shipped: its own alerts"]
    assert lines["The shipped model over the 2D baseline"].endswith("| shows |")
    assert lines["Excitation"].endswith("| doesn't show |")
    assert json.loads((tmp_path / "results.json").read_text())["sets"]["Test"]["figures"]["fused"]["f1"] == [1, 1, 1]
