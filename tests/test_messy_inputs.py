"""Inputs that broke other tools. Each goes through `scan`, `spot` and `watch`."""

import random
import shutil
import struct
import subprocess
import sys
import uuid
from itertools import pairwise

import pytest
from footage import DELIVERED_S, H264, HEVC, alerted, delivery
from helpers import ffmpeg
from servers import wait_for
from watching import query, write_config

import doorstep
from doorstep.core.events import ALERTS
from doorstep.report.media import clip_name
from doorstep.service import config
from doorstep.service.cameras import inbox
from doorstep.service.station import Station
from doorstep.video.reader import VideoReader

PARCEL = (150 / 320, 175 / 240)


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    folder = tmp_path_factory.mktemp("station")
    cameras = {"front": {"folder": "front"}, "sideways": {"folder": "sideways", "rotate": 270}}
    for name in cameras:
        (folder / name).mkdir()
    with pytest.MonkeyPatch.context() as patch:
        for name in ("QUIET_S", "LONG_QUIET_S", "DAMAGED_QUIET_S"):
            patch.setattr(inbox, name, 0.1)
        with Station(config.load(write_config(folder, cameras=cameras))) as station:
            yield station


@pytest.fixture
def verdicts(station, tmp_path):
    """The events that `scan` and `watch` agree on. Their clips must play, and `spot` must see the courier at each."""

    def verdicts(video, camera="front", longest_s=20):
        store, name = station.store, f"{uuid.uuid4().hex}{video.suffix}"
        shutil.copy(video, tmp_path / name).replace(station.config.cameras[camera].folder / name)
        events = doorstep.scan(video, out=tmp_path / "out", config=store.folder.parent / "doorstep.yaml", camera=camera)
        spotted = list(doorstep.spot(video, "street", rotate=station.config.cameras[camera].rotate))
        assert all(a.frame < b.frame and a.time_s < b.time_s for a, b in pairwise(spotted))
        assert all(event.end_s - event.start_s < longest_s for event in events)
        for event in events:
            if event.box_xywh:
                x, _, width, _ = event.box_xywh
                boxes = [box for each in spotted if abs(each.time_s - event.time_s) < 1.5 for box in each.xyxy]
                assert any(left < x + width and x < right for left, _, right, _ in boxes)

        wait_for(lambda: name in str(query(store.folder, "SELECT path FROM scanned")), "the folder's scan")
        watched = [each.event for each in store.timeline([*ALERTS, "unsure"], 100) if each.event.source == name]
        assert alerted(watched[::-1]) == alerted(events)
        clips = [store.clip_path(each.id) for each in watched if each.box_xywh]
        clips += [tmp_path / "out" / clip_name(each) for each in events if each.box_xywh]
        for clip in clips:
            with VideoReader(clip) as saved:
                assert saved.codec == "h264" and 8 < saved.duration_s < longest_s + 10
        return events

    return verdicts


@pytest.fixture
def check(verdicts):
    def check(video, time_s=1 + DELIVERED_S):
        events = verdicts(video)
        assert alerted(events) == [("delivery", pytest.approx(time_s, abs=1))]
        with VideoReader(video) as reader:
            x, y, _, _ = next(event.box_xywh for event in events if event.box_xywh)
            assert (x / reader.size_wh[0], y / reader.size_wh[1]) == pytest.approx(PARCEL, abs=0.05)

    return check


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


@pytest.mark.parametrize(
    ("name", "encoding", "size", "rate"),
    [
        ("a.mp4", "-c:v libx264 -preset ultrafast -g 10", "3840:2160", 5),
        ("a.mkv", H264, "320:240", 60),
        ("a.mov", H264, "1280:720", 7.5),
        ("a.avi", "-c:v mpeg4 -q:v 3", "640:480", 12),
        ("a.ts", f"{H264} -bf 2", "320:240", 29.97),
        ("a.webm", "-c:v libvpx -deadline realtime -cpu-used 8 -b:v 500k", "320:240", 15),
        ("a.gif", "", "320:240", 10),
        ("a.h264", f"{H264} -bf 3", "320:240", 15),
        ("a.hevc", f"{HEVC} -crf 22", "320:240", 8),
        ("odd.mkv", f"{H264} -pix_fmt yuv444p", "321:241", 10),
        ("ten-bit.mp4", f"{H264} -pix_fmt yuv420p10le", "320:240", 10),
        ("mjpeg.avi", "-c:v mjpeg -q:v 4", "320:240", 10),
    ],
)
def test_one_scene_in_any_container_size_and_rate_gives_one_verdict(check, tmp_path, name, encoding, size, rate):
    check(delivery(tmp_path / name, encoding, size=size, rate=rate))


@pytest.mark.parametrize(
    ("then", "encoding"),
    [
        ("select='lt(mod(t,4),2)+not(mod(n,3))'", f"{H264} -bf 2 -fps_mode vfr"),
        ("scale=200:240,setsar=1.6", H264),
    ],
    ids=["variable rate", "wide pixels"],
)
def test_uneven_time_and_pixels(check, tmp_path, then, encoding):
    check(delivery(tmp_path / "a.mp4", encoding, then=then, rate=15))


def test_portrait(verdicts, tmp_path):
    events = verdicts(delivery(tmp_path / "a.mp4", size="480:360", then="crop=202:360"))
    assert alerted(events) == [("delivery", pytest.approx(1 + DELIVERED_S, abs=1))]


def test_rotation_in_the_metadata(check, tmp_path):
    video = delivery(tmp_path / "a.mp4", then="transpose=clock")
    plain, turned = (
        struct.pack(">9i", *(x << 16 for x in (a, b, 0, c, d, 0, 0, 0, 2**14)))
        for a, b, c, d in ((1, 0, 0, 1), (0, -1, 1, 0))
    )
    head, _, tail = video.read_bytes().rpartition(plain)  # the track's display matrix
    video.write_bytes(head + turned + tail)
    check(video)


