"""The boxes of HEIF and AVIF (ISO/IEC 14496-12 and 23008-12), and the items that they list."""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_DERIVED = (b"grid", b"iovl", b"tmap")
"""Their few bytes of data go in the index itself, as cameras write them."""


class Box(NamedTuple):
    kind: bytes
    body: memoryview


class Property(NamedTuple):
    kind: bytes
    body: bytes
    essential: bool


class Link(NamedTuple):
    """A reference from an item to others, or a group and its members."""

    kind: bytes
    source: int
    targets: list[int]


@dataclass
class Item:
    kind: bytes
    data: bytes = b""
    hidden: bool = False
    media_type: bytes = b""
    properties: list[Property] = field(default_factory=list)

    def find(self, kind: bytes) -> list[bytes]:
        return [each.body for each in self.properties if each.kind == kind]


class _Fields:
    """Reads a full box's big-endian numbers in turn."""

    def __init__(self, body: memoryview) -> None:
        self.rest = body
        self.version, self.flags = self.number(1), self.number(3)

    def take(self, size: int) -> memoryview:
        if size > len(self.rest):
            raise ValueError("a box ends early")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def number(self, size: int) -> int:
        return int.from_bytes(self.take(size))

    def wide_from(self, version: int) -> int:
        """An item's number or a count, which grew from 16 bits to 32 in `version`."""
        return self.number(4 if self.version >= version else 2)


def walk(data: memoryview) -> Iterator[Box]:
    while len(data) >= 8:
        size, kind = struct.unpack_from(">I4s", data)
        start, size = (16, int.from_bytes(data[8:16])) if size == 1 else (8, size or len(data))
        if size < start:
            return
        yield Box(kind, data[start:size])
        data = data[size:]


def find(data: memoryview, kind: bytes, *inner: bytes) -> Iterator[memoryview]:
    """The bodies of the boxes at a path."""
    for each in walk(data):
        if each.kind == kind:
            yield from find(each.body, *inner) if inner else [each.body]


def box(kind: bytes, *parts: bytes | memoryview) -> bytes:
    return b"".join([struct.pack(">I4s", 8 + sum(map(len, parts)), kind), *parts])


@dataclass
class Index:
    """What a `meta` box lists."""

    primary: int = 0
    items: dict[int, Item] = field(default_factory=dict)
    references: list[Link] = field(default_factory=list)
    groups: list[Link] = field(default_factory=list)

    def targets(self, kind: bytes, source: int) -> list[int]:
        links = (each for each in self.references if each[:2] == (kind, source))
        return [target for each in links for target in each.targets]

    def sources(self, kind: bytes, target: int) -> list[int]:
        return [e.source for e in self.references if e.kind == kind and target in e.targets]


def read_index(file: memoryview, meta: memoryview) -> Index:
    boxes, index = dict(walk(meta[4:])), Index()
    index.primary = _Fields(boxes[b"pitm"]).wide_from(1)
    listing = _Fields(boxes[b"iinf"])
    listing.wide_from(1)
    for entry in map(_Fields, find(listing.rest, b"infe")):
        number, _, kind = entry.wide_from(3), entry.number(2), bytes(entry.take(4))
        media_type = [*bytes(entry.rest).split(b"\0"), b""][1]
        index.items[number] = Item(kind, hidden=bool(entry.flags & 1), media_type=media_type)
    _read_data(index, _Fields(boxes[b"iloc"]), [file, boxes.get(b"idat", file[:0])])
    _read_properties(index, boxes[b"iprp"])
    if b"iref" in boxes:
        size = 4 if boxes[b"iref"][0] else 2
        for kind, body in walk(boxes[b"iref"][4:]):
            targets = [
                int.from_bytes(body[at : at + size]) for at in range(size + 2, len(body), size)
            ]
            index.references.append(Link(kind, int.from_bytes(body[:size]), targets))
    for kind, body in walk(boxes.get(b"grpl", file[:0])):
        number, count = struct.unpack_from(">II", body, 4)
        index.groups.append(Link(kind, number, [*struct.unpack_from(f">{count}I", body, 12)]))
    return index


