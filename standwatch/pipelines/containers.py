"""Whether a video file is as long as its own structure says. Demuxers do not tell."""

import os
import struct
from pathlib import Path
from typing import BinaryIO

_MATROSKA, _SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
_MP4_PARTS = (b"ftyp", b"moov", b"moof", b"mdat")
# A transport stream's packet size, by where the sync byte is in it.
_PACKETS = ((188, 0), (192, 4), (204, 0))


def is_whole(path: Path) -> bool | None:
    """None for a file that does not say."""
    with path.open("rb") as file:
        size, head = os.fstat(file.fileno()).st_size, file.read(1024)
        if head[4:8] == b"ftyp":
            return _has_whole_boxes(file, size)
    if head.startswith(b"RIFF"):
        length = int.from_bytes(head[4:8], "little")
        return None if length in (0, 2**32 - 1) else 8 + length <= size
    if head.startswith(_MATROSKA) and 4 < (at := head.find(_SEGMENT) + 4) < len(head):
        width = 9 - head[at].bit_length()
        unknown = 2 ** (7 * width) - 1
        length = int.from_bytes(head[at : at + width], "big") & unknown
        return None if length == unknown else at + width + length <= size
    for packet, sync in _PACKETS:
        if head[sync::packet][:5] == b"G" * 5:
            return size % packet == 0
    return None


def _has_whole_boxes(file: BinaryIO, size: int) -> bool | None:
    at = 0
    while at + 16 <= size:
        file.seek(at)
        length, kind, long_length = struct.unpack(">I4sQ", file.read(16))
        length = long_length if length == 1 else length
        if length < 8:
            return None
        if (at := at + length) > size:
            return kind not in _MP4_PARTS  # cameras leave notes of their own at the end
    return True
