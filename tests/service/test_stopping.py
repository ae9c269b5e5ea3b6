import shutil
import subprocess
import sys

from helpers import EXAMPLE

from doorstep.bench.watching import free_port

OVERLOADED = """
import os, signal, numpy
from doorstep.cli import main
from doorstep.delivery.judge import Judge
from doorstep.service import station

def endless(judge, footage):
    os.kill(os.getpid(), signal.SIGTERM)
    while True:
        judge._model.action(numpy.zeros((16, 112, 112, 5), numpy.uint8))

Judge.verdicts, station._STOP_CAMERAS_S = endless, 0.1
main()
"""


def test_a_camera_that_cannot_finish_in_time_is_named_and_the_service_still_ends_cleanly(tmp_path):
    (tmp_path / "clips").mkdir()
    shutil.copyfile(EXAMPLE, tmp_path / "clips/a.mp4")
    command = [sys.executable, "-c", OVERLOADED, "watch", "clips", "--port", str(free_port())]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr[-200:]
    assert "door: still busy" in result.stderr
