"""PNG and APNG (W3C, third edition)."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import BytesIO

from PIL.PngImagePlugin import PngImageFile

from scube.images import directories, profiles, spaces, xmp
from scube.images.containers import base
from scube.images.containers.base import Container, Picture, Pictures, full_depth
from scube.images.labels import decode_text
from scube.images.metadata import Metadata

Chunk = tuple[bytes, bytes]

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_STILL = (b"IHDR", b"PLTE", b"tRNS", b"IDAT")
_PICTURE = (*_STILL, b"acTL", b"fcTL", b"fdAT")
_DISPLAY = {b"cICP": 4, b"sRGB": 1, b"gAMA": 4, b"cHRM": 32, b"mDCV": 24, b"cLLI": 8, b"pHYs": 9}
"""The chunks that say how to show the picture, and their sizes."""
_LOST = {b"caBX": base.CREDENTIALS, b"gdAT": base.HDR}
_TRANSPARENCY_SIZES = {0: [2], 2: [6], 3: range(1, 257)}
_XMP = "XML:com.adobe.xmp"
_MOST_TEXT = 2**25
"""Bytes that all compressed chunks together may inflate to."""
_METRES = 1


class Png(Container):
    format = "PNG"

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        width, height, self._bits, colour_type = struct.unpack_from(">IIBB", content, 16)
        self._chunks: list[Chunk] = []
        self._display: dict[bytes, bytes] = {}
        self._profile, self._room = b"", _MOST_TEXT
        for kind, body in self._walk():
            if kind == b"tRNS" and len(body) not in _TRANSPARENCY_SIZES.get(colour_type, ()):
                continue
            if kind in _PICTURE:
                self._chunks.append((kind, body))
            elif len(body) == _DISPLAY.get(kind):
                self._display.setdefault(kind, body)
            else:
                with suppress(ValueError, IndexError, zlib.error):
                    self._read_note(kind, body)
        self._read_display()
        self._has_poster = False
        self.sizes = [(width, height)] * self._read_animation()
        if self._bits > 8:
            self.carried.add(base.BIT_DEPTH)

    def _walk(self) -> Iterator[Chunk]:
        """As in viewers, an optional chunk with a wrong checksum is skipped."""
        content, position = self.content, len(_SIGNATURE)
        while position + 8 <= len(content):
            size, kind = struct.unpack_from(">I4s", content, position)
            if kind == b"IEND" or not kind.isalpha():
                break
            body = content[position + 8 : position + 8 + size]
            position += size + 12
            is_data = kind in (b"IDAT", b"fdAT")  # zlib has a checksum of its own
            if is_data and len(body) < size - 4:
                raise ValueError("its data ends early")
            if is_data or _checksum(kind, body) == content[position - 4 : position]:
                yield kind, body
            elif kind in _PICTURE:
                raise ValueError(f"its {kind.decode()} chunk has a wrong checksum")
        self._note_video(position)

    def _read_animation(self) -> int:
        """The number of pictures. The specification makes a broken animation a still."""
        kinds = [kind for kind, _ in self._chunks]
        if b"IDAT" not in kinds:
            raise ValueError("its data ends early")
        if {*kinds} <= {*_STILL}:
            return 1
        controls = [body for kind, body in self._chunks if kind == b"acTL"]
        order = [int.from_bytes(body[:4]) for kind, body in self._chunks if kind[:1] == b"f"]
        frames = kinds.count(b"fcTL")
        counted = frames and [body[:4] for body in controls] == [frames.to_bytes(4)]
        if (
            counted
            and kinds.index(b"acTL") < kinds.index(b"IDAT")
            and order == [*range(len(order))]
        ):
            self.plays = int.from_bytes(controls[0][4:8])
            self._has_poster = kinds.index(b"IDAT") < kinds.index(b"fcTL")
            return frames + self._has_poster
        self._chunks = self._still()
        self.lost.add("damaged frames")
        return 1

    def _still(self) -> list[Chunk]:
        return [chunk for chunk in self._chunks if chunk[0] in _STILL]

    def _inflate(self, data: bytes) -> bytes:
        inflated = zlib.decompressobj().decompress(data, max(1, self._room))
        self._room -= len(inflated)
        return inflated

    def _read_note(self, kind: bytes, body: bytes) -> None:
        keyword, _, rest = body.partition(b"\0")
        if kind in _LOST:
            self.lost.add(_LOST[kind])
        elif kind == b"eXIf":
            self.labels.tags = directories.read_block(body)
        elif kind == b"iCCP":
            self._profile = profiles.trimmed(self._inflate(rest[1:]))
        elif kind in (b"tEXt", b"zTXt"):
            self._read_text(keyword, rest if kind == b"tEXt" else self._inflate(rest[1:]))
        elif kind == b"iTXt":
            text = rest[2:].split(b"\0", 2)[2]
            self._read_text(keyword, self._inflate(text) if rest[0] else text)

    def _read_text(self, keyword: bytes, text: bytes) -> None:
        labels, name = self.labels, decode_text(keyword)
        if name.startswith("Raw profile type "):  # ImageMagick's: lines of a name, a size, hex
            name = name.split()[-1].lower()
            text = bytes.fromhex(text.strip(b"\0\n").split(b"\n", 2)[2].decode())
        if name in (_XMP, "xmp"):
            labels.add_xmp(text)
        elif name in ("exif", "app1"):
            labels.tags = labels.tags or directories.read_block(text)
        elif name in ("iptc", "8bim"):
            labels.add_iptc(text)
        elif name in ("icc", "icm"):
            self._profile = self._profile or profiles.trimmed(text)
        elif name.lower() == "comment":
            labels.add_comment(text)
        else:
            labels.add_text(name.removeprefix("exif:"), decode_text(text))

    def _read_display(self) -> None:
        def fractions(kind: bytes) -> list[float]:
            return [n / 100_000 for (n,) in struct.iter_unpack(">I", self._display.get(kind, b""))]

        primaries, transfer, _, full_range = self._display.get(b"cICP", bytes(4))
        self.labels.colours = [  # in the specification's order of precedence
            spaces.from_code_points(primaries, transfer, bool(full_range)),
            self._profile,
            spaces.SRGB if b"sRGB" in self._display else None,
            spaces.from_chromaticities(
                fractions(b"cHRM"), [1 / n for n in fractions(b"gAMA") if n]
            ),
        ]
        *density, unit = struct.unpack(">IIB", self._display.get(b"pHYs", bytes(9)))
        if unit == _METRES:
            self.labels.dpi = tuple(each * 0.0254 for each in density)

    def pictures(self, side: int | None = None) -> Pictures:
        if len(self.sizes) > 1:  # a poster is no part of the animation, and comes last
            unwanted = b"IDAT" if self._has_poster else None
            image = self._open(chunk for chunk in self._chunks if chunk[0] != unwanted)
            for frame in self._frames(image):
                yield frame._replace(milliseconds=image.info.get("duration", 0))
        if len(self.sizes) == 1 or self._has_poster:
            stored = full_depth(lambda: self._open(self._still()))
            yield Picture(stored, self.labels, self.labels.orientation)

    def _open(self, chunks: Iterable[Chunk]) -> PngImageFile:
        image = PngImageFile(BytesIO(_assemble(chunks)))
        # Pillow scales shallow grey to 8 bits, but not the level that marks transparent pixels.
        if image.mode == "L" and (key := image.info.get("transparency")):
            image.info["transparency"] = min(255, key * (255 // (2**self._bits - 1)))
        return image

    def copy(self, metadata: Metadata) -> bytes:
        notes = list(self._display.items())
        if self._profile:
            notes.append((b"iCCP", b"ICC profile\0\0" + zlib.compress(self._profile)))
        if exif := directories.write_block(metadata.exif(self.labels)):
            notes.append((b"eXIf", exif))
        if packet := xmp.write(metadata.properties):
            notes.append((b"iTXt", _XMP.encode() + bytes(5) + packet))
        return _assemble([self._chunks[0], *notes, *self._chunks[1:]])


def _checksum(kind: bytes, body: bytes) -> bytes:
    return zlib.crc32(body, zlib.crc32(kind)).to_bytes(4)


def _assemble(chunks: Iterable[Chunk]) -> bytes:
    parts = [_SIGNATURE]
    for kind, body in (*chunks, (b"IEND", b"")):
        parts += [len(body).to_bytes(4), kind, body, _checksum(kind, body)]
    return b"".join(parts)
