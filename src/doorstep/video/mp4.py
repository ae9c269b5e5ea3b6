"""Telling an MP4 that was cut short from one that is bad in another way, which FFmpeg's errors don't."""

from pathlib import Path


def lacks_whole_index(path: Path) -> bool:
    """Whether the file is an MP4 or MOV that ends before its `moov` box does."""
    length, offset = path.stat().st_size, 0
    with path.open("rb") as file:
        if file.read(8)[4:] != b"ftyp":
            return False
        while offset < length:
            file.seek(offset)
            header = file.read(16)
            size = int.from_bytes(header[:4])
            size = int.from_bytes(header[8:]) if size == 1 else size
            if header[4:8] == b"moov":
                return offset + size > length
            offset += size if size >= 8 else length  # A size of 0 reaches to the end.
    return True
