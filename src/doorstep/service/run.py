"""The service as a process: its signals, its first start, and what it prints."""

import gc
import json
import logging
import os
import signal
import threading
from contextlib import suppress

from doorstep.service import memory
from doorstep.service.access import new_password
from doorstep.service.config import Config
from doorstep.service.entries import Entry
from doorstep.service.station import Station
from doorstep.service.web.server import WebServer

log = logging.getLogger(__name__)


def run(config: Config) -> None:
    """Until SIGTERM or Ctrl-C. A second Ctrl-C doesn't wait for open visits."""
    os.umask(0o077)
    memory.share_one_heap()
    station = Station(config)
    server = WebServer(station)
    station.doors.on_event.append(_print)
    gc.freeze()  # What is loaded by now stays, and collections needn't look at it.
    memory.give_back()
    memory.release_start_up_pages()
    stop = threading.Event()

    def on_signal(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        stop.set()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, on_signal)
    if not station.access.has_password:
        # Said before it is stored: after a crash in between, another is made, and none is unknown.
        log.info("Password: %s", password := new_password())
        log.info("API token: %s", station.access.token)
        log.info("These are shown only once. `doorstep password` makes a new one.")
        station.access.set_password(password)
    if not station.outbox.senders:
        log.info("No alert channel is configured, so events show only on the page and here.")
    with station, server:
        log.info("The page is at %s", server.address)
        while not stop.wait(1):  # Windows delivers no signal during an endless wait.
            pass
        log.info("Stopping, once open visits are finished.")
    memory.give_back()  # Exiting reads the libraries' pages in again.
    if busy := [name for name, camera in station.cameras.items() if camera.thread.is_alive()]:
        log.warning("%s: still busy, so what is not yet judged is lost.", ", ".join(busy))
        os._exit(0)  # An ordinary exit would end their threads inside a library, which aborts.


def _print(entry: Entry) -> None:
    with suppress(OSError):  # A closed pipe, or a log on the full disk.
        print(json.dumps(entry.fields()) + "\n", end="", flush=True)
