"""Real servers for tests, on loopback: mediamtx as the camera, and mosquitto as the broker."""

import base64
import hashlib
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import quote

import pytest

_SEARCH = os.pathsep.join([os.environ["PATH"], str(Path(__file__).parents[1] / ".tools/bin"), "/usr/sbin"])


def program(name):
    """Where a program is. CI always has it."""
    found = shutil.which(name, path=_SEARCH)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} isn't installed; `make test` installs it")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=60):
    """The first true result of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.1)
    return result


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class _Server:
    """Runs inside a `with`. It can be stopped and started again on the same port."""

    def __init__(self, folder, name):
        self.port = free_port()
        self._folder = Path(folder) / f"{name}-{self.port}"
        self._folder.mkdir(parents=True)
        self.log = self._folder / "log"
        self._command, self._processes = [], []

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._run(self._command)
        wait_for(lambda: listening(self.port), f"{self._command[0]} to listen")

    def stop(self):
        while self._processes:
            process = self._processes.pop()
            process.kill()
            process.wait()

    def freeze(self):
        """Keep every connection open, and answer none."""
        self._processes[0].send_signal(signal.SIGSTOP)

    def thaw(self):
        self._processes[0].send_signal(signal.SIGCONT)

    def _run(self, command):
        with self.log.open("ab") as log:
            process = subprocess.Popen(command, cwd=self._folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self._processes.append(process)
        return process


class Mediamtx(_Server):
    """An RTSP server. With a `password`, readers must log in as `viewer`."""

    def __init__(self, folder, password=None):
        super().__init__(folder, "mediamtx")
        self._password = password
        reader = {"user": "any"}
        if password:  # Only a hash may hold any character.
            digest = base64.b64encode(hashlib.sha256(password.encode()).digest()).decode()
            reader = {"user": "viewer", "pass": f"sha256:{digest}"}
        settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp"],
            "writeQueueSize": 8192,
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                reader | {"permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": {}},
        }
        (self._folder / "mediamtx.yml").write_text(json.dumps(settings))
        self._command = [program("mediamtx"), "mediamtx.yml"]

    def url(self, path="door"):
        login = f"viewer:{quote(self._password, safe='')}@" if self._password else ""
        return f"rtsp://{login}127.0.0.1:{self.port}/{path}"

    def play(self, clip, path="door", *, speed=1, loop=False):
        """Publish a clip's packets as they are. Returns ffmpeg's process, once the stream can be read."""
        ready = f"[path {path}] stream is available"
        before = self.log.read_text().count(ready)
        source = ["-readrate", str(speed), "-stream_loop", "-1" if loop else "0", "-i", str(Path(clip).resolve())]
        target = ["-c", "copy", "-f", "rtsp", "-rtsp_transport", "tcp", f"rtsp://127.0.0.1:{self.port}/{path}"]
        feed = self._run([program("ffmpeg"), "-v", "error", *source, *target])
        wait_for(lambda: self.log.read_text().count(ready) > before, f"{clip} to be published")
        return feed

    def readers(self, path="door"):
        """How many have begun to read so far."""
        return self.log.read_text().count(f"is reading from path '{path}'")


class Mosquitto(_Server):
    """An MQTT broker. With a `password`, clients must log in as `doorstep`. With `tls`, they must trust `ca_file`."""

    def __init__(self, folder, password=None, tls=False):
        super().__init__(folder, "mosquitto")
        self.password, self.ca_file = password, self._folder / "ca.pem" if tls else None
        # Started by root, it would become another user, who can't read this folder.
        lines = [f"listener {self.port} 127.0.0.1", "user root", f"allow_anonymous {str(not password).lower()}"]
        if password:
            command = [program("mosquitto_passwd"), "-c", "-b", "passwords", "doorstep", password]
            subprocess.run(command, cwd=self._folder, check=True)
            lines.append("password_file passwords")
        if tls:
            request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem"
            names = "-subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
            command = [program("openssl"), *request.split(), *names.split()]
            subprocess.run(command, cwd=self._folder, check=True, capture_output=True)
            lines += ["certfile ca.pem", "keyfile key.pem"]
        (self._folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")
        self._command = [program("mosquitto"), "-c", "mosquitto.conf"]