def test_sideways_pixels_and_a_rotate_setting(verdicts, tmp_path):
    events = verdicts(delivery(tmp_path / "a.mp4", then="transpose=clock"), "sideways")
    assert alerted(events) == [("delivery", pytest.approx(1 + DELIVERED_S, abs=1))]


@pytest.mark.parametrize("sound", ["pcm_alaw", "pcm_mulaw"])
def test_sound_that_mp4_cannot_hold(check, tmp_path, sound):
    inputs = ("-i", delivery(tmp_path / "mute.mp4"), "-f", "lavfi", "-i", "sine=d=15:r=8000")
    check(ffmpeg(*inputs, "-c:v", "copy", "-c:a", sound, tmp_path / "a.mov"))


@pytest.mark.parametrize(("leap_s", "at_s", "shown_s"), [(600, 3, 600), (600, 9, 0), (20000, 3, 0), (-500, 4, 0)])
def test_timestamps_that_leap_or_restart_during_a_visit(check, tmp_path, leap_s, at_s, shown_s):
    whole = delivery(tmp_path / "whole.mp4", f"{H264} -g 10")
    first = ffmpeg("-i", whole, "-t", at_s, "-c", "copy", "-output_ts_offset", 1000, tmp_path / "1.ts")
    rest = ffmpeg("-ss", at_s, "-i", whole, "-c", "copy", "-output_ts_offset", 1000 + at_s + leap_s, tmp_path / "2.ts")
    check(joined(tmp_path / "a.ts", first, rest), 1 + DELIVERED_S + shown_s)


def test_the_size_changes_during_a_visit(check, tmp_path):
    first = delivery(tmp_path / "1.h264", cut="trim=0:3", idle_s=(1, 0))
    rest = delivery(tmp_path / "2.h264", cut="trim=3:12,setpts=PTS-STARTPTS", idle_s=(0, 2), size="640:480")
    check(joined(tmp_path / "a.h264", first, rest))


def test_the_shape_changes_while_a_parcel_waits(check, tmp_path):
    first = delivery(tmp_path / "1.h264", idle_s=(1, 12))
    rest = delivery(
        tmp_path / "2.h264", cut="trim=11.5:12,setpts=PTS-STARTPTS", idle_s=(0, 12), then="crop=320:180:0:0"
    )
    check(joined(tmp_path / "a.h264", first, rest))


@pytest.mark.parametrize("encoding", [H264, f"{HEVC} -crf 22"], ids=["H.264", "HEVC"])
def test_corrupt_frames_raise_no_alert_and_hide_none(verdicts, tmp_path, encoding):
    video = delivery(tmp_path / "a.ts", encoding, idle_s=(20, 2), then="noise=c0s=5:c0f=t")
    data, dice = bytearray(video.read_bytes()), random.Random(0)
    for _ in range(12):
        at = 188 * dice.randrange(len(data) // 188 // 10, len(data) // 188 // 2)
        data[at + 30 : at + 188] = dice.randbytes(158)
    video.write_bytes(data)
    found = alerted(verdicts(video, longest_s=25))  # Damage is motion, and the courier's visit may join on to it.
    # HEVC's decoder neither marks nor hides most damage, which can pass for a visitor too close to make out.
    found = [each for each in found if each[0] != "unsure" or encoding == H264]
    assert found == [("delivery", pytest.approx(20 + DELIVERED_S, abs=1))]


@pytest.mark.parametrize("suffix", ["ts", "h264"])
def test_a_start_between_key_frames(check, tmp_path, suffix):
    whole = delivery(tmp_path / "whole.mp4", idle_s=(3, 2))
    late = ffmpeg("-i", whole, "-ss", 0.7, "-c", "copy", "-copyinkf", tmp_path / f"a.{suffix}")
    check(late)


def test_cover_art_sound_and_subtitles(check, tmp_path):
    cover = ffmpeg("-f", "lavfi", "-i", "testsrc2=s=800x800", "-frames:v", 1, tmp_path / "cover.jpg")
    (words := tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nFront door\n")
    inputs = ("-i", cover, "-f", "lavfi", "-i", "sine=d=15", "-i", words, "-i", delivery(tmp_path / "plain.mp4"))
    tracks = "-map 0 -map 1 -map 2 -map 3 -c:v copy -c:s mov_text -disposition:v:0 attached_pic -timecode 01:00:00:00"
    check(ffmpeg(*inputs, *tracks.split(), tmp_path / "a.mp4"))


def test_the_switch_to_night_and_back_is_no_event(verdicts, tmp_path):
    night = "hue=s=0:enable='between(t,6,14)',lutyuv=y=val*0.6:enable='between(t,6,14)',noise=c0s=5:c0f=t"
    video = delivery(tmp_path / "a.mp4", cut="trim=11.5:12,setpts=PTS-STARTPTS", idle_s=(0, 22), then=night)
    assert alerted(verdicts(video)) == []


@pytest.mark.skipif(sys.platform == "win32", reason="a limit on the size of files stands in for the full disk")
@pytest.mark.parametrize(
    "command", ["scan --json --out out", "spot --model street --out b.mp4", "spot --model street --mot b.txt"]
)
def test_a_full_disk_is_named_in_one_line(tmp_path, command):
    video = delivery(tmp_path / "a.mp4", rate=5)
    limited = ["sh", "-c", 'ulimit -f 1 && exec "$@"', "sh", sys.executable, "-B", "-m", "doorstep"]
    result = subprocess.run([*limited, *command.split(), video], cwd=tmp_path, capture_output=True, text=True)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and "file too large" in line
