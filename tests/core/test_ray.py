import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from footage import delivery
from helpers import doorstep
from servers import free_port, listening, wait_for

from doorstep.datasets.manifest import read_manifest


@contextmanager
def node(environment, *options):
    command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--num-cpus=1", *options]
    command += ["--node-ip-address=127.0.0.1", "--object-store-memory=80000000", "--disable-usage-stats"]
    process = subprocess.Popen(command, env=environment, start_new_session=True, stdout=subprocess.DEVNULL)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def holders(videos):
    """The environments of the processes that have one of the videos open."""
    for descriptor in Path("/proc").glob("[0-9]*/fd/*"):
        with suppress(OSError):
            if descriptor.readlink() in videos:
                yield (descriptor.parents[1] / "environ").read_bytes()


@pytest.mark.skipif(sys.platform != "linux", reason="looks into /proc")
def test_a_cluster_scans_though_a_node_is_killed_and_renders(tmp_path):
    first = delivery(tmp_path / "0.mp4")
    videos = [first, *(tmp_path / f"{index}.mp4" for index in range(1, 8))]
    for video in videos[1:]:
        video.write_bytes(first.read_bytes())
    # Without this file, Ray's head asks the clouds' metadata addresses where it is, even with statistics off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("max_workers: 1\n")
    port = free_port()
    address = f"127.0.0.1:{port}"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as sockets:  # Their paths must be short.
        loopback = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0", "RAY_TMPDIR": sockets}
        quick = {"RAY_health_check_period_ms": "1000", "RAY_health_check_initial_delay_ms": "0"}
        environment = os.environ | loopback | quick | {"HOME": str(tmp_path), "RAY_process_group_cleanup_enabled": "0"}
        with node(environment, "--head", f"--port={port}", "--include-dashboard=false"):
            wait_for(
                lambda: listening(port) and list(Path(sockets).glob("ray/session_2*/sockets/raylet")), "the head", 120
            )
            with node(environment | {"DOOMED": "1", "SPT_NOENV": "1"}, f"--address={address}") as doomed:
                wait_for(lambda: list(Path(sockets).glob("ray/session_2*/sockets/raylet.1")), "the second node", 120)
                command = [sys.executable, "-m", "doorstep", "scan", ".", "--json", "--ray", address, "--out", "out"]
                with subprocess.Popen(command, env=environment, cwd=tmp_path, stdout=subprocess.PIPE) as scan:
                    wait_for(
                        lambda: any(b"DOOMED=1" in each for each in holders(videos)), "work on the second node", 120
                    )
                    os.killpg(doomed.pid, signal.SIGKILL)
                    events = [json.loads(line) for line in scan.communicate(timeout=240)[0].splitlines()]
            rendered = doorstep("synth", tmp_path / "scenes", "--count", 1, "--fps", 2, "--ray", address, **environment)
    assert scan.returncode == 0
    assert [event["source"] for event in events if event["label"] == "delivery"] == [video.name for video in videos]
    assert len(list((tmp_path / "out").glob("*.mp4"))) == len(videos)
    assert rendered.returncode == 0, rendered.stderr
    assert read_manifest(tmp_path / "scenes/manifest.csv")[0].video.exists()


@pytest.mark.parametrize(("address", "cause"), [("local", "HOST:PORT"), ("127.0.0.1:{port}", "connection refused")])
def test_a_cluster_that_is_not_there_is_one_line(tmp_path, address, cause):
    (video := tmp_path / "a.mp4").touch()
    result = doorstep("scan", video, "--ray", address.format(port=free_port()))
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
