"""What a file can't make Doorstep do."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from footage import delivery
from helpers import ffmpeg
from servers import free_port, program

from doorstep.bench.measuring import measure_command
from doorstep.core.errors import VideoError
from doorstep.video.pictures import open_pictures


@pytest.mark.parametrize("name", ["a.h264", "a.mp4", "folder/1.jpg"])
def test_a_huge_frame_is_refused_before_room_is_made_for_it(tmp_path, name):
    (path := tmp_path / name).parent.mkdir(exist_ok=True)
    ffmpeg("-f", "lavfi", "-i", "color=s=10000x5000", "-frames:v", 1, "-preset", "ultrafast", "-threads", 1, path)
    script = (
        "import sys, doorstep.video.pictures as p\n"
        "try: p.open_pictures(sys.argv[1])\n"
        "except p.VideoError as error: print(error)"
    )
    cost = measure_command([sys.executable, "-c", script, tmp_path / name.partition("/")[0]])
    assert "8192x4608" in cost.output
    assert cost.peak_mb < 130


def test_a_pipe_is_refused_and_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.mp4")
    with pytest.raises(VideoError, match="not a regular file"):
        open_pictures(tmp_path / "a.mp4")


@pytest.mark.parametrize("command", ["scan --out out", "spot --model street"])
def test_no_file_opens_another_or_the_network_and_nothing_is_connected_to(tmp_path, command):
    ffmpeg("-f", "lavfi", "-i", "testsrc2=s=64x48:d=1", tmp_path / "private.ts")
    url = f"127.0.0.1:{free_port()}"
    lures = {
        "concat.mp4": "ffconcat version 1.0\nfile private.ts\n",
        "list.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nprivate.ts\n#EXTINF:1,\nhttp://{url}/a.ts\n",
        "session.sdp": f"v=0\nc=IN IP4 127.0.0.1\nm=video {url.partition(':')[2]} RTP/AVP 96\n",
        "concat:private.ts": "text",
    }
    for name, text in lures.items():
        (tmp_path / name).write_text(text)
    delivery(tmp_path / "a.mp4", rate=5)
    inputs = [["a.mp4", *lures]] if "scan" in command else [["a.mp4"], ["concat.mp4"]]
    strace = [program("strace"), "-f", "--seccomp-bpf", "-e", "trace=%network,open,openat", "-A", "-o", "trace"]
    errors = ""
    for names in inputs:
        call = [*strace, sys.executable, "-m", "doorstep", *command.split(), *names]
        errors += subprocess.run(call, cwd=tmp_path, capture_output=True, text=True).stderr
    assert errors.count("not a video file") == sum(map(len, inputs)) - 1
    trace = (tmp_path / "trace").read_text()
    assert '"a.mp4"' in trace
    assert not re.findall(r'.*(?:"(?:\./)?private\.ts"|connect\(|sendto\(|bind\().*', trace)


def test_odd_names_stay_text(tmp_path):
    video = delivery(tmp_path / "a.mp4", rate=5)
    names = ["=1+1 'a' \"b\" é%03d%s.mp4", "-<script>&.mp4", "http:a.mp4", "a\nb\x1b[2J.mp4", os.fsdecode(b"\xff.mp4")]
    for name in names:
        shutil.copy(video, tmp_path / name)

    def scan(*options, encoding="utf-8"):
        call = [sys.executable, "-m", "doorstep", "scan", *options, "--", *names]
        return subprocess.check_output(
            call, cwd=tmp_path, env=os.environ | {"COLUMNS": "200", "PYTHONIOENCODING": encoding}
        ).decode()

    assert {json.loads(line)["source"] for line in scan("--json").splitlines()} == set(names)
    assert "\\xe9%03d" in scan(encoding="ascii")
    table = scan("--out", "out 100%d")
    assert all(name in table for name in names[:3])
    assert "\x1b" not in table
    page = (tmp_path / "out 100%d/index.html").read_text("utf-8")
    assert "-&lt;script&gt;&amp;.mp4" in page
    assert len(list((tmp_path / "out 100%d").glob("*.mp4"))) == len(names)
