import numpy as np
import pytest
from footage import DELIVERED_S, H264, HEVC, alerted, delivery, watch
from helpers import ffmpeg

import doorstep
from doorstep.video.gate import Gate
from doorstep.video.reader import Pace, VideoReader

NOISE = "noise=alls=6:allf=t"
NIGHT = "hue=s=0,lutyuv=y=val/2,noise=c0s=10:c0f=t"
CLOCK = "drawtext=text='%{pts\\:gmtime\\:0\\:%T}':x=8:y=8:fontsize=12:fontcolor=white"
SWAY = "split[a][b];[b]crop=60:80:250.5+sin(t*2.3)+0.7*sin(t*5.1):60:exact=1[c];[a][c]overlay=250:60"


@pytest.mark.parametrize(
    ("encoding", "then"),
    [
        (f"{H264} -g 10", NOISE),
        (f"{H264} -g 40 -bf 3", NOISE),
        (f"{H264} -bf 3 -x264-params open-gop=1", "null"),
        (f"{H264} -b:v 200k -minrate 200k -maxrate 200k -bufsize 200k -x264-params nal-hrd=cbr", NOISE),
        (f"{HEVC} -crf 20", "null"),
        ("-c:v mjpeg -q:v 5", NOISE),
        (H264, NIGHT),
        (H264, CLOCK),
    ],
    ids=["1 s", "4 s with B-frames", "open groups", "constant rate", "HEVC", "MJPEG", "night", "clock"],
)
def test_the_gate_sleeps_and_misses_no_delivery(model, tmp_path, encoding, then):
    video = delivery(tmp_path / "a.mkv", encoding, idle_s=(30, 12), then=then)
    events, _, status = watch(model, video)
    assert alerted(events) == [("delivery", pytest.approx(30 + DELIVERED_S, abs=1))]
    assert status.decoded < (0.35 if "mjpeg" in encoding else 0.8) * status.packets


@pytest.mark.parametrize(
    ("encoding", "spared"),
    [(H264, 6), (f"{H264} -bf 2", 0), (f"{H264} -intra-refresh 1", 0)],
    ids=["plain", "B-frames", "intra refresh"],
)
def test_frames_that_no_wanted_one_needs_are_not_decoded_and_the_wanted_are_unharmed(tmp_path, encoding, spared):
    video = ffmpeg("-f", "lavfi", "-i", "testsrc2=s=160x96:r=20:d=3", *encoding.split(), tmp_path / "a.mp4")
    with VideoReader(video) as reader, VideoReader(video) as again:
        gate, pace, pictures = Gate(reader.track, 2), Pace(5), []
        for packet in reader.packets():
            pictures += gate.feed(packet, pace.takes(packet.time_s), lambda picture: True)
        decoded = {each.time_s: each.bgr() for each in (*pictures, *gate.flush())}
        assert all(np.array_equal(decoded[each.time_s], each.image) for each in again.frames(5, 160 * 96))
    assert gate.decoded == 60 - spared


def test_wind_hides_no_delivery(model, tmp_path):
    events, _, _ = watch(model, delivery(tmp_path / "a.mp4", idle_s=(20, 4), then=SWAY))
    assert alerted(events) == [("delivery", pytest.approx(20 + DELIVERED_S, abs=1))]


def test_on_a_quiet_scene_the_events_are_the_same_to_the_last_digit(model, tmp_path):
    video = delivery(tmp_path / "a.mp4", idle_s=(21.3, 10))
    assert watch(model, video)[0] == watch(model, video, gate=False)[0]


@pytest.mark.parametrize("encoding", [H264, f"{H264} -g 40 -bf 2"])
def test_they_are_also_the_same_if_the_stir_began_where_no_key_frame_showed_it(model, tmp_path, encoding):
    flicker = "drawbox=280:20:12:12:white:fill:enable='between(t,14,22)*eq(mod(n,4),2)'"
    video = delivery(tmp_path / "a.mp4", encoding, idle_s=(20, 4), then=flicker)
    gated, plain = (watch(model, video, gate=gate)[0] for gate in (True, False))
    assert len(alerted(gated)) == 1
    assert gated == plain


