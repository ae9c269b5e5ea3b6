"""Reading a camera on a thread of its own.

A camera drops a reader that falls behind while it judges a visit, and a read that has stalled can't be interrupted.
"""

import queue
import threading
from collections.abc import Generator
from contextlib import closing, suppress
from typing import TypeVar

T = TypeVar("T")

_MOST_WAITING = 300
# Taking packets in batches wakes the reading thread less often.
_BATCH_S = 0.2


def read_ahead(items: Generator[T, None, None], stop: threading.Event) -> Generator[T, None, None]:
    """The same items and errors. Once `stop` is set, it ends with those that have already come."""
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
        stopped = False
        while not stopped:
            stopped = stop.wait(_BATCH_S if waiting.empty() else 0)
            for _ in range(waiting.qsize()):
                item = waiting.get()
                if isinstance(item, StopIteration):
                    return
                if isinstance(item, Exception):
                    raise item
                yield item
    finally:
        closed.set()
        with suppress(queue.Empty):
            waiting.get_nowait()  # Makes room, should the thread be waiting for it.
