import subprocess
import sys

from helpers import ROOT


def test_an_installed_wheel_scans_a_real_clip_without_the_checkout(data, tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT).check_returncode()
    run(sys.executable, "-m", "venv", "env").check_returncode()
    run("env/bin/pip", "install", "--no-compile", *tmp_path.glob("*.whl")).check_returncode()

    scanned = run("env/bin/doorstep", "scan", data / "doors/clips/doorbell_courier_stack.mp4", "--out", "out")
    assert scanned.returncode == 0
    assert "1 delivery" in scanned.stdout
    assert (tmp_path / "out/index.html").exists()

    without_extra = run("env/bin/doorstep", "synth", "scenes")
    assert without_extra.returncode == 1
    assert "'.[train]'" in without_extra.stderr
