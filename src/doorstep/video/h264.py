"""H.264's two framings: start codes, as cameras send it, and length prefixes, as MP4 and Matroska store it."""

_START = b"\0\0\0\1"
_IDR_SLICE, _SEQUENCE_PARAMETERS = 5, 7


def with_parameters(key_frame: bytes, extradata: bytes | None) -> bytes:
    """A key frame with start codes, led by the track's parameters unless it brings its own, which are newer."""
    return key_frame if _sequence_parameters(key_frame) else _parameters(extradata) + key_frame


def brings_new_parameters(key_frame: bytes, extradata: bytes | None) -> bool:
    """If not, it is of the track's size."""
    own = _sequence_parameters(with_start_codes(key_frame, extradata))
    return not own <= _sequence_parameters(_parameters(extradata))


def is_idr(key_frame: bytes, extradata: bytes | None) -> bool:
    """Whether nothing from here on refers to an earlier frame. The key frames of an intra refresh do."""
    return any(_units(with_start_codes(key_frame, extradata), _IDR_SLICE))


def _sequence_parameters(data: bytes) -> set[bytes]:
    return {unit.rstrip(b"\0") for unit in _units(data, _SEQUENCE_PARAMETERS)}


def _units(data: bytes, kind: int) -> list[bytes]:
    return [unit for unit in data.split(_START[1:])[1:] if unit and unit[0] & 0x1F == kind]


def _parameters(extradata: bytes | None) -> bytes:
    if not extradata or extradata[0] != 1:
        return extradata or b""
    units, at = [], 5  # ISO/IEC 14496-15, AVCDecoderConfigurationRecord
    for count_mask in (0x1F, 0xFF):
        count, at = int.from_bytes(extradata[at : at + 1]) & count_mask, at + 1
        for _ in range(count):
            start, at = at + 2, at + 2 + int.from_bytes(extradata[at : at + 2])
            units.append(_START + extradata[start:at])
    return b"".join(units)


def with_start_codes(packet: bytes, extradata: bytes | None) -> bytes:
    if not extradata or extradata[0] != 1:
        return packet
    units, at, prefix = [], 0, (extradata[4] & 3) + 1
    while at + prefix < len(packet):
        start, at = at + prefix, at + prefix + int.from_bytes(packet[at : at + prefix])
        units.append(_START + packet[start:at])
    return b"".join(units)