def patch(path, x, shown, then="null"):
    overlay = f"overlay='{x}':150:shortest=1:enable='{shown}',{then}"
    graph = f"color=gray:320x240:10:32[door];color=white:30x60:10[patch];[door][patch]{overlay}"
    return ffmpeg("-filter_complex", graph, *H264.split(), path)


@pytest.mark.parametrize(("end_s", "again_s"), [(12, 18.6), (12.3, 15.55)])
def test_a_visit_on_the_heels_of_another_is_the_same_too(model, tmp_path, end_s, again_s):
    # No key frame before 24 s shows the second visit, and none shows the faint flicker.
    shown = f"between(t,10.2,{end_s})+between(t,{again_s},26)*(mod(n,20)+gte(t,24))"
    flicker = "drawbox=280:20:20:20:0x888888:fill:enable='eq(mod(n,4),2)'"
    video = patch(tmp_path / "a.mp4", "25*(t-10-5*gt(t,13))", shown, flicker)
    gated, plain = (watch(model, video, gate=gate)[0] for gate in (True, False))
    assert len(gated) == 2
    assert gated == plain


def test_a_visit_whose_start_no_key_frame_showed_has_that_start_in_its_clip(model, tmp_path):
    # A light patch crosses the picture from 14 s on, and until 24 s it is missing from each key frame.
    video = patch(tmp_path / "a.mp4", "20*(t-14)", "between(t,14,27)*(mod(n,20)+gte(t,24))")
    (events, (recording,), status), (plain, _, _) = (watch(model, video, gate=gate) for gate in (True, False))
    assert events == plain
    assert recording.clip.packets[0].time_s <= recording.clip.start_s < 10
    assert status.decoded < status.packets


@pytest.mark.parametrize("key_s", [2, 4, 10])
def test_a_drop_that_no_key_frame_shows_is_found(model, tmp_path, key_s):
    # The visit passes in 1.5 s, from 20.2 s on.
    quick = "trim=0:10.5,setpts='if(lt(T,3),T/10,if(lt(T,7.5),0.3+(T-3)/5,1.2+(T-7.5)/10))/TB'"
    video = delivery(tmp_path / "a.mp4", f"{H264} -g {key_s * 10}", idle_s=(20.2, 10), then=NOISE, cut=quick)
    gated, plain = (watch(model, video, gate=gate)[0] for gate in (True, False))
    assert alerted(gated) == [("delivery", pytest.approx(21, abs=1))]
    assert alerted(gated) == alerted(plain)


def test_with_key_frames_far_apart_all_is_decoded_and_the_setting_is_named(model, tmp_path):
    events, _, status = watch(model, delivery(tmp_path / "a.mp4", f"{H264} -g 600", idle_s=(10, 5)))
    assert [label for label, _ in alerted(events)] == ["delivery"]
    assert status.decoded == status.packets
    assert "key frame (I-frame) interval" in status.advice


def test_a_scan_of_long_recordings_names_the_setting_once(tmp_path, caplog):
    for name in ("a.mp4", "b.mp4"):
        ffmpeg("-f", "lavfi", "-i", "color=s=64x48:r=1:d=130", tmp_path / name)
    with caplog.at_level("INFO", "doorstep"):
        assert doorstep.scan(tmp_path) == []
    assert caplog.text.count("key frame (I-frame) interval") == 1


def test_key_frames_that_stop_coming_wake_the_gate(model, tmp_path):
    # Nothing is left behind, so the key frames before and after the visit are alike.
    caller = "trim=0:4,split[a][b];[b]reverse[c];[a][c]concat"
    keys = f"{H264} -g 600 -force_key_frames 2,4,6,8,24,26"
    events, _, _ = watch(model, delivery(tmp_path / "a.mp4", keys, idle_s=(12, 8), cut=caller))
    assert any(12 < event.time_s < 20 for event in events)
