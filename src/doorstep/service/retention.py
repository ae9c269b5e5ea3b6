"""Deleting old events. What the user reviewed is never deleted."""

import math

from doorstep.service import parcels
from doorstep.service.config import RetentionConfig
from doorstep.service.store import Store

_BATCH = 200
# Reviewed events can't crowd out new ones, nor deliveries the latest plain visits, below this share of the space.
_LEAST_SHARE = 0.1
_NOT_OWED = "id NOT IN (SELECT event_id FROM outbox)"
_PLAIN = "label = 'other'"


def used_bytes(store: Store, where: str = "1") -> int:
    return int(store.database.read(f"SELECT total(bytes) FROM events WHERE {where}")[0][0])


def enforce(store: Store, limits: RetentionConfig, now_s: float) -> int:
    """Returns how many events went. Plain visits give way first, so a busy street can't push deliveries out.

    An event whose alert is still owed outlives the size limit, but not the age limit.
    """
    removed, most = _remove_oldest(store, f"stored_s < {now_s - limits.days * 86400}", math.inf), limits.gb * 1e9
    for where in (_PLAIN, _NOT_OWED):
        if (excess := used_bytes(store) - most) <= 0:
            break
        spare = used_bytes(store, f"review IS NULL AND {where}") - _LEAST_SHARE * most
        removed += _remove_oldest(store, where, min(excess, spare))
    return removed


def _remove_oldest(store: Store, where: str, wanted_bytes: float) -> int:
    query = f"SELECT id, bytes FROM events WHERE review IS NULL AND {where} ORDER BY stored_s LIMIT {_BATCH}"
    removed = 0
    while wanted_bytes > 0 and (rows := store.database.read(query)):
        batch = []
        for event_id, size in rows:
            if wanted_bytes > 0:
                batch.append(event_id)
                wanted_bytes -= size
        gone = store.remove(batch)
        removed += len(gone)
        # A reviewed delivery outlives its pickup, and mustn't seem to be waiting again.
        for camera, unix_s in {each.camera: each.unix_s for each in gone if each.verdict == "pickup"}.items():
            parcels.clear(store, camera, unix_s)
    return removed
