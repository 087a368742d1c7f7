"""BMP, with the colours that its V4 and V5 headers name."""

import struct
from io import BytesIO

import numpy as np
from PIL.BmpImagePlugin import BmpImageFile

from scube.images import profiles, spaces
from scube.images.containers.base import Container, Pictures
from scube.images.metadata import Metadata

_FILE_HEADER, _CORE, _INFO, _V4, _V5 = 14, 12, 40, 108, 124
_COLOUR_TYPE, _PROFILE_PLACE = slice(56, 60), slice(112, 120)
_CALIBRATED, _EMBEDDED, _LINKED, _SRGB = bytes(4), b"DEBM", b"KNIL", b"BGRs"
_RUN_LENGTH, _MASKS = (1, 2), 3


class Bmp(Container):
    format = "BMP"

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._image = BmpImageFile(BytesIO(content))
        self.sizes, self.labels.dpi = [self._image.size], self._image.info.get("dpi", ())
        self._note_video(0)
        (size,) = struct.unpack_from("<I", content, _FILE_HEADER)
        self._header, self._profile = content[_FILE_HEADER : _FILE_HEADER + size], b""
        if size >= _V5 and self._header[_COLOUR_TYPE] == _EMBEDDED:
            place, length = struct.unpack("<II", self._header[_PROFILE_PLACE])
            self._profile = profiles.trimmed(content[_FILE_HEADER + place :][:length])
            self.labels.colours = [self._profile]
        elif size >= _V4 and self._header[_COLOUR_TYPE] == _CALIBRATED:
            self.labels.colours = [_calibrated(self._header)]

    def pictures(self, side: int | None = None) -> Pictures:
        return self._frames(self._image)

    def copy(self, metadata: Metadata) -> bytes | None:
        header, (width, height) = bytearray(self._header), self.sizes[0]
        if len(header) == _CORE:
            bits, compression, size, colours, entry_size = header[10], 0, 0, 0, 3
        else:
            bits, compression, size, colours = struct.unpack_from("<HII8xI", header, 14)
            entry_size = 4
        if compression not in _RUN_LENGTH:
            size = (width * bits + 31) // 32 * 4 * height
        elif not size:
            return None
        table_size = entry_size * (colours or 2**bits) if bits <= 8 else 0
        table_size += 12 * (compression == _MASKS and len(header) == _INFO)
        offset = self._image.tile[0].offset
        table = self.content[_FILE_HEADER + len(header) : offset][:table_size]
        pixels = self.content[offset : offset + size]
        start = _FILE_HEADER + len(header) + len(table)
        if len(header) >= _V5:
            place = start + len(pixels) - _FILE_HEADER if self._profile else 0
            header[_PROFILE_PLACE] = struct.pack("<II", place, len(self._profile))
            if not self._profile and header[_COLOUR_TYPE] in (_EMBEDDED, _LINKED):
                header[_COLOUR_TYPE] = _SRGB  # a link is a path on the author's machine
        body = b"".join([header, table, pixels, self._profile])
        return struct.pack("<2sI4xI", b"BM", _FILE_HEADER + len(body), start) + body


def _calibrated(header: bytes) -> spaces.Space | None:
    points = np.frombuffer(header, "<i4", 9, 60).reshape(3, 3) / 2**30
    stated = np.frombuffer(header, "<u4", 3, 96) / 2**16
    gammas = [1 / each if 0 < each < 1 else each for each in stated]  # writers differ
    totals = points.sum(axis=1, keepdims=True)
    if not np.all(totals > 0):
        return None
    # The header asks for XYZ, whose sum is white. Most writers give chromaticities.
    white = spaces.D65 if np.allclose(totals, 1, atol=0.01) else points.sum(axis=0) / totals.sum()
    return spaces.from_chromaticities([*white[:2], *(points / totals)[:, :2].flat], gammas)
