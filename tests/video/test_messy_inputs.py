"""Inputs that broke other tools. Each goes through the pipeline of `scan` and `watch`, and the frames of `spot`."""

import random
import struct
from itertools import pairwise

import pytest
from footage import DELIVERED_S, H264, HEVC, alerted, delivery, watch
from helpers import ffmpeg

from doorstep.video.pictures import open_pictures
from doorstep.video.reader import VideoReader

PARCEL = (150 / 320, 175 / 240)


def check(model, video, time_s=1 + DELIVERED_S):
    events, recordings, _ = watch(model, video)
    assert alerted(events) == [("delivery", pytest.approx(time_s, abs=1))]
    assert all(event.end_s - event.start_s < 20 for event in events)
    with open_pictures(video) as reader:
        width, height = reader.size_wh
        pictures = [(each.index, each.time_s, each.grey((8, 8)).shape) for each in reader.pictures()]
    assert all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(pictures))
    x, y, _, _ = next(event.box_xywh for event in events if event.box_xywh)
    assert (x / width, y / height) == pytest.approx(PARCEL, abs=0.05)
    next(each for each in recordings if each.events[0].label == "delivery").clip.save(
        clip := video.with_name("clip.mp4")
    )
    with VideoReader(clip) as saved:
        assert 8 < saved.duration_s < 30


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
def test_one_scene_in_any_container_size_and_rate_gives_one_verdict(model, tmp_path, name, encoding, size, rate):
    check(model, delivery(tmp_path / name, encoding, size=size, rate=rate))


@pytest.mark.parametrize(
    ("then", "encoding"),
    [
        ("select='lt(mod(t,4),2)+not(mod(n,3))'", f"{H264} -bf 2 -fps_mode vfr"),
        ("scale=200:240,setsar=1.6", H264),
    ],
    ids=["variable rate", "wide pixels"],
)
def test_uneven_time_and_pixels(model, tmp_path, then, encoding):
    check(model, delivery(tmp_path / "a.mp4", encoding, then=then, rate=15))


def test_portrait(model, tmp_path):
    events, _, _ = watch(model, delivery(tmp_path / "a.mp4", size="480:360", then="crop=202:360"))
    assert alerted(events) == [("delivery", pytest.approx(1 + DELIVERED_S, abs=1))]


def test_rotation_in_the_metadata(model, tmp_path):
    video = delivery(tmp_path / "a.mp4", then="transpose=clock")
    plain, turned = (
        struct.pack(">9i", *(x << 16 for x in (a, b, 0, c, d, 0, 0, 0, 2**14)))
        for a, b, c, d in ((1, 0, 0, 1), (0, -1, 1, 0))
    )
    head, _, tail = video.read_bytes().rpartition(plain)  # the track's display matrix
    video.write_bytes(head + turned + tail)
    check(model, video)


@pytest.mark.parametrize(("leap_s", "at_s", "shown_s"), [(600, 3, 600), (600, 9, 0), (20000, 3, 0), (-500, 4, 0)])
def test_timestamps_that_leap_or_restart_during_a_visit(model, tmp_path, leap_s, at_s, shown_s):
    whole = delivery(tmp_path / "whole.mp4", f"{H264} -g 10")
    first = ffmpeg("-i", whole, "-t", at_s, "-c", "copy", "-output_ts_offset", 1000, tmp_path / "1.ts")
    rest = ffmpeg("-ss", at_s, "-i", whole, "-c", "copy", "-output_ts_offset", 1000 + at_s + leap_s, tmp_path / "2.ts")
    check(model, joined(tmp_path / "a.ts", first, rest), 1 + DELIVERED_S + shown_s)


def test_the_size_changes_during_a_visit(model, tmp_path):
    first = delivery(tmp_path / "1.h264", cut="trim=0:3", idle_s=(1, 0))
    rest = delivery(tmp_path / "2.h264", cut="trim=3:12,setpts=PTS-STARTPTS", idle_s=(0, 2), size="640:480")
    check(model, joined(tmp_path / "a.h264", first, rest))


def test_the_shape_changes_while_a_parcel_waits(model, tmp_path):
    first = delivery(tmp_path / "1.h264", idle_s=(1, 12))
    rest = delivery(
        tmp_path / "2.h264", cut="trim=11.5:12,setpts=PTS-STARTPTS", idle_s=(0, 12), then="crop=320:180:0:0"
    )
    check(model, joined(tmp_path / "a.h264", first, rest))


@pytest.mark.parametrize("encoding", [H264, f"{HEVC} -crf 22"], ids=["H.264", "HEVC"])
def test_corrupt_frames_raise_no_alert_and_hide_none(model, tmp_path, encoding):
    video = delivery(tmp_path / "a.ts", encoding, idle_s=(20, 2), then="noise=c0s=5:c0f=t")
    data, dice = bytearray(video.read_bytes()), random.Random(0)
    for _ in range(12):
        at = 188 * dice.randrange(len(data) // 188 // 10, len(data) // 188 // 2)
        data[at + 30 : at + 188] = dice.randbytes(158)
    video.write_bytes(data)
    found = alerted(watch(model, video)[0])
    # HEVC's decoder neither marks nor hides most damage, which can pass for a visitor too close to make out.
    found = [each for each in found if each[0] != "unsure" or encoding == H264]
    assert found == [("delivery", pytest.approx(20 + DELIVERED_S, abs=1))]


@pytest.mark.parametrize("suffix", ["ts", "h264"])
def test_a_start_between_key_frames(model, tmp_path, suffix):
    whole = delivery(tmp_path / "whole.mp4", idle_s=(3, 2))
    late = ffmpeg("-i", whole, "-ss", 0.7, "-c", "copy", "-copyinkf", tmp_path / f"a.{suffix}")
    check(model, late)


def test_cover_art_sound_and_subtitles(model, tmp_path):
    cover = ffmpeg("-f", "lavfi", "-i", "testsrc2=s=800x800", "-frames:v", 1, tmp_path / "cover.jpg")
    (words := tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nFront door\n")
    inputs = ("-i", cover, "-f", "lavfi", "-i", "sine=d=15", "-i", words, "-i", delivery(tmp_path / "plain.mp4"))
    tracks = "-map 0 -map 1 -map 2 -map 3 -c:v copy -c:s mov_text -disposition:v:0 attached_pic -timecode 01:00:00:00"
    check(model, ffmpeg(*inputs, *tracks.split(), tmp_path / "a.mp4"))


def test_the_switch_to_night_and_back_is_no_event(model, tmp_path):
    night = "hue=s=0:enable='between(t,6,14)',lutyuv=y=val*0.6:enable='between(t,6,14)',noise=c0s=5:c0f=t"
    video = delivery(tmp_path / "a.mp4", cut="trim=11.5:12,setpts=PTS-STARTPTS", idle_s=(0, 22), then=night)
    assert alerted(watch(model, video)[0]) == []
