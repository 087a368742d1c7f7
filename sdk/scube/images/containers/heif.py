"""HEIC and AVIF: one container around two codecs."""

import math
import struct
from dataclasses import replace
from io import BytesIO
from itertools import count

import numpy as np
from PIL import Image
from PIL.AvifImagePlugin import AvifImageFile
from PIL.ExifTags import Base

from scube.errors import require
from scube.images import directories, profiles, spaces, xmp
from scube.images.containers import base, boxes, tracks
from scube.images.containers.base import Container, Picture, Pictures
from scube.images.containers.boxes import Index, Item, Link
from scube.images.formats import Refused
from scube.images.labels import Labels
from scube.images.metadata import Metadata

_PICTURES = (b"hvc1", b"av01", b"grid", b"iden", b"iovl", b"tmap")
_PROPERTIES = (
    *(b"hvcC", b"av1C", b"a1op", b"a1lx", b"lsel", b"ispe", b"pixi", b"pasp", b"auxC", b"rloc"),
    *(b"irot", b"imir", b"clap", b"colr", b"clli", b"mdcv", b"cclv", b"amve", b"reve", b"ndwt"),
)
_REFERENCES = (b"dimg", b"auxl", b"prem")
_ALPHA = (b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha", b"urn:mpeg:hevc:2015:auxid:1")
_APPLE_GAIN_MAP = xmp.APPLE_GAIN_MAP.encode()
_XMP = b"application/rdf+xml"
_C2PA = bytes.fromhex("d8fec3d61b0e483c92975828877ec481")


class Heif(Container):
    format = "HEIF"
    lossy = True

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        file = memoryview(content)
        top = dict(reversed([*boxes.walk(file)]))
        self._brands, self._has_tracks = bytes(top[b"ftyp"]), b"moov" in top
        if b"meta" not in top and self._has_tracks:
            raise Refused(base.NOT_A_PHOTO)
        self._movie: tracks.Movie | None = None
        self._index = index = boxes.read_index(file, top[b"meta"])
        self._pages = self._find_pages()
        self._kept = self._needed()
        if any(not item.data for item in self._kept.values() if item.kind != b"iden"):
            raise ValueError("its data ends early")
        self._page_labels = [self._labels(number) for number in self._pages]
        self.labels = self._page_labels[0]
        self.sizes = [
            struct.unpack_from(">II", index.items[each].find(b"ispe")[0], 4) for each in self._pages
        ]
        self._note_extras(top)

    def _find_pages(self) -> list[int]:
        """The primary picture, then those that aren't a part, a preview or a second eye."""
        index = self._index
        others = {link.source for link in index.references if link.kind in (b"thmb", b"auxl")}
        others |= {
            each for link in index.references if link.kind == b"dimg" for each in link.targets
        }
        for kind, _, members in index.groups:
            if kind in (b"ster", b"altr"):
                others |= {*members} if index.primary in members else {*members[1:]}
        return [index.primary] + [
            number
            for number, item in sorted(index.items.items())
            if item.find(b"ispe") and item.kind != b"tmap" and not item.hidden
            if number not in others and number != index.primary
        ]

    def _role(self, number: int) -> bytes:
        """What an auxiliary picture is for."""
        return b"".join(self._index.items[number].find(b"auxC"))[4:].partition(b"\0")[0]

    def _needed(self) -> dict[int, Item]:
        """The pages, with their tiles, alpha and gain maps."""
        index, kept = self._index, {}
        waiting = list(self._pages)
        while waiting:
            if (number := waiting.pop()) not in kept:
                kept[number] = index.items[number]
                waiting += index.targets(b"dimg", number)
                for each in index.sources(b"auxl", number):
                    waiting += [each] * (self._role(each) in (*_ALPHA, _APPLE_GAIN_MAP))
                for each in index.sources(b"dimg", number):
                    waiting += [each] * (index.items[each].kind == b"tmap")
        return kept

    def _labels(self, number: int) -> Labels:
        index, labels = self._index, Labels()
        described = {link.source for link in index.references if link.kind == b"cdsc"}
        loose = sorted(index.items.keys() - described) if number == index.primary else []
        for item in filter(None, map(index.items.get, index.sources(b"cdsc", number) + loose)):
            if item.kind == b"Exif" and not labels.tags:
                skip = 4 + int.from_bytes(item.data[:4])
                blocks = (item.data[skip:], item.data[4:], item.data)
                labels.tags = max(map(directories.read_block, blocks), key=len)
            elif item.media_type == _XMP:
                labels.add_xmp(item.data)
        for each in (number, *index.targets(b"dimg", number)[:1]):  # a grid may leave it to tiles
            labels.colours += _colours(index.items[each].find(b"colr"))
        return labels

    def _note_extras(self, top: dict[bytes, memoryview]) -> None:
        index = self._index
        for number, item in self._kept.items():
            if item.kind == b"tmap" or self._role(number) == _APPLE_GAIN_MAP:
                self.carried.add(base.HDR)
        if any(max(bits[5:], default=8) > 8 for bits in index.items[index.primary].find(b"pixi")):
            self.carried.add(base.BIT_DEPTH)
        parts = {link.source for link in index.references if link.kind == b"thmb"}
        parts |= {
            each for link in index.references if link.kind == b"dimg" for each in link.targets
        }
        for number in index.items.keys() - self._kept.keys() - parts:
            role = self._role(number)
            if role.endswith((b"depth", b"auxid:2")):
                self.lost.add(base.DEPTH_MAP)
            elif index.items[number].find(b"ispe") and role not in _ALPHA:
                self.lost.add(base.OTHER_PICTURES)
        self._note_video(8)
        if self._has_tracks or b"mpvd" in top:
            self.lost.add(base.VIDEO)
        if any(body[:16] == _C2PA for body in boxes.find(memoryview(self.content), b"uuid")):
            self.lost.add(base.CREDENTIALS)

    def _bare(self) -> Index | None:
        """The pictures alone; None if they rest on something that isn't known to be harmless."""
        items = {}
        for number, item in self._kept.items():
            unknown = [each for each in item.properties if each.kind not in _PROPERTIES]
            if item.kind not in _PICTURES or number > 60_000 or any(e.essential for e in unknown):
                return None
            items[number] = replace(
                item, properties=[e for e in item.properties if e not in unknown]
            )

        def among_kept(links: list[Link]) -> list[Link]:
            return [e._replace(targets=[n for n in e.targets if n in items]) for e in links]

        references = [
            e for e in self._index.references if e.kind in _REFERENCES and e.source in items
        ]
        groups = among_kept([each for each in self._index.groups if each.kind == b"altr"])
        groups = [each for each in groups if len(each.targets) > 1]
        return Index(
            self._index.primary, items, [e for e in among_kept(references) if e.targets], groups
        )

    def _for_decoder(self) -> BytesIO:
        bare = self._bare()
        return BytesIO(self._write(bare) if bare else self.content)

    def pictures(self, side: int | None = None) -> Pictures:
        premultiplied = any(link.kind == b"prem" for link in self._index.references)
        file = require("pillow_heif", "heic").open_heif(self._for_decoder(), premultiplied)
        order = sorted(range(len(file)), key=lambda place: place != file.primary_index)
        if len(order) != len(self._pages):
            del order[1:]
        for place, labels in zip(order, self._page_labels, strict=False):
            image = file[place]
            if ";" in image.mode:
                yield Picture(np.atleast_3d(image)[:, : image.size[0]], labels, 1)
            else:
                yield Picture(image.to_pillow(), labels, 1)  # libheif has turned it

    def copy(self, metadata: Metadata) -> bytes | None:
        if not (index := self._bare()):
            return None
        pictures = list(index.items)
        free = count(max([*pictures, *(group.source for group in index.groups)]) + 1)

        def describe(numbers: list[int], note: Item) -> None:
            index.items[number := next(free)] = note
            index.references.append(Link(b"cdsc", number, numbers))

        shown = [index.primary, *(each for each in pictures if index.items[each].kind == b"tmap")]
        if exif := directories.write_block(metadata.exif(self.labels)):
            describe([*dict.fromkeys(shown)], Item(b"Exif", b"\0\0\0\6Exif\0\0" + exif, True))
        packets = {index.primary: xmp.write(metadata.properties)}
        for number in pictures:
            if self._role(number) == _APPLE_GAIN_MAP:
                packets[number] = xmp.write(xmp.gain_map(self._labels(number).properties))
        for number, packet in packets.items():
            if packet:
                describe([number], Item(b"mime", packet, True, _XMP))
        return self._write(index)

    def _write(self, index: Index) -> bytes:
        if not self._has_tracks:
            return boxes.write_file(self._brands, index)
        if self._movie:
            return boxes.write_file(self._brands, index, self._movie.samples, self._movie.describe)
        still = b"avif" if self.format == "AVIF" else b"heic"
        return boxes.write_file(still + bytes(4) + still + b"mif1", index)


class Avif(Heif):
    format = "AVIF"

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        if self._has_tracks and b"avis" in self._brands:
            self._movie = tracks.Movie(memoryview(content))
            image = AvifImageFile(self._for_decoder())
            self.sizes = [image.size] * image.n_frames
            self.plays = tracks.read_plays(memoryview(content))
            self.lost.discard(base.VIDEO)

    def _find_pages(self) -> list[int]:
        return [self._index.primary]  # Pillow decodes no other

    def pictures(self, side: int | None = None) -> Pictures:
        image = AvifImageFile(self._for_decoder())
        orientation = image.getexif().get(Base.Orientation, 1)  # Pillow's word for irot and imir
        window = self._index.items[self._index.primary].find(b"clap")
        try:
            for frame in self._frames(image):
                stored = image.crop(_aperture(window[0], image.size)) if window else image
                yield frame._replace(stored=stored, orientation=orientation)
        except RuntimeError as error:
            # Pillow gives its decoder half of its limit, and then reports only a failure.
            if 2 * image.width * image.height > (Image.MAX_IMAGE_PIXELS or math.inf):
                raise Image.DecompressionBombError from error
            raise


def _colours(bodies: list[bytes]) -> list[bytes | spaces.Space | None]:
    """A profile comes before code points, unless those say HDR, which few profiles can."""
    named = [
        spaces.from_code_points(*struct.unpack_from(">HH", body, 4))
        for body in bodies
        if body.startswith(b"nclx") and len(body) >= 8
    ]
    stored = [profiles.trimmed(body[4:]) for body in bodies if body[:4] in (b"prof", b"rICC")]
    return [*(space for space in named if space and space.is_hdr), *stored, *named]


def _aperture(body: bytes, size: tuple[int, int]) -> tuple[int, int, int, int]:
    """The part of the picture that is meant to be seen. Pillow shows all of it."""
    width, height, across, down = (a / b for a, b in struct.iter_unpack(">iI", body[:32]))
    left, top = round(across + (size[0] - width) / 2), round(down + (size[1] - height) / 2)
    right, bottom = left + round(width), top + round(height)
    return max(left, 0), max(top, 0), min(right, size[0]), min(bottom, size[1])
