"""Counting what each client does, in bounded memory."""

import math
import time
from collections import Counter


class RateLimit:
    """At most `most` in each minute. It is used only on the server's event loop, and so needs no lock."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._counts: Counter[str] = Counter()
        self._ends_s = 0.0

    def wait_s(self, client: str) -> int:
        """0 if the client may go on."""
        now_s = time.monotonic()
        if now_s >= self._ends_s:
            self._counts.clear()
            self._ends_s = now_s + 60
        return math.ceil(self._ends_s - now_s) if self._counts[client] >= self._most else 0

    def count(self, client: str, times: int = 1) -> None:
        self._counts[client] = max(0, self._counts[client] + times)
