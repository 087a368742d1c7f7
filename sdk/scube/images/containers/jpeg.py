"""JPEG (ITU-T T.81), with the pictures that follow it (CIPA DC-007) and HDR gain maps."""

import re
import struct
from bisect import bisect_left
from contextlib import suppress
from itertools import islice

from PIL import Image

from scube.images import directories, profiles, xmp
from scube.images.colour import blank
from scube.images.containers import base
from scube.images.containers.base import Container, Picture, Pictures
from scube.images.directories import LONG, UNDEFINED, Directory, Entry
from scube.images.formats import Refused
from scube.images.metadata import Metadata

_START, _END = b"\xff\xd8", b"\xff\xd9"
_APP0, _APP1, _APP2, _APP11, _APP13, _APP14 = 0xE0, 0xE1, 0xE2, 0xEB, 0xED, 0xEE
_COMMENT, _SCAN, _EOI, _SOI = 0xFE, 0xDA, 0xD9, 0xD8
_TABLES = (0xC4, 0xCC, 0xDB, 0xDD)
_FRAMES = {*range(0xC0, 0xD0)} - {0xC4, 0xC8, 0xCC}
_PROGRESSIVE, _LOSSLESS = (0xC2, 0xCA), (0xC3, 0xCB)
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd7\xff]")
_MODES = {1: ("L", "L"), 3: ("RGB", "RGB"), 4: ("CMYK", "CMYK;I")}

_JFIF, _EXIF, _ICC, _MPF = b"JFIF\0", b"Exif\0", b"ICC_PROFILE\0", b"MPF\0"
_XMP, _MORE_XMP = b"http://ns.adobe.com/xap/1.0/\0", b"http://ns.adobe.com/xmp/extension/\0"
_ISO_GAIN_MAP = b"urn:iso:std:iso:ts:21496:-1\0"
_ISO_GAIN_MAP_SIZE = 141
"""Bytes in the longest form of version 0, with three channels."""
_ICC_PIECE = 65_000
_MP_VERSION, _MP_COUNT, _MP_ENTRIES = 0xB000, 0xB001, 0xB002
_MP_PRIMARY, _MP_PREVIEW = 0x030000, 0x01
_MOST_FOLLOWERS = 16
_TEXT, _TAIL = re.compile(rb"[ -~]{10}|ftyp"), 1024
"""Near the last scan's end, this hints at a trailer. Checking costs two decodes, so few get it."""

_NOISE = bytes(range(37, 250, 7))
_OTHER_ENDING = _NOISE + b"".join(bytes([0xFF, 0xD0 + n]) + _NOISE for n in range(8)) + _END
"""Data, and each restart marker. It changes a picture only if the picture's own data ran out."""


