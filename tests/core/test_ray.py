import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from footage import delivery
from helpers import doorstep
from servers import free_port, program

from doorstep.datasets.manifest import read_manifest


@pytest.mark.long
def test_a_cluster_scans_though_a_node_is_killed_and_renders(tmp_path):
    first = delivery(tmp_path / "0.mp4")
    videos = [first, *(shutil.copy(first, tmp_path / f"{index}.mp4") for index in range(1, 6))]
    command = [program("unshare"), "-rnm", sys.executable, Path(__file__).with_name("on_two_nodes.py")]
    subprocess.run(command, cwd=tmp_path, timeout=400, check=True)
    lines = (tmp_path / "events").read_text().splitlines()
    delivered = [event["source"] for event in map(json.loads, lines) if event["label"] == "delivery"]
    assert delivered == [video.name for video in videos]
    assert len(list((tmp_path / "out").glob("*.mp4"))) == len(videos)
    assert read_manifest(tmp_path / "scenes/manifest.csv")[0].video.exists()


@pytest.mark.parametrize(("address", "cause"), [("local", "HOST:PORT"), ("127.0.0.1:{port}", "connection refused")])
def test_a_cluster_that_is_not_there_is_one_line(tmp_path, address, cause):
    (video := tmp_path / "a.mp4").touch()
    result = doorstep("scan", video, "--ray", address.format(port=free_port()))
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
