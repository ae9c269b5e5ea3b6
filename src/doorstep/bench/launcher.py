"""Runs a command and writes down what it cost. It is a script, and imports little.

Linux starts a child's peak memory at its parent's, so the parent has to be small.
"""

import json
import os
import signal
import sys
import time

if __name__ == "__main__":
    result, *command = sys.argv[1:]
    started = time.perf_counter()
    child = os.posix_spawnp(command[0], command, os.environ)
    signal.signal(signal.SIGTERM, lambda *_: os.kill(child, signal.SIGTERM))
    _, status, usage = os.wait4(child, 0)
    peak_mb = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    with open(result, "w") as file:  # noqa: PTH123
        json.dump([usage.ru_utime + usage.ru_stime, time.perf_counter() - started, peak_mb], file)
    sys.exit(os.waitstatus_to_exitcode(status))
