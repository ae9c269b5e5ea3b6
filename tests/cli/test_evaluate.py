import json
import shutil

import cv2
from helpers import EXAMPLE, doorstep

import doorstep as library


def test_eval_counts_plots_and_names_unreadable_videos(tmp_path):
    shutil.copy(EXAMPLE, tmp_path)
    delivery = next(event for event in library.scan(EXAMPLE) if event.label == "delivery")
    (tmp_path / "m.csv").write_text(f"video,events\nporch.mp4,delivery@{delivery.time_s}\nabsent.mp4,\n")
    result = doorstep("eval", tmp_path / "m.csv", "--json", "--plot", tmp_path / "pr.png")
    counts = json.loads(result.stdout)["events"]["all"]
    assert (counts["hits"], counts["false_alerts"], counts["misses"]) == (1, 1, 0)
    assert result.returncode == 1
    assert "absent.mp4: no such file" in result.stderr
    assert cv2.imread(str(tmp_path / "pr.png")).std() > 0
    assert "False alert: pickup" in doorstep("eval", tmp_path / "m.csv").stdout
