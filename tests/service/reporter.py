"""Reports made-up events as fast as it can, until it is killed. It prints each id once that is stored."""

import sys
import time
from pathlib import Path

from doorstep.core.events import Event
from doorstep.service.channels.webhook import Webhook
from doorstep.service.config import WebhookConfig
from doorstep.service.doors import Doors
from doorstep.service.entries import Entry
from doorstep.service.outbox import Outbox
from doorstep.service.store import Store

store = Store(Path(sys.argv[1]))
outbox = Outbox(store, [Webhook("webhook 1", WebhookConfig(url=sys.argv[2]), "secret")], lambda event_id: (None, None))
doors = Doors(store, outbox)
outbox.start()
while True:
    name, now_s = str(time.time_ns()), time.time()
    doors.report(
        Entry(Event(name, name, "", "delivery", 0, 1, 0, 1, 0, None), "front", now_s, now_s), name.encode() * 999
    )
    print(name, flush=True)
    store.add_clip([name], lambda path, name=name: path.write_bytes(name.encode() * 9999))
    time.sleep(0.002)