class Jpeg(Container):
    format = "JPEG"
    lossy = True

    def __init__(self, content: bytes, start: int = 0) -> None:
        super().__init__(content)
        self._parts: list[bytes | memoryview] = []
        self._notes: list[tuple[int, bytes]] = []
        self._frame, self._components = 0, b""
        self._coded: set[tuple[int, int]] = set()
        self._end, self._terminated = self._walk(start + 2)
        self._read_notes()
        self._gain_map = None if start else self._read_trailer()

    def _walk(self, position: int) -> tuple[int, bool]:
        """Sorts the segments. Gives where the picture ends, and whether it has an end marker."""
        content, end = self.content, 0
        while found := _MARKER.search(content, position):
            marker, body = found[0][1], found.end() + 2
            complete = self._is_complete()
            if complete and content[position : found.start()].strip(b"\xff"):
                break  # the marker is a chance pattern in whatever follows
            if marker == _EOI:
                return found.end(), True
            position = found.end() + max(2, int.from_bytes(content[found.end() : body]))
            if marker == _SOI or position > len(content):
                break
            if _APP0 <= marker <= _COMMENT:
                self._notes.append((marker, content[body:position]))
            elif marker in (_SCAN, *_TABLES, *_FRAMES) and not complete:
                self._parts.append(content[found.start() : position])
                self._read_header(marker, content[body:position])
                if marker == _SCAN:
                    following = _MARKER.search(content, position)
                    end = following.start() if following else len(content.rstrip(b"\xff"))
                    self._parts.append(memoryview(content)[position:end])
                    position = end
        if not self._is_complete():
            raise ValueError("its data ends early")
        return end, False

    def _read_header(self, marker: int, body: bytes) -> None:
        if marker in _FRAMES:
            bits, height, width = struct.unpack_from(">BHH", body)
            if bits != 8:
                raise Refused(f"a {bits}-bit JPEG, which scube can't decode; save it as a PNG")
            self._frame, self._components, self.sizes = marker, body[6::3], [(width, height)]
        elif marker == _SCAN:
            first, last, bits = body[-3:] if self._frame in _PROGRESSIVE else (0, 63, 0)
            if bits & 15 == 0:
                self._coded |= {(each, n) for each in body[1:-3:2] for n in range(first, last + 1)}

    def _is_complete(self) -> bool:
        """Whether there was a last scan for every coefficient of every component."""
        return len(self._coded) >= 64 * len({*self._components}) > 0

    def _find(self, marker: int, name: bytes = b"") -> list[bytes]:
        notes = (body for each, body in self._notes if each == marker)
        return [body[len(name) :] for body in notes if body.startswith(name)]

    def _read_notes(self) -> None:
        labels = self.labels
        labels.tags = directories.read_block(b"".join(e[1:] for e in self._find(_APP1, _EXIF)))
        pieces = sorted(self._find(_APP1, _MORE_XMP), key=lambda piece: piece[36:40])
        for packet in (*self._find(_APP1, _XMP), b"".join(piece[40:] for piece in pieces)):
            labels.add_xmp(packet)
        self._profile = profiles.trimmed(b"".join(p[2:] for p in sorted(self._find(_APP2, _ICC))))
        labels.colours = [self._profile]
        labels.add_iptc(b"".join(self._find(_APP13, b"Photoshop 3.0\0")))
        for comment in self._find(_COMMENT):
            labels.add_comment(comment)
        self._jfif = next((each[:7] for each in self._find(_APP0, _JFIF) if len(each) >= 9), b"")
        if self._jfif and (scale := {1: 1, 2: 2.54}.get(self._jfif[2])):
            labels.dpi = tuple(scale * each for each in struct.unpack(">HH", self._jfif[3:]))
        if any(b"c2pa" in each for each in self._find(_APP11)):
            self.lost.add(base.CREDENTIALS)

    def _read_trailer(self) -> Jpeg | None:
        """Notes what follows the picture, and gives its gain map."""
        properties = self.labels.properties
        self._note_video(self._end - len(self._parts[-1]))
        # Editors often leave MPF's offsets stale, so the pictures are found by their start.
        followers = []
        starts = re.compile(rb"\xff\xd8\xff[\xc0-\xff]").finditer(self.content, self._end)
        for start in islice(starts, _MOST_FOLLOWERS):
            with suppress(ValueError, struct.error, Refused):
                if (follower := Jpeg(self.content, start.start()))._terminated:
                    followers.append(follower)
        gain_map = next((each for each in followers if each._names_gain_map()), None)
        if not gain_map and self._names_gain_map() and len(followers) == 1:
            gain_map = followers[0]
        if gain_map:
            self.carried.add(base.HDR)
        index = next(iter(self._find(_APP2, _MPF)), b"")
        kinds = directories.read_block(index).data(_MP_ENTRIES)[2 if index[:1] == b"I" else 1 :: 16]
        if followers and sum(kind != _MP_PREVIEW for kind in kinds[1:]) > bool(gain_map):
            self.lost.add(base.OTHER_PICTURES)
        if "GDepth:Data" in properties or "Depth" in properties.get("Item:Semantic", ()):
            self.lost.add(base.DEPTH_MAP)
        return gain_map

    def _names_gain_map(self) -> bool:
        properties = self.labels.properties
        return bool(
            self._find(_APP2, _ISO_GAIN_MAP)
            or any(name.startswith(("hdrgm:", "HDRGainMap:")) for name in properties)
            or xmp.APPLE_GAIN_MAP in properties.get("apdi:AuxiliaryImageType", ())
        )

    def pictures(self, side: int | None = None) -> Pictures:
        fits = min(self.sizes[0]) // side if side and self._frame not in _LOSSLESS else 1
        scale = next(each for each in (8, 4, 2, 1) if each <= max(fits, 1))
        image = self._decode(self._parts, _END, scale)
        if not self._terminated and image != self._decode(self._parts, _OTHER_ENDING, scale):
            raise ValueError("its data ends early")
        yield Picture(image, self.labels, self.labels.orientation)

    def _decode(
        self, parts: list[bytes | memoryview], ending: bytes, scale: int = 1
    ) -> Image.Image:
        """Straight through Pillow's decoder, as `Image.open` applies Pillow's pixel limit."""
        (width, height), (mode, stored) = self.sizes[0], _MODES[len(self._components)]
        stream = b"".join([_START, self._jfif_segment(), self._adobe_segment(), *parts, ending])
        size = (-(-width // scale), -(-height // scale))
        image = blank(size) if mode == "RGB" else Image.new(mode, size)
        image.frombytes(stream, "jpeg", stored, "", scale, 0)
        return image

    def _jfif_segment(self) -> bytes:
        return _segment(_APP0, _JFIF, self._jfif and self._jfif + b"\0\0")  # no thumbnail

    def _adobe_segment(self) -> bytes:
        return b"".join(
            _segment(_APP14, b"Adobe", each[:7]) for each in self._find(_APP14, b"Adobe")
        )

    def _without_trailer(self) -> list[bytes | memoryview]:
        """Only the decoder can tell where the last scan stops, if no end marker follows at once."""
        *parts, scan = self._parts
        whole = self._decode(self._parts, _END)

        def suffices(size: int) -> bool:
            cut = [*parts, scan[:size]]
            return all(self._decode(cut, ending) == whole for ending in (_END, _OTHER_ENDING))

        if not suffices(len(scan) - 4):
            return self._parts
        return [*parts, scan[: bisect_left(range(len(scan) - 4), True, key=suffices)]]

    def copy(self, metadata: Metadata) -> bytes:
        exif = directories.write_block(metadata.exif(self.labels))
        if not self._gain_map:
            return b"".join(self._halves(exif, xmp.write(metadata.properties)))
        figures = xmp.gain_map(self._gain_map.labels.properties)
        gain_map = b"".join(self._gain_map._halves(b"", xmp.write(figures)))
        own = xmp.gain_map(self.labels.properties)
        listing = _listing(len(gain_map)) if "hdrgm:Version" in own else ""
        head, tail = self._halves(exif, xmp.write(metadata.properties | own, listing))
        return b"".join([head, _index(len(head), len(tail), len(gain_map)), tail, gain_map])

    def _halves(self, exif: bytes, packet: bytes) -> tuple[bytes, bytes]:
        """The notes, and the picture."""
        head = [_START, self._jfif_segment(), _segment(_APP1, _EXIF + b"\0", exif)]
        head.append(_segment(_APP1, _XMP, packet))
        starts = range(0, len(self._profile), _ICC_PIECE)
        for number, start in enumerate(starts, 1):
            name = _ICC + bytes([number, len(starts)])
            head.append(_segment(_APP2, name, self._profile[start : start + _ICC_PIECE]))
        for figures in self._find(_APP2, _ISO_GAIN_MAP)[:1]:
            head.append(_segment(_APP2, _ISO_GAIN_MAP, figures[:_ISO_GAIN_MAP_SIZE]))
        is_clean = self._terminated and not _TEXT.search(self._parts[-1][-_TAIL:])
        parts = self._parts if is_clean else self._without_trailer()
        return b"".join(head), b"".join([self._adobe_segment(), *parts, _END])


def _segment(marker: int, name: bytes, body: bytes) -> bytes:
    return body and struct.pack(">BBH", 0xFF, marker, len(name + body) + 2) + name + body


def _listing(gain_map_size: int) -> str:
    """Ultra HDR's list of the file's pictures."""
    item = (
        '<rdf:li rdf:parseType="Resource">'
        '<Container:Item Item:Mime="image/jpeg" Item:Semantic={}/></rdf:li>'
    )
    items = item.format('"Primary"') + item.format(f'"GainMap" Item:Length="{gain_map_size}"')
    return f"<Container:Directory><rdf:Seq>{items}</rdf:Seq></Container:Directory>"


def _index(before: int, after: int, gain_map_size: int) -> bytes:
    """MPF's list of the same, given the size of the first picture on each side of it."""

    def segment(own_size: int) -> bytes:
        entries = struct.pack(">IIII", _MP_PRIMARY, before + own_size + after, 0, 0)
        entries += struct.pack(">IIII", 0, gain_map_size, own_size - 8 + after, 0)
        tags = {_MP_VERSION: Entry(UNDEFINED, b"0100"), _MP_COUNT: Entry(LONG, (2,))}
        tags[_MP_ENTRIES] = Entry(UNDEFINED, entries)
        return _segment(_APP2, _MPF, directories.write_block(Directory(tags)))

    return segment(len(segment(0)))
