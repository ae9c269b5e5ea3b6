"""H.264 in MP4, which every browser plays."""

from contextlib import AbstractContextManager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from doorstep.core.pictures import Frame

_TIME_BASE = Fraction(1, 1000)


class VideoWriter(AbstractContextManager["VideoWriter"]):
    """Frames keep their spacing in time. The first one written is at zero."""

    def __init__(
        self,
        path: Path,
        size_wh: tuple[int, int],
        rate: float,
        crf: int = 23,
        preset: str = "veryfast",
        key_interval_s: float | None = None,
    ) -> None:
        """With `key_interval_s` it encodes as a camera does: evenly spaced key frames, and no B-frames."""
        self._container = av.open(f"file:{path}", "w", format="mp4", options={"movflags": "faststart"})
        options = {"crf": str(crf), "preset": preset}
        if key_interval_s:
            options |= {"g": str(round(key_interval_s * rate)), "bf": "0", "sc_threshold": "0"}
        self._stream = self._container.add_stream("libx264", max(1, round(rate)), options)
        encoder = self._stream.codec_context
        encoder.width, encoder.height = (max(2, side - side % 2) for side in size_wh)  # 4:2:0 needs even sizes.
        encoder.time_base, encoder.thread_count = _TIME_BASE, 1
        self._start_s: float | None = None
        self._stamp = -1

    def write(self, frame: Frame) -> None:
        if self._start_s is None:
            self._start_s = frame.time_s
        picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(frame.image), format="bgr24")
        self._stamp = max(self._stamp + 1, round((frame.time_s - self._start_s) / _TIME_BASE))
        picture.pts, picture.time_base = self._stamp, _TIME_BASE
        self._container.mux(self._stream.encode(picture))

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._container.mux(self._stream.encode(None))
        self._container.close()
