"""Splitting videos so that no camera is in two splits, and counting them (delivery paper, Table 1)."""

import zlib
from collections import Counter, defaultdict
from dataclasses import replace

from doorstep.datasets.manifest import LabelledVideo

SHARES = {"train": 0.6, "validation": 0.2, "test": 0.2}


def assign_splits(rows: list[LabelledVideo]) -> list[LabelledVideo]:
    """Rows that name their split keep it. Each split gets its share of the videos with and without events.

    Under three cameras can't be kept apart, and a model for those doors needn't be, so then videos are dealt singly.
    """
    by_camera = len({row.camera for row in rows}) >= len(SHARES)

    def group_of(row: LabelledVideo) -> str:
        return row.camera if by_camera else f"{row.camera}/{row.video.name}"

    groups: dict[str, Counter[str]] = defaultdict(Counter)
    dealt: dict[str, Counter[str]] = {name: Counter() for name in SHARES}
    for row in rows:
        (dealt[row.split] if row.split else groups[group_of(row)])[_kind(row)] += 1
    totals, chosen = Counter(map(_kind, rows)), {group_of(row): row.split for row in rows if row.split}
    # The largest go first. Equal ones go in an order that has nothing to do with their dates.
    order = sorted(groups, key=lambda key: (key not in chosen, -groups[key].total(), zlib.crc32(key.encode())))
    for done, key in enumerate(order):
        empty = [name for name in SHARES if not dealt[name]]
        needs = {
            name: sum(n * (SHARES[name] - dealt[name][kind] / totals[kind]) for kind, n in groups[key].items())
            for name in (empty if len(empty) >= len(order) - done else SHARES)
        }
        dealt[chosen.setdefault(key, max(needs, key=needs.__getitem__))] += groups[key]
    return [replace(row, split=row.split or chosen[group_of(row)]) for row in rows]


def _kind(row: LabelledVideo) -> str:
    return row.events[0].label if row.events else "other"
