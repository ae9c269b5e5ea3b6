"""Reading a camera on a thread of its own.

A camera drops a reader that falls behind while it judges a visit, and a read that has stalled can't be interrupted.
"""

import math
import queue
import threading
import time
from collections import deque
from collections.abc import Generator
from contextlib import closing, suppress
from typing import TypeVar

from doorstep.core.errors import VideoError
from doorstep.video.containers import live_cause
from doorstep.video.packets import Packet, Track

T = TypeVar("T")

_MOST_WAITING = 300
# Taking packets in batches wakes the reading thread less often.
_BATCH_S = 0.4
# The pause is no longer than a hiccup of Wi-Fi, which cameras sit out. The rest of the round is for catching up.
_ROUND_S, _PAUSE_S = 0.3, 0.25
_LEAST_WAIT_S, _MOST_BEHIND_S = 0.01, 0.1
_ROUNDS_REMEMBERED = 200  # A minute, in which two clocks drift little.


def in_bursts(items: Generator[Track | Packet, None, None]) -> Generator[Track | Packet, None, None]:
    """Let a few frames gather in the socket between reads, which then cost little more than half as much.

    It pauses only once it has caught up: after a packet that it had to wait for, and that came as early as any does.
    """
    due_s, asked_s, lags_s = 0.0, math.inf, deque[float](maxlen=_ROUNDS_REMEMBERED)
    with closing(items):
        for item in items:
            came_s = time.monotonic()
            yield item
            if isinstance(item, Packet) and item.time_s >= due_s:
                due_s = item.time_s + _ROUND_S
                lags_s.append(came_s - item.time_s)
                if came_s - asked_s > _LEAST_WAIT_S and lags_s[-1] - min(lags_s) < _MOST_BEHIND_S:
                    time.sleep(_PAUSE_S)
            asked_s = time.monotonic()


def read_ahead(items: Generator[T, None, None], stop: threading.Event, timeout_s: float) -> Generator[T, None, None]:
    """The same items and errors. Once `stop` is set, it ends with those that have already come.

    After the first item, `timeout_s` without one is an error. FFmpeg's own time-out can take twice as long.
    """
    waiting: queue.Queue[T | Exception] = queue.Queue(_MOST_WAITING)
    closed = threading.Event()

    def read() -> None:
        with closing(items):
            while not closed.is_set():
                try:
                    waiting.put(next(items))
                except Exception as error:
                    waiting.put(error)
                    return

    threading.Thread(target=read, name="doorstep-camera", daemon=True).start()
    try:
        stopped, deadline = False, math.inf
        while not stopped:
            stopped = stop.wait(_BATCH_S if waiting.empty() else 0)
            if not stopped and time.monotonic() > deadline and waiting.empty():
                raise VideoError(live_cause(TimeoutError(), timeout_s))
            for _ in range(waiting.qsize()):
                item, deadline = waiting.get(), time.monotonic() + timeout_s
                if isinstance(item, StopIteration):
                    return
                if isinstance(item, Exception):
                    raise item
                yield item
    finally:
        closed.set()
        with suppress(queue.Empty):
            waiting.get_nowait()  # Makes room, should the thread be waiting for it.
