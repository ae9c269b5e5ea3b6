import cv2
import numpy as np
import pytest
from helpers import ffmpeg

from doorstep.core.errors import VideoError
from doorstep.video.pictures import open_pictures

PATTERN = ("-f", "lavfi", "-i", "testsrc2=s=160x96:r=15:d=2")


@pytest.mark.parametrize(
    "encoding",
    [
        "a.mp4",
        "-c:v libx264 a.avi",
        "a.h264",
        "-c:v libx265 -x265-params log-level=none -pix_fmt yuv420p10le a.mkv",
        "-c:v mjpeg -q:v 2 a.avi",
        "-c:v mjpeg -q:v 2 -pix_fmt yuvj422p a.mkv",
        "-c:v rawvideo -pix_fmt bgr24 a.avi",
        "-c:v rawvideo -pix_fmt yuyv422 a.avi",
        "-c:v rawvideo -pix_fmt uyvy422 a.mov",
        "-c:v huffyuv a.avi",
        "-colorspace bt709 a.mp4",
        "-vf scale=161:97 -c:v libvpx-vp9 a.webm",
    ],
)
def test_every_frame_comes_in_order_and_looks_as_ffmpeg_shows_it(tmp_path, encoding):
    *options, name = encoding.split()
    video = ffmpeg(*PATTERN, *options, tmp_path / name)
    shown = cv2.imread(str(ffmpeg("-i", video, "-vf", "select=eq(n\\,20)", "-frames:v", 1, tmp_path / "20.png")))
    with open_pictures(video) as reader:
        pictures = list(reader.pictures())
    assert [each.index for each in pictures] == list(range(30))
    assert [each.time_s for each in pictures] == pytest.approx(np.arange(30) / 15, abs=0.01)
    for size_wh in (reader.size_wh, (75, 45)):
        expected = cv2.resize(shown, size_wh, interpolation=cv2.INTER_AREA)
        assert np.median(cv2.absdiff(pictures[20].bgr(size_wh), expected)) <= 3
        assert np.median(cv2.absdiff(pictures[20].grey(size_wh), cv2.cvtColor(expected, cv2.COLOR_BGR2GRAY))) <= (
            25 if "bt709" in encoding else 2
        )


def test_frames_that_an_edit_list_hides_are_not_counted(tmp_path):
    whole = ffmpeg("-f", "lavfi", "-i", "testsrc2=s=160x96:r=15:d=8", tmp_path / "a.mp4")
    with open_pictures(ffmpeg("-ss", 6, "-i", whole, "-c", "copy", tmp_path / "b.mp4")) as reader:
        pictures = list(reader.pictures())
    assert [each.index for each in pictures] == list(range(30))
    assert pictures[0].time_s == pytest.approx(0)


@pytest.mark.parametrize("suffix", ["png", "JPG", "bmp", "tif", "webp", "ppm", "pgm"])
def test_a_folder_of_images_is_read_by_number(tmp_path, suffix):
    for number in (10, 2, 1):
        image = np.full((8, 12) if suffix == "pgm" else (8, 12, 3), number * 20, np.uint8)
        (tmp_path / f"é 100% {number}.{suffix}").write_bytes(cv2.imencode(f".{suffix}", image)[1])
    (tmp_path / "gt.txt").touch()
    with open_pictures(tmp_path) as reader:
        assert reader.size_wh == (12, 8)
        assert [each.grey((6, 4)).mean() for each in reader.pictures()] == pytest.approx([20, 40, 200], abs=3)


def test_a_video_and_a_folder_are_turned_clockwise(tmp_path):
    bright_top = np.repeat(np.uint8([[255], [0]]), 32, 0).repeat(96, 1)
    cv2.imwrite(tmp_path / "1.png", bright_top)
    for source in (tmp_path, ffmpeg("-i", tmp_path / "1.png", "-pix_fmt", "yuv420p", tmp_path / "a.mp4")):
        with open_pictures(source, rotate=90) as reader:
            assert reader.size_wh == (64, 96)
            assert next(reader.pictures()).grey()[48, [8, 56]] == pytest.approx([0, 255], abs=25)


def test_a_bad_image_is_named(tmp_path):
    with pytest.raises(VideoError, match="no images"):
        open_pictures(tmp_path)
    (tmp_path / "1.png").write_text("text")
    with pytest.raises(VideoError, match=r"1\.png: not an image"):
        open_pictures(tmp_path)
