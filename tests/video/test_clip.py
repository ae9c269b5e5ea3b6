import subprocess
import tempfile

import cv2
import numpy as np
import pytest
from footage import H264, HEVC
from helpers import ffmpeg

from doorstep.video import tape
from doorstep.video.clip import Clip
from doorstep.video.reader import VideoReader

PATTERN = ("-f", "lavfi", "-i", "testsrc2=s=160x96:r=10:d=12")


def cut(video, rotate=0, keep_from_s=0):
    held = tape.Tape()
    with VideoReader(video) as reader:
        reader.rotate(rotate)
        for packet in reader.packets():
            held.add(packet, keep_from_s)
    return Clip(reader.track, held.span(4.95, 9.05), 4.95, 9.05)


def pictures(video, rotate=0):
    with VideoReader(video) as reader:
        reader.rotate(rotate)
        return [each.bgr() for each in reader.pictures()]


@pytest.mark.parametrize(
    ("encoding", "rotate", "remuxed"),
    [
        (f"{H264} a.mp4", 0, True),
        (f"{H264} -bf 3 a.mkv", 0, True),
        (f"{H264} a.mp4", 90, False),
        (f"{H264} -bf 3 -x264-params open-gop=1 a.ts", 0, True),
        (f"{H264} -g 600 a.h264", 0, True),
        (f"-f lavfi -i sine=d=12:r=8000 -c:a pcm_alaw {H264} a.mkv", 0, True),
        (f"-f lavfi -i sine=d=12:r=8000 -c:a pcm_mulaw {H264} a.avi", 0, True),
        (f"{H264} -bf 3 a.avi", 0, False),
        (f"{H264} -pix_fmt yuv420p10le a.mp4", 0, False),
        (f"{HEVC} a.mp4", 270, False),
        ("-c:v mjpeg -q:v 3 a.avi", 0, False),
    ],
)
def test_a_clip_shows_its_span_as_h264_that_browsers_play(tmp_path, encoding, rotate, remuxed):
    *options, name = encoding.split()
    video = ffmpeg(*PATTERN, *options, tmp_path / name)
    clip = cut(video, rotate)
    clip.save(saved := tmp_path / "clip.mp4")
    assert clip.remuxable == remuxed
    probe = ["ffprobe", "-v", "error", "-show_entries", "stream=codec_name,pix_fmt", "-of", "default=nw=1:nk=1", saved]
    assert subprocess.check_output(probe, stderr=subprocess.STDOUT, text=True).split() == ["h264", "yuv420p"]
    shown, source = pictures(saved), pictures(video, rotate)[50:91]
    assert 41 <= len(shown) <= 44
    assert max(cv2.absdiff(a, b).mean() for a, b in zip(shown, source, strict=False)) <= (0 if remuxed else 6)
    assert np.array_equal(clip.still(), source[0])


def test_past_its_memory_the_tape_uses_a_file_and_on_a_full_disk_loses_only_the_oldest(tmp_path, monkeypatch):
    video = ffmpeg(*PATTERN, *H264.split(), tmp_path / "a.mp4")
    cut(video).save(tmp_path / "held.mp4")
    monkeypatch.setattr(tape, "MOST_HELD_BYTES", video.stat().st_size // 2)
    (spilled := cut(video)).save(tmp_path / "spilled.mp4")
    assert isinstance(spilled.packets[0].data, tuple)
    assert (tmp_path / "spilled.mp4").read_bytes() == (tmp_path / "held.mp4").read_bytes()

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    cut(video).save(tmp_path / "short.mp4")
    assert 5 < len(pictures(tmp_path / "short.mp4")) < 41


def test_the_tape_keeps_no_more_than_it_is_told_to(tmp_path):
    clip = cut(ffmpeg(*PATTERN, *H264.split(), tmp_path / "a.mp4"), keep_from_s=7)
    assert clip.packets[0].time_s == pytest.approx(6)


def test_a_clip_that_cannot_be_written_raises_an_os_error(tmp_path):
    with pytest.raises(OSError, match="absent"):
        cut(ffmpeg(*PATTERN, tmp_path / "a.mp4")).save(tmp_path / "absent/clip.mp4")


def test_a_clip_in_which_the_size_changes_is_encoded_anew(tmp_path):
    parts = [ffmpeg(*PATTERN, "-t", 6, "-s", s, *H264.split(), tmp_path / f"{s}.h264") for s in ("160x96", "320x192")]
    (video := tmp_path / "a.h264").write_bytes(b"".join(each.read_bytes() for each in parts))
    assert not cut(video).remuxable
