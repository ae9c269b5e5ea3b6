"""The idle gate: while nothing happens, decode key frames only, and hold the packets between them.

Whatever is left or taken between two key frames makes them differ, however quick the visit. The gate then decodes
the held packets, so that the visit is seen from before its start. If that proves too late, it can be rewound.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import dropwhile

from doorstep.video import h264
from doorstep.video.decoder import Decoder
from doorstep.video.packets import Packet, Track
from doorstep.video.picture import DecodedPicture
from doorstep.video.tape import MOST_HELD_BYTES

LONGEST_KEY_INTERVAL_S = 4.4
"""Four seconds, with slack. In longer than that, someone can come, put a parcel down out of view, and go."""
_LEAST_LOOK_INTERVAL_S = 0.9
# With the longest interval, it is one more than a waking decodes, and a second for a visit to open.
_PAST_S = 3 * LONGEST_KEY_INTERVAL_S + 1


class Gate:
    """Its user sets `asleep` when it `can_sleep`. It then asks whether a key frame differs from the picture before.

    `lead_s` is how much of the time before the last unchanged key frame is decoded on waking.
    """

    def __init__(self, track: Track, lead_s: float) -> None:
        self._track, self._lead_s = track, lead_s
        self._decoder: Decoder | None = None
        self._key_decoder: Decoder | None = None
        self._held, self._past = _Packets(), _Packets()
        """Those that are yet to be decoded, and the latest of those that were decoded or skipped."""
        self._skipped_s = -math.inf
        self._unwanted = 0
        """How many of the newest held packets are of use only to a later frame."""
        self._key_s, self._seen_key_s, self._now_s = math.nan, -math.inf, 0.0
        self.asleep = False
        self.decoded = 0
        self.key_interval_s: float | None = None

    @property
    def held_from_s(self) -> float:
        """No picture that is still to come, even after a rewinding, is older."""
        packets = self._past or self._held
        return packets[0].time_s if packets else self._now_s

    @property
    def keys_are_far_apart(self) -> bool:
        return (self.key_interval_s or 0) > LONGEST_KEY_INTERVAL_S or self._now_s - self._key_s > LONGEST_KEY_INTERVAL_S

    @property
    def joins_on(self) -> bool:
        """Whether the next pictures will follow the last without a gap."""
        return self._decoder is not None

    @property
    def can_sleep(self) -> bool:
        return not self.asleep and self.key_interval_s is not None and not self.keys_are_far_apart

    def feed(self, packet: Packet, wanted: bool, differs: Callable[[DecodedPicture], bool]) -> Iterator[DecodedPicture]:
        """A packet whose picture isn't `wanted` is decoded only if a later one needs it."""
        self._now_s = packet.time_s
        if packet.key:
            self.key_interval_s = None if math.isnan(self._key_s) else packet.time_s - self._key_s
            self._key_s = packet.time_s
            self._drop_unwanted(packet)
        self._held.append(packet)
        self._unwanted = 0 if wanted or packet.key or self._track.reordered else self._unwanted + 1
        self.asleep = self.asleep and self._sleeps_on(packet, differs)
        if not self.asleep and not self._unwanted:
            yield from self._catch_up()

    def flush(self) -> Iterator[DecodedPicture]:
        """No key frame will vouch for the last packets, so they are decoded."""
        self.asleep = False
        yield from self._catch_up()
        self._past = _Packets()
        if self._decoder:
            yield from self._decoder.flush()

    def rewind(self) -> bool:
        """If packets were skipped lately, the next pictures begin again with those. This is done once."""
        first = next((each for each in self._past if each.key), None)
        if not first or first.time_s > self._skipped_s:
            return False
        self._held = _Packets((*dropwhile(lambda each: not each.key, self._past), *self._held))
        self._past, self._decoder, self._skipped_s = _Packets(), None, -math.inf
        return True

    def _drop_unwanted(self, key: Packet) -> None:
        if self._unwanted and self._track.codec == "h264" and h264.is_idr(bytes(key.load()), self._track.extradata):
            for _ in range(self._unwanted):
                self._held.pop()

    def _sleeps_on(self, packet: Packet, differs: Callable[[DecodedPicture], bool]) -> bool:
        if self.keys_are_far_apart or self._held.size > MOST_HELD_BYTES:
            return False
        if not packet.key or packet.time_s < self._seen_key_s + _LEAST_LOOK_INTERVAL_S:
            return True
        self.decoded += 1
        self._seen_key_s = packet.time_s
        self._key_decoder = self._key_decoder or Decoder(self._track)
        pictures = list(self._key_decoder.run([packet]))
        if not pictures or differs(pictures[0]):
            return False
        early = (i for i, each in enumerate(self._held) if each.key and each.time_s <= packet.time_s - self._lead_s)
        # Until packets are dropped, the decoder can go on where it stopped. After that its memory is freed.
        for _ in range(max(early, default=0)):
            self._decoder, self._skipped_s = None, self._take().time_s
        return True

    def _catch_up(self) -> Iterator[DecodedPicture]:
        self._key_decoder = None  # A visit needs its memory.
        while self._held:
            decoder = self._decoder = self._decoder or Decoder(self._track)
            self.decoded += 1
            for picture in decoder.decode(self._take()):
                if decoder is self._decoder:  # Unless its user has rewound meanwhile.
                    yield picture

    def _take(self) -> Packet:
        past = self._past
        past.append(packet := self._held.popleft())
        while past and (past[0].time_s < self._now_s - _PAST_S or past.size + self._held.size > MOST_HELD_BYTES):
            past.popleft()
        return packet


class _Packets(deque[Packet]):
    """It knows how many bytes it holds."""

    def __init__(self, packets: Iterable[Packet] = ()) -> None:
        super().__init__(packets)
        self.size = sum(each.size for each in self)

    def append(self, packet: Packet) -> None:
        super().append(packet)
        self.size += packet.size

    def pop(self) -> Packet:  # type: ignore[override]
        self.size -= self[-1].size
        return super().pop()

    def popleft(self) -> Packet:
        self.size -= self[0].size
        return super().popleft()