def _read_data(index: Index, fields: _Fields, stores: list[memoryview]) -> None:
    """An item whose data is missing is left empty."""
    offset_size, length_size, base_size, index_size = map(int, fields.take(2).hex())
    room = 4 * len(stores[0])  # extents may overlap, so that a small file names gigabytes
    for _ in range(fields.wide_from(2)):
        number, method = fields.wide_from(2), fields.number(2) & 15 if fields.version else 0
        elsewhere, base = fields.number(2), fields.number(base_size)
        store = stores[method] if method < 2 and not elsewhere else stores[0][:0]
        extents, whole = [], True
        for _ in range(fields.number(2)):
            fields.take(index_size if fields.version else 0)
            start, length = base + fields.number(offset_size), fields.number(length_size)
            extents.append(store[start : start + length if length else None])
            whole &= len(extents[-1]) >= length
            if (room := room - len(extents[-1]) - 1) < 0:
                raise ValueError("its items overlap")
        if whole and number in index.items:
            index.items[number].data = b"".join(extents)


def _read_properties(index: Index, container: memoryview) -> None:
    shared = [(kind, bytes(body)) for each in find(container, b"ipco") for kind, body in walk(each)]
    for fields in map(_Fields, find(container, b"ipma")):
        size = 2 if fields.flags & 1 else 1
        for _ in range(fields.number(4)):
            item = index.items.get(fields.wide_from(1), Item(b""))
            for _ in range(fields.number(1)):
                essential, place = divmod(fields.number(size), 2 ** (8 * size - 1))
                if place:
                    kind, body = shared[place - 1]
                    item.properties.append(Property(kind, body, bool(essential)))


def write_file(
    brands: bytes, index: Index, samples: bytes = b"", movie: Callable[[int], bytes] | None = None
) -> bytes:
    """A file of `index` alone: no byte that it doesn't list, and no names.

    A sequence adds its `samples`, and `movie`, which describes them given their place in the file.
    """
    items = sorted(index.items.items())
    count = len(items).to_bytes(2)
    shared = list(dict.fromkeys(each[:2] for _, item in items for each in item.properties))
    entries, uses = [], []
    for number, item in items:
        header = struct.pack(">B2x?H2x4sx", 2, item.hidden, number, item.kind)
        entries.append(box(b"infe", header, item.media_type and item.media_type + b"\0"))
        places = [e.essential << 15 | shared.index(e[:2]) + 1 for e in item.properties]
        if places:
            uses.append(struct.pack(f">HB{len(places)}H", number, len(places), *places))
    references = [
        box(kind, struct.pack(f">{len(targets) + 2}H", source, len(targets), *targets))
        for kind, source, targets in index.references
    ]
    groups = [
        box(kind, struct.pack(f">4x{len(members) + 2}I", number, len(members), *members))
        for kind, number, members in index.groups
    ]
    inline, data, extents = bytearray(), bytearray(samples), []
    for number, item in items:
        store = inline if item.kind in _DERIVED else data
        # A sequence's still is usually its first frame, which is stored once.
        if store is inline or (place := samples.find(item.data)) < 0:
            place = len(store)
            store += item.data
        if item.data:
            extents.append((number, store is inline, place, len(item.data)))

    def head(start: int) -> bytes:
        places = [
            struct.pack(">4HII", number, is_inline, 0, 1, at + (0 if is_inline else start), size)
            for number, is_inline, at, size in extents
        ]
        meta = box(
            b"meta",
            bytes(4),
            box(b"hdlr", bytes(8), b"pict", bytes(13)),
            box(b"pitm", bytes(4), index.primary.to_bytes(2)),
            box(b"iinf", bytes(4), count, *entries),
            box(b"iref", bytes(4), *references) if references else b"",
            box(
                b"iprp",
                box(b"ipco", *(box(*each) for each in shared)),
                box(b"ipma", struct.pack(">II", 1, len(uses)), *uses),
            ),
            box(b"grpl", *groups) if groups else b"",
            box(b"idat", bytes(inline)) if inline else b"",
            box(b"iloc", b"\1\0\0\0\x44\0", len(places).to_bytes(2), *places),
        )
        return box(b"ftyp", brands) + meta + (movie(start) if movie else b"")

    return head(len(head(0)) + 8) + box(b"mdat", memoryview(data))
