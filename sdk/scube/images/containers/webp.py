"""WebP (RFC 9649)."""

import struct
from collections.abc import Iterable, Iterator
from io import BytesIO

from PIL.WebPImagePlugin import WebPImageFile

from scube.images import directories, profiles, xmp
from scube.images.containers import base
from scube.images.containers.base import Container, Pictures
from scube.images.metadata import Metadata

Chunk = tuple[bytes, bytes]

_BITSTREAMS = (b"ALPH", b"VP8 ", b"VP8L")
_ALPHA = 0x10
_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04, b"ANIM": 0x02}
_FRAME_HEADER = 16


class Webp(Container):
    format = "WEBP"

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        end = 8 + int.from_bytes(content[4:8], "little")
        self._note_video(end)
        self._chunks: list[Chunk] = []
        notes: dict[bytes, bytes] = {}
        for kind, body in _walk(content[12:end]):
            notes.setdefault(kind, body)
            if kind == b"ANMF":
                inner = [each for each in _walk(body[_FRAME_HEADER:]) if each[0] in _BITSTREAMS]
                self._chunks.append((kind, body[:_FRAME_HEADER] + _join(inner)))
                self.lossy |= b"VP8 " in dict(inner)
            elif kind in (b"ANIM", *_BITSTREAMS):
                self._chunks.append((kind, body[:6] if kind == b"ANIM" else body))
        self.lossy |= b"VP8 " in notes
        size, self._alpha = _canvas(notes)
        self.sizes = [size] * max(1, sum(kind == b"ANMF" for kind, _ in self._chunks))
        self.plays = int.from_bytes(notes.get(b"ANIM", b"")[4:6], "little")
        self._profile = profiles.trimmed(notes.get(b"ICCP", b""))
        self.labels.colours = [self._profile]
        self.labels.tags = directories.read_block(notes.get(b"EXIF", b""))
        self.labels.add_xmp(notes.get(b"XMP ", b""))
        if b"C2PA" in notes:
            self.lost.add(base.CREDENTIALS)

    def pictures(self, side: int | None = None) -> Pictures:
        return self._frames(WebPImageFile(BytesIO(self._assemble(self._chunks))))

    def copy(self, metadata: Metadata) -> bytes:
        exif = directories.write_block(metadata.exif(self.labels))
        notes = [(b"EXIF", exif), (b"XMP ", xmp.write(metadata.properties))]
        return self._assemble([(b"ICCP", self._profile), *self._chunks, *notes])

    def _assemble(self, chunks: list[Chunk]) -> bytes:
        chunks = [chunk for chunk in chunks if chunk[1]]
        if len(chunks) > 1:
            flags = _ALPHA * self._alpha + sum({_FLAGS.get(kind, 0) for kind, _ in chunks})
            sides = b"".join((side - 1).to_bytes(3, "little") for side in self.sizes[0])
            chunks.insert(0, (b"VP8X", flags.to_bytes(4, "little") + sides))
        return _join([(b"RIFF", b"WEBP" + _join(chunks))])


def _canvas(chunks: dict[bytes, bytes]) -> tuple[tuple[int, int], bool]:
    """The size, and whether there is alpha."""
    if header := chunks.get(b"VP8X"):
        width, height = (1 + int.from_bytes(header[at : at + 3], "little") for at in (4, 7))
        return (width, height), bool(header[0] & _ALPHA)
    if b"VP8L" in chunks:
        (bits,) = struct.unpack_from("<I", chunks[b"VP8L"], 1)
        return (1 + (bits & 0x3FFF), 1 + (bits >> 14 & 0x3FFF)), bool(bits >> 28 & 1)
    width, height = struct.unpack_from("<HH", chunks.get(b"VP8 ", b""), 6)
    return (width & 0x3FFF, height & 0x3FFF), False


def _walk(data: bytes) -> Iterator[Chunk]:
    position = 0
    while position + 8 <= len(data):
        kind, size = struct.unpack_from("<4sI", data, position)
        body = data[position + 8 : position + 8 + size]
        if len(body) < size and kind in (b"ANMF", *_BITSTREAMS):
            raise ValueError("its data ends early")
        yield kind, body
        position += 8 + size + size % 2


def _join(chunks: Iterable[Chunk]) -> bytes:
    return b"".join(
        struct.pack("<4sI", kind, len(body)) + body + bytes(len(body) % 2) for kind, body in chunks
    )
