"""Doorstep as users install it: outside the checkout, and without extras."""

import os
import subprocess
import sys
import tomllib

import pytest
from footage import delivery
from helpers import ROOT
from servers import free_port, wait_for

OUTSIDE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run(folder, sys.executable, "-m", "build", "--wheel", "--outdir", ".", ROOT)
    run(folder, sys.executable, "-m", "venv", "--without-pip", "env")
    install(folder, *folder.glob("*.whl"))
    (folder / "inbox").mkdir()
    delivery(folder / "inbox/a.mp4", rate=5)
    return folder


def run(folder, *command, status=0):
    result = subprocess.run(command, cwd=folder, env=OUTSIDE, capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result


def install(folder, *what):
    run(folder, sys.executable, "-m", "pip", "--python", "env/bin/python", "install", "--no-compile", *what)


def test_a_wheel_scans_a_real_clip(data, home):
    scanned = run(home, "env/bin/doorstep", "scan", data / "doors/clips/doorbell_courier_stack.mp4", "--out", "out")
    assert "1 delivery" in scanned.stdout
    assert (home / "out/index.html").exists()


def test_a_wheel_spots(home):
    run(home, "env/bin/doorstep", "spot", "inbox/a.mp4", "--model", "street", "--mot", "a.txt")
    assert (home / "a.txt").read_text()


def test_a_wheel_watches(home):
    command = ["env/bin/doorstep", "watch", "inbox", "--port", str(free_port())]
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(command, cwd=home, env=OUTSIDE, stdout=log, stderr=log) as service,
    ):
        try:
            wait_for(lambda: list(home.glob("doorstep-data/**/*.mp4")), "a clip", 180)
        finally:
            service.terminate()
    assert service.returncode == 0
    assert "delivery" in (home / "log").read_text()


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("synth scenes", "train"),
        ("bench classifier", "train"),
        ("scan inbox --device openvino", "openvino"),
        ("scan inbox --ray 127.0.0.1:1", "ray"),
    ],
)
def test_a_missing_extra_is_named(home, command, extra):
    [line] = run(home, "env/bin/doorstep", *command.split(), status=1).stderr.splitlines()
    assert f"[{extra}]" in line


def test_an_install_from_a_git_url_scans(home):
    install(home, "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}")
    assert "1 delivery" in run(home, "env/bin/doorstep", "scan", "inbox").stdout


@pytest.mark.long
@pytest.mark.parametrize(
    "platforms",
    ["manylinux_2_28_aarch64 manylinux_2_27_aarch64 manylinux2014_aarch64", "macosx_14_0_arm64", "win_amd64"],
)
def test_the_base_install_has_wheels_elsewhere(tmp_path, platforms):
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    targets = [f"--platform={each}" for each in platforms.split()]
    run(tmp_path, sys.executable, "-m", "pip", "download", "--only-binary=:all:", *targets, *needs)


@pytest.mark.long
def test_scan_spot_and_watch_call_nothing_that_windows_lacks(tmp_path):
    packages = ("src/doorstep/api", "src/doorstep/service")
    run(ROOT, sys.executable, "-m", "mypy", "--platform", "win32", "--cache-dir", tmp_path, *packages)
