import numpy as np
import pytest
from helpers import ffmpeg

from doorstep.core.errors import VideoError
from doorstep.video.reader import VideoReader

PATTERN = ("-f", "lavfi", "-i", "testsrc2=s=160x96:r=15:d=6")


def read(path):
    with VideoReader(path) as reader:
        return list(reader.frames(5, 10**6))


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "mov", "avi", "ts", "webm", "gif", "h264", "flv", "wmv", "mpg"])
def test_every_container_gives_five_frames_a_second(tmp_path, suffix):
    rate = ("-r", 25) if suffix == "mpg" else ()
    frames = read(ffmpeg(*PATTERN, *rate, tmp_path / f"a.{suffix}"))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(30) / 5, abs=0.08)


def test_times_come_from_timestamps(tmp_path):
    frames = read(ffmpeg(*PATTERN, "-vf", "select='lt(t,1)+gte(t,5)'", "-fps_mode", "vfr", tmp_path / "a.mp4"))
    assert [frame.time_s for frame in frames][4:6] == pytest.approx([0.8, 5.0])


def test_sound_that_outlasts_the_picture_is_no_damage(tmp_path):
    assert len(read(ffmpeg(*PATTERN, "-f", "lavfi", "-i", "sine=d=12", tmp_path / "a.mkv"))) == 30


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_pictures_are_upright_as_ffmpeg_shows_them(tmp_path, degrees):
    plain = ffmpeg(*PATTERN, tmp_path / "plain.mp4")
    tagged = tmp_path / "tagged.mp4"
    matrix = {90: (0, 1, -1, 0), 180: (-1, 0, 0, -1), 270: (0, -1, 1, 0)}[degrees]

    def packed(a, b, c, d):
        return (np.array([a, b, 0, c, d, 0, 0, 0, 2**14]) * 2**16).astype(">i4").tobytes()

    head, _, tail = plain.read_bytes().rpartition(packed(1, 0, 0, 1))  # the track's display matrix
    tagged.write_bytes(head + packed(*matrix) + tail)
    ours, theirs = read(tagged)[0].image, read(ffmpeg("-i", tagged, tmp_path / "baked.mkv"))[0].image
    assert np.abs(ours.astype(int) - theirs).mean() < 6
    assert ours.shape[:2] == ((96, 160) if degrees == 180 else (160, 96))


def test_wide_pixels_are_made_square(tmp_path):
    assert read(ffmpeg(*PATTERN, "-vf", "setsar=2", tmp_path / "a.mp4"))[0].image.shape == (96, 320, 3)


@pytest.mark.parametrize("name", ["a.mp4", "streamable.mp4", "a.mkv", "a.avi"])
def test_a_cut_file_is_called_truncated(tmp_path, name):
    path = ffmpeg(*PATTERN, *(("-movflags", "faststart") if "stream" in name else ()), tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(VideoError, match=f"{name}: truncated"):
        read(path)


@pytest.mark.parametrize("length", [20, 100, 300, 500, 700, 1200])
def test_an_mp4_that_is_cut_inside_its_index_is_called_truncated(tmp_path, length):
    path = ffmpeg(*PATTERN, "-movflags", "faststart", tmp_path / "a.mp4")
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(VideoError, match="truncated"):
        read(path)


def test_a_playlist_cannot_open_another_file(tmp_path):
    ffmpeg(*PATTERN, tmp_path / "secret.mp4")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile secret.mp4\n")
    with pytest.raises(VideoError, match="not a video"):
        read(tmp_path / "list.mp4")


def test_sound_alone_is_no_video(tmp_path):
    with pytest.raises(VideoError, match="no video track"):
        read(ffmpeg("-f", "lavfi", "-i", "sine=d=1", tmp_path / "a.mp4"))


def test_tags_that_are_no_utf_8_do_no_harm(tmp_path):
    tags = ("-metadata", "title=Entr\udce9e", "-metadata:s:v", "title=Entr\udce9e")
    video = ffmpeg("-f", "lavfi", "-i", "testsrc2=s=64x48:d=1", *tags, tmp_path / "a.mkv")
    assert b"Entr\xe9e" in video.read_bytes()
    with VideoReader(video) as reader:
        assert len(list(reader.pictures())) == 25
