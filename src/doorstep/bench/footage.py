"""A camera's recording of any length, joined from a few encoded stretches of one rendered door."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from doorstep.core.errors import DoorstepError
from doorstep.core.files import written_whole

RATE = 15
_IN_VIEW_S, _VISIT_S, _IDLE_S = 9, 15, 10
_IDLE = ("empty", "waiting")
_CAMERA = "scale=1280:960,setsar=1,noise=alls=6:allf=t"
_ENCODING = "-c:v libx264 -preset veryfast -bf 0 -g 30 -sc_threshold 0 -b:v 1500k -maxrate 2000k -bufsize 3000k"
DESCRIPTION = "rendered, 1280x960 at 15 fps with sensor noise, H.264 at 1.5 Mb/s, a key frame every 2 s"


class Recording(NamedTuple):
    video: Path
    seconds: float
    visit_starts_s: list[float]
    visited_s: float


def ffmpeg(*arguments: object) -> list[str]:
    if not shutil.which("ffmpeg"):
        raise DoorstepError("this benchmark needs the program ffmpeg")
    return ["ffmpeg", "-v", "error", "-nostdin", "-y", *map(str, arguments)]


def record(folder: Path, seconds: float, visited_share: float | None) -> Recording:
    """Deliveries and pickups by turns: in that share of the time or, with no share, four a minute."""
    visit_s = _encode_stretches(folder)
    visits = int(seconds // _VISIT_S) if visited_share is None else max(1, round(visited_share * seconds / visit_s))
    idle = 0 if visited_share is None else round((seconds - visits * _VISIT_S) / _IDLE_S)
    names = []
    for index, pause in enumerate(np.array_split(range(idle), visits + 1)):
        names += [_IDLE[index % 2]] * len(pause) + [("delivery", "pickup")[index % 2]] * (index < visits)
    video = folder / f"{visits}-visits-in-{seconds:.0f}-s.mp4"
    if not video.exists():
        (playlist := folder / "stretches.txt").write_text("".join(f"file {name}.mp4\n" for name in names))
        _make(video, "-f", "concat", "-i", playlist, "-c", "copy")
    times = np.cumsum([0, *(_IDLE_S if name in _IDLE else _VISIT_S for name in names)]).tolist()
    starts = [time_s for time_s, name in zip(times, names, strict=False) if name not in _IDLE]
    return Recording(video, times[-1], starts, visits * visit_s)


def _encode_stretches(folder: Path) -> float:
    """Returns how long the visitor is in view."""
    note = folder / "visit-seconds.txt"
    if not note.exists():
        folder.mkdir(parents=True, exist_ok=True)
        print(f"Rendering the benchmark's footage into {folder}, once", file=sys.stderr)
        visit_s = _render_visit(scene := folder / "scene.mp4")
        hold = "tpad=stop_mode=clone:stop=-1"
        for name, order, seconds in (
            ("delivery", hold, _VISIT_S),
            ("pickup", f"reverse,{hold}", _VISIT_S),
            ("empty", f"trim=end_frame=1,{hold}", _IDLE_S),
            ("waiting", f"reverse,trim=end_frame=1,{hold}", _IDLE_S),
        ):
            filters = f"setpts=N/{RATE}/TB,fps={RATE},{order},{_CAMERA}"
            _make(folder / f"{name}.mp4", "-i", scene, "-vf", filters, "-frames:v", seconds * RATE, *_ENCODING.split())
        note.write_text(str(visit_s))
    return float(note.read_text())


def _render_visit(path: Path) -> float:
    """The first test scene by day whose parcel is in view, and that starts and ends with nobody there.

    It is slowed or hurried to nine seconds, about as long as visits in the real doorbell clips last.
    """
    from doorstep.datasets.root import data_root
    from doorstep.synth.items import MOVER, PERSON
    from doorstep.synth.library import Library
    from doorstep.synth.renderer import Renderer
    from doorstep.synth.scenes import Truth, render_scene

    renderer, library = Renderer(), Library(data_root(), "test", None)

    def frames_with_visitor(seed: int, rate: float) -> int:
        notes = render_scene(renderer, library, seed, path, rate, "delivery").notes
        codes = Truth.load(path).codes
        seen = [bool(np.isin(frame, (PERSON, MOVER)).any()) for frame in codes]
        suits = notes["parcel"] == "in view" and notes["night"] == "no" and codes.shape[2] > codes.shape[1]
        return (
            sum(seen) if suits and not seen[0] and not seen[-1] and len(seen) / _VISIT_S < sum(seen) / _IN_VIEW_S else 0
        )

    seed = 0
    # Most are turned down, so few frames are looked at first.
    while not (
        (few := frames_with_visitor(seed, 3)) and (many := frames_with_visitor(seed, 3 * _IN_VIEW_S * RATE / few))
    ):
        seed += 1
    return many / RATE


def _make(video: Path, *arguments: object) -> None:
    with written_whole(video) as unfinished:
        subprocess.run(ffmpeg(*arguments, "-f", "mp4", f"file:{unfinished}"), check=True)
