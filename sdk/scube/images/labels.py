"""What a file says about a picture, in whichever places its format has."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from PIL.ExifTags import IFD, Base

from scube.images import directories, spaces, xmp
from scube.images.comments import credit_in
from scube.images.directories import SHORT, UNDEFINED, Directory, Entry
from scube.images.profiles import sampled
from scube.images.xmp import CREATOR, RIGHTS

_IPTC = {80: CREATOR, 116: RIGHTS, 110: "photoshop:Credit"}
_IPTC_RESOURCE = 0x0404
_KEYWORDS = {"author": CREATOR, "artist": CREATOR, "creator": CREATOR, "copyright": RIGHTS}
_INTEROP_INDEX = 1
_UNCALIBRATED, _SONY_ADOBE_RGB = 0xFFFF, 2
_APPLE_NOTE = b"Apple iOS\0\0\1MM"
_APPLE_HEADROOM = (33, 48)


def decode_text(data: bytes) -> str:
    """EXIF and IPTC seldom name their encoding: it is UTF-8, or else the old Western one."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


@dataclass
class Labels:
    tags: Directory = field(default_factory=Directory)
    properties: xmp.Properties = field(default_factory=dict)
    """XMP, and credit from other places under XMP's names."""
    colours: list[bytes | spaces.Space | None] = field(default_factory=list)
    """ICC profiles and named spaces. The first that is usable counts."""
    dpi: tuple[float, ...] = ()

    @property
    def orientation(self) -> int:
        """EXIF's code, from 1 to 8."""
        in_xmp = self.properties.get("tiff:Orientation", ["1"])[0]
        code = self.tags.number(Base.Orientation, int(in_xmp) if in_xmp in [*"2345678"] else 1)
        return int(code) if code in range(1, 9) else 1

    def add_xmp(self, packet: bytes) -> None:
        for name, values in xmp.read(packet).items():
            self.properties.setdefault(name, []).extend(values)

    def add_text(self, keyword: str, text: str) -> None:
        if name := _KEYWORDS.get(keyword.strip().lower()):
            self.properties.setdefault(name, []).append(text)

    def add_comment(self, comment: bytes | str) -> None:
        text = comment if isinstance(comment, str) else decode_text(comment)
        for name, credit in credit_in(text):
            self.properties.setdefault(name, []).append(credit)

    def add_iptc(self, block: bytes) -> None:
        """IPTC's records, bare or among Photoshop's resources."""
        records = b"".join(_iptc_resources(block)) if block.startswith(b"8BIM") else block
        position = 0
        while records[position : position + 1] == b"\x1c" and position + 5 <= len(records):
            record, dataset, size = struct.unpack_from(">BBH", records, position + 1)
            position += 5
            if size & 0x8000:  # the size of a longer size
                width = size & 0x7FFF
                size = int.from_bytes(records[position : position + width])
                position += width
            if record == 2 and dataset in _IPTC:
                text = decode_text(records[position : position + size])
                self.properties.setdefault(_IPTC[dataset], []).append(text)
            position += size

    def space_in_tags(self) -> spaces.Space | None:
        """The colours that a camera (DCF 2.0) or TIFF 6.0 describes without a profile."""
        capture = self.tags.child(IFD.Exif)
        code = capture.number(Base.ColorSpace, _UNCALIBRATED)
        index = capture.child(IFD.Interop).data(_INTEROP_INDEX)
        if code == _SONY_ADOBE_RGB or (code == _UNCALIBRATED and index.startswith(b"R03")):
            return spaces.ADOBE_RGB
        if code != _UNCALIBRATED:
            return None
        table = np.array(self.tags.numbers(Base.TransferFunction))
        curves = [*map(sampled, np.split(table, 1 if len(table) % 3 else 3))] if len(table) else []
        white = self.tags.numbers(Base.WhitePoint) or spaces.D65
        return spaces.from_chromaticities(
            white + self.tags.numbers(Base.PrimaryChromaticities),
            curves or capture.numbers(Base.Gamma)[:1],
        )

    def display_tags(self) -> Directory:
        """The tags that say how to show the stored pixels: orientation, colour and HDR headroom."""
        source = self.tags.child(IFD.Exif)
        tags = self.tags.only(Base.WhitePoint, Base.PrimaryChromaticities, Base.TransferFunction)
        capture = source.only(Base.ColorSpace, Base.Gamma)
        if self.orientation != 1:
            tags[Base.Orientation] = Entry(SHORT, (self.orientation,))
        if (index := source.child(IFD.Interop).data(_INTEROP_INDEX)[:3]) in (b"R03", b"R98"):
            capture[IFD.Interop] = Directory(
                {_INTEROP_INDEX: Entry(directories.TEXT, index + b"\0")}
            )
        if (note := source.data(Base.MakerNote)).startswith(_APPLE_NOTE):
            notes, _ = directories.Reader(note, ">").read(len(_APPLE_NOTE), Base.MakerNote)
            if headroom := notes.only(*_APPLE_HEADROOM):
                note = _APPLE_NOTE + directories.write(headroom, len(_APPLE_NOTE))
                capture[Base.MakerNote] = Entry(UNDEFINED, note)
        if capture:
            tags[IFD.Exif] = capture
        return tags


def _iptc_resources(block: bytes) -> Iterator[bytes]:
    position = 0
    while block[position : position + 4] == b"8BIM" and position + 12 <= len(block):
        number, name_size = struct.unpack_from(">HB", block, position + 4)
        position += 10 + (name_size + 2) // 2 * 2
        size = int.from_bytes(block[position - 4 : position])
        if number == _IPTC_RESOURCE:
            yield block[position : position + size]
        position += size + size % 2
