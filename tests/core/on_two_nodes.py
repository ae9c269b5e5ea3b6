"""Scans a folder on a Ray cluster of two nodes, kills one at work, and renders a scene on the other.

Run it in new network and mount namespaces: Ray has no setting that keeps it from asking a name server.
"""

import fcntl
import os
import secrets
import socket
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

SET_INTERFACE_FLAGS, UP = 0x8914, 1


def has_a_video_open(raylet):
    with suppress(OSError):
        for workers in Path(f"/proc/{raylet}/task").glob("*/children"):
            for worker in workers.read_text().split():
                if any(each.readlink().suffix == ".mp4" for each in Path(f"/proc/{worker}/fd").iterdir()):
                    return True
    return False


with socket.socket() as control:
    fcntl.ioctl(control, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))

with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
    Path(home, "resolv.conf").write_text("nameserver 127.0.0.1\n")
    subprocess.run(["mount", "--bind", f"{home}/resolv.conf", "/etc/resolv.conf"], check=True)
    # Without this file, Ray's head asks the clouds' metadata addresses where it is, even with statistics off.
    Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 1\n")
    os.environ.update(
        HOME=home,
        RAY_TMPDIR=home,
        RAY_USAGE_STATS_ENABLED="0",
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",  # Listen on loopback only.
        RAY_health_check_period_ms="500",
        RAY_AUTH_MODE="token",
        RAY_AUTH_TOKEN=secrets.token_hex(),
    )
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    try:
        small = {"num_cpus": 1, "object_store_memory": 80 * 2**20, "include_dashboard": False}
        _, doomed = (cluster.add_node(**small) for _ in range(2))
        doorstep, ray = [sys.executable, "-m", "doorstep"], ["--ray", cluster.address]
        scanning = [*doorstep, "scan", ".", "--json", "--out", "out", *ray]
        with Path("events").open("w") as events, subprocess.Popen(scanning, stdout=events) as scan:
            while not has_a_video_open(doomed.all_processes["raylet"][0].process.pid):
                assert scan.poll() is None, "the second node got no work"
                time.sleep(0.05)
            cluster.remove_node(doomed, allow_graceful=False)
        assert scan.returncode == 0
        subprocess.run([*doorstep, "synth", "scenes", "--count", "1", "--fps", "2", *ray], check=True)
    finally:
        cluster.shutdown()
