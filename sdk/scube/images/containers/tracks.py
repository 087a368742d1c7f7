"""The tracks of an animated AVIF (ISO/IEC 14496-12): their samples, and how often they play."""

import struct
from collections.abc import Iterator
from itertools import islice, repeat

from scube.images.containers.boxes import box, find, walk

_PICTURES = (b"pict", b"auxv", b"vide")
_PARENTS = {b"stsd": 8, b"av01": 78} | dict.fromkeys((b"edts", b"mdia", b"minf", b"stbl"), 0)
"""The boxes that hold others, and the size of the fields that come first."""
_KEPT = (
    *(b"tkhd", b"tref", b"elst", b"mdhd", b"vmhd", b"stts", b"stsc", b"stsz", b"stss", b"ctts"),
    *(b"av1C", b"ccst", b"auxi", b"colr", b"pasp", b"clap", b"irot", b"imir", b"clli", b"mdcv"),
)
_IN_THIS_FILE = box(b"dinf", box(b"dref", struct.pack(">II", 0, 1), box(b"url ", b"\0\0\0\1")))


class Movie:
    """A file's picture tracks, without their notes and without any other track."""

    def __init__(self, file: memoryview) -> None:
        self._header = next(find(file, b"moov", b"mvhd"))
        self._tracks: list[tuple[memoryview, list[int]]] = []
        samples = bytearray()
        for track in find(file, b"moov", b"trak"):
            if next(find(track, b"mdia", b"hdlr"))[8:12] in _PICTURES:
                places = []
                for start, size in _chunks(
                    dict(walk(next(find(track, b"mdia", b"minf", b"stbl"))))
                ):
                    places.append(len(samples))
                    samples += file[start : start + size]
                    if len(samples) > 2 * len(file):
                        raise ValueError("its frames overlap")
                self._tracks.append((track, places))
        self.samples = bytes(samples)

    def describe(self, start: int) -> bytes:
        """The `moov` box, for samples that begin at `start`."""
        tracks = [
            box(b"trak", *_harmless(track, [start + each for each in places]))
            for track, places in self._tracks
        ]
        return box(b"moov", box(b"mvhd", self._header), *tracks)


def _chunks(tables: dict[bytes, memoryview]) -> Iterator[tuple[int, int]]:
    """The place and size of each run of samples."""
    kind, layout = (b"stco", ">I") if b"stco" in tables else (b"co64", ">Q")
    counts = {first: count for first, count, _ in struct.iter_unpack(">III", tables[b"stsc"][8:])}
    same, total = struct.unpack_from(">II", tables[b"stsz"], 4)
    listed = (size for (size,) in struct.iter_unpack(">I", tables[b"stsz"][12:]))
    sizes, count = repeat(same, total) if same else listed, 0
    for number, (start,) in enumerate(struct.iter_unpack(layout, tables[kind][8:]), 1):
        count = counts.get(number, count)
        yield start, sum(islice(sizes, count))


def _harmless(data: memoryview, places: list[int]) -> Iterator[bytes]:
    for kind, body in walk(data):
        if kind in _PARENTS:
            yield box(kind, body[: _PARENTS[kind]], *_harmless(body[_PARENTS[kind] :], places))
        elif kind in (b"stco", b"co64"):
            yield box(b"stco", struct.pack(f">4x{len(places) + 1}I", len(places), *places))
        elif kind == b"hdlr":
            yield box(kind, body[:12], bytes(13))  # without its name
        elif kind == b"dinf":
            yield _IN_THIS_FILE
        elif kind in _KEPT:
            yield box(kind, body)


def _timing(track: memoryview) -> Iterator[tuple[memoryview, memoryview, int]]:
    """A track's edit list, the field of its whole duration, and the duration of one play."""
    for header, edits in zip(find(track, b"tkhd"), find(track, b"edts", b"elst"), strict=False):
        once = int.from_bytes(edits[8:16] if edits[0] else edits[8:12])
        yield edits, header[28:36] if header[0] else header[20:24], once


def read_plays(file: memoryview) -> int:
    """How often a sequence plays; 0 is for ever, which viewers also assume if it doesn't say."""
    for track in find(file, b"moov", b"trak"):
        for edits, whole, once in _timing(track):
            if not edits[3] & 1:
                return 1
            plays = -(-int.from_bytes(whole) // max(once, 1))
            return plays if plays < 2**16 else 0
    return 0


def with_plays(content: bytes, plays: int) -> bytes:
    """Pillow's AVIF sequences play for ever, and it has no setting for that."""
    file = memoryview(bytearray(content))
    for track in find(file, b"moov", b"trak"):
        for edits, whole, once in _timing(track):
            edits[3] = plays > 1
            whole[:] = (once * plays).to_bytes(len(whole))
            for header in find(file, b"moov", b"mvhd"):
                total = header[24:32] if header[0] else header[16:20]
                total[:] = (once * plays).to_bytes(len(total))
    return bytes(file)
