import subprocess
import sys
import tracemalloc

import pytest
from helpers import EXAMPLE, alerts, ffmpeg

import doorstep


def test_the_example_holds_a_delivery_and_a_pickup():
    events = doorstep.scan(EXAMPLE)
    assert alerts(events) == ["delivery", "pickup"]
    assert events == doorstep.scan([str(EXAMPLE), EXAMPLE])
    assert len({event.id for event in events}) == len(events)


def test_boxes_are_in_pixels_of_the_source(tmp_path):
    large = ffmpeg("-i", EXAMPLE, "-vf", "scale=iw*3:ih*3", "-preset", "ultrafast", tmp_path / "large.mp4")
    small_box, large_box = (next(e.box_xywh for e in doorstep.scan(each) if e.box_xywh) for each in (EXAMPLE, large))
    assert large_box == pytest.approx([3 * each for each in small_box], abs=25)


def test_a_bad_file_raises_unless_there_is_a_handler(tmp_path):
    with pytest.raises(doorstep.VideoError, match="no such file"):
        doorstep.scan(tmp_path / "absent.mp4")
    errors = []
    assert alerts(doorstep.scan([tmp_path / "absent.mp4", tmp_path, EXAMPLE], on_error=errors.append))
    assert len(errors) == 2


def test_events_before_the_damage_are_kept(tmp_path):
    (cut := tmp_path / "cut.mp4").write_bytes(EXAMPLE.read_bytes()[: EXAMPLE.stat().st_size * 6 // 10])
    errors = []
    assert alerts(doorstep.scan(cut, on_error=errors.append)) == ["delivery"]
    assert "truncated" in str(errors[0])


def test_memory_does_not_grow_with_length(tmp_path):
    def peak(loops):
        video = ffmpeg("-stream_loop", loops, "-i", EXAMPLE, "-c", "copy", tmp_path / f"{loops}.mp4")
        tracemalloc.start()
        doorstep.scan(video)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(5) < 1.3 * peak(1)


def test_scanning_loads_no_training_library_and_turns_telemetry_off():
    script = (
        "import os, sys, doorstep; assert 'onnxruntime' not in sys.modules; doorstep.scan(sys.argv[1]);"
        "print(os.environ['ORT_DISABLE_TELEMETRY'], {'torch', 'scipy', 'moderngl', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, EXAMPLE], text=True) == "1 set()\n"
