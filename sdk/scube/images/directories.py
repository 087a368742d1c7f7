"""TIFF's tag directories, which EXIF, MPF and Apple's maker note also use.

Pillow's reader gives up on a directory at its first bad tag, and its writer changes types and
mangles text. This one skips what is damaged, and writes each value as it was stored.
"""

import struct
from contextlib import suppress
from typing import Any, NamedTuple

from PIL.ExifTags import IFD

BYTE, TEXT, SHORT, LONG, RATIONAL, UNDEFINED, SIGNED_RATIONAL = 1, 2, 3, 4, 5, 7, 10
_UTF8 = 129
_BYTES = (BYTE, TEXT, 6, UNDEFINED, _UTF8)
_CODES = {3: "H", 4: "I", 5: "I", 8: "h", 9: "i", 10: "i", 11: "f", 12: "d", 13: "I"}
_CODES |= {16: "Q", 18: "Q"} | dict.fromkeys(_BYTES, "B")
_FRACTIONS = (RATIONAL, SIGNED_RATIONAL)
_CHILDREN = {0: (IFD.Exif, IFD.GPSInfo), IFD.Exif: (IFD.Interop,)}


class Entry(NamedTuple):
    kind: int
    values: Any
    """Bytes, or a tuple of numbers. A fraction takes two."""


class Directory(dict[int, Any]):
    """Tag numbers to entries, or to directories."""

    def child(self, tag: int) -> Directory:
        found = self.get(tag)
        return found if isinstance(found, Directory) else Directory()

    def only(self, *tags: int) -> Directory:
        return Directory({tag: self[tag] for tag in tags if isinstance(self.get(tag), Entry)})

    def numbers(self, tag: int) -> tuple[Any, ...]:
        kind, values = self.only(tag).get(tag, (LONG, ()))
        if kind in _FRACTIONS:
            return tuple(a / b if b else 0 for a, b in zip(values[::2], values[1::2], strict=True))
        return tuple(values)

    def number(self, tag: int, default: int = 0) -> Any:
        return next(iter(self.numbers(tag)), default)

    def data(self, tag: int, order: str = "<") -> bytes:
        return _packed(self[tag], order) if self.only(tag) else b""


class Reader:
    """Reads directories out of `data`, which starts with a TIFF header unless `order` is given."""

    def __init__(self, data: bytes, order: str | None = None) -> None:
        self.data = data
        self.order = order or ("<" if data[:2] == b"II" else ">")
        big = not order and b"+" in data[2:4]
        self._count, self._word = ("Q", "Q") if big else ("H", "I")
        self._header = 8 if big else 4
        self._budget = 4 * len(data)  # entries may overlap, so that a small file names gigabytes

    def first(self) -> int:
        return self._unpack(self._word, self._header)[0]

    def read(self, offset: int, parent: int = 0) -> tuple[Directory, int]:
        """The directory at `offset`, and the offset of the next one or 0."""
        tags, following = Directory(), 0
        with suppress(struct.error, OverflowError):
            (count,) = self._unpack(self._count, offset)
            start, step = offset + struct.calcsize(self._count), 4 + 2 * self._header
            for position in range(start, start + count * step, step):
                tag, entry = self._entry(position)
                if entry:
                    tags.setdefault(tag, entry)
            (following,) = self._unpack(self._word, start + count * step)
        for tag in _CHILDREN.get(parent, ()):
            if place := int(tags.number(tag)):
                tags[tag] = self.read(place, tag)[0]
        return tags, following

    def _entry(self, position: int) -> tuple[int, Entry | None]:
        tag, kind, count, place = self._unpack("HH" + 2 * self._word, position)
        if kind not in _CODES:
            return tag, None
        count *= 2 if kind in _FRACTIONS else 1
        size = count * struct.calcsize(self.order + _CODES[kind])
        if size <= self._header:
            place = position + 4 + self._header
        if place + size > len(self.data) or size > self._budget:
            return tag, None
        self._budget -= size
        if kind in _BYTES:
            return tag, Entry(TEXT if kind == _UTF8 else kind, self.data[place : place + size])
        values = self._unpack(f"{count}{_CODES[kind]}", place)
        return tag, Entry(LONG if kind > 12 else kind, values)

    def _unpack(self, layout: str, offset: int) -> tuple[Any, ...]:
        return struct.unpack_from(self.order + layout, self.data, offset)


def read_block(block: bytes) -> Directory:
    """The first directory of an EXIF or MPF block. A damaged block gives what can be read."""
    while block.startswith(b"Exif\0"):
        block = block[6:]
    if block[:2] not in (b"II", b"MM") or len(block) < 16:
        return Directory()
    reader = Reader(block)
    return reader.read(reader.first())[0]


def write_block(tags: Directory) -> bytes:
    return header(8) + write(tags, 8) if tags else b""


def header(first: int, order: str = ">") -> bytes:
    return struct.pack(order + "2sHI", b"II" if order == "<" else b"MM", 42, first)


def write(tags: Directory, offset: int, order: str = ">", following: int = 0) -> bytes:
    """A directory and its values, for the even position `offset`."""
    table, values = struct.pack(order + "H", len(tags)), b""
    for tag, entry in sorted(tags.items()):
        place = offset + 6 + 12 * len(tags) + len(values)
        if isinstance(entry, Directory):
            table += struct.pack(order + "HHII", tag, LONG, 1, place)
            values += write(entry, place, order)
            continue
        data = _packed(entry, order)
        if len(data) > 4:
            values += data + bytes(len(data) % 2)
            data = struct.pack(order + "I", place)
        count = len(entry.values) // (2 if entry.kind in _FRACTIONS else 1)
        table += struct.pack(order + "HHI4s", tag, entry.kind, count, data)
    return table + struct.pack(order + "I", following) + values


def _packed(entry: Entry, order: str) -> bytes:
    if entry.kind in _BYTES:
        return entry.values
    return struct.pack(f"{order}{len(entry.values)}{_CODES[entry.kind]}", *entry.values)
