"""What a photo's metadata passes on to the output: dates, credit and exposure, never location."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from PIL.ExifTags import IFD, Base

from scube.images.comments import bare_credit_in
from scube.images.directories import RATIONAL, SHORT, TEXT, UNDEFINED, Directory, Entry
from scube.images.labels import Labels, decode_text
from scube.images.xmp import CREATOR, RIGHTS, Properties

_KEPT = (Base.DateTime, Base.ImageDescription, Base.Make, Base.Model)
_KEPT_CAPTURE = (
    *(Base.DateTimeOriginal, Base.DateTimeDigitized, Base.SubsecTimeOriginal, Base.LensModel),
    *(Base.OffsetTime, Base.OffsetTimeOriginal, Base.OffsetTimeDigitized),
)
_EXPOSURE = (Base.ExposureTime, Base.FNumber, Base.ISOSpeedRatings, Base.FocalLength)
_SERIAL_NUMBERS = (Base.BodySerialNumber, Base.LensSerialNumber)
_XMP_PLACE = ("exif:GPSLatitude", "exif:GPSLongitude", "exif:GPSAltitude", "exif:GPSAltitudeRef")

_CREDIT_TAGS = {CREATOR: Base.Artist, RIGHTS: Base.Copyright}
_PHOTOGRAPHER = 0xA437  # new in EXIF 3.0
_CREDIT = {  # each property that is written, and the others that mean the same
    CREATOR: (
        *("tiff:Artist", "plus:ImageCreatorName", "cc:attributionName", "exifEX:Photographer"),
        *("xmp:Author", "pdf:Author", "xmpDM:artist"),
    ),
    RIGHTS: ("tiff:Copyright", "plus:CopyrightOwnerName", "pdf:Copyright", "xmpDM:copyright"),
    **dict.fromkeys(("photoshop:Credit", "cc:license", "xmpRights:Owner"), ()),
    **dict.fromkeys(("xmpRights:UsageTerms", "xmpRights:WebStatement"), ()),
}
_LONGEST_TEXT = 4000
"""Bytes. All of EXIF must fit in one of a JPEG's segments, and so must XMP."""
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_XMP_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)T(\d\d:\d\d)(:\d\d)?")
_SIDEWAYS = (5, 6, 7, 8)
_INCHES, _CENTIMETRES = 2, 3


@dataclass(frozen=True)
class Metadata:
    tags: Directory = field(default_factory=Directory)
    capture: Directory = field(default_factory=Directory)
    properties: Properties = field(default_factory=dict)
    dpi: tuple[float, float] | None = None
    """Of the upright picture."""
    private: Metadata | None = None
    """The location and the serial numbers."""

    def with_private(self) -> Metadata:
        private = self.private or Metadata()
        return replace(
            self,
            tags=Directory(self.tags | private.tags),
            capture=Directory(self.capture | private.capture),
            properties=self.properties | private.properties,
        )

    def exif(self, stored: Labels | None = None) -> Directory:
        """For upright sRGB pixels, or for a copy of the pixels that `stored` describes."""
        display = stored.display_tags() if stored else Directory()
        tags = Directory(self.tags | display)
        if capture := self.capture | display.child(IFD.Exif):
            version = {Base.ExifVersion: Entry(UNDEFINED, b"0232")}
            tags[IFD.Exif] = Directory(capture | version)
        if self.dpi:
            dpi = self.dpi[::-1] if stored and stored.orientation in _SIDEWAYS else self.dpi
            for tag, value in zip((Base.XResolution, Base.YResolution), dpi, strict=True):
                tags[tag] = Entry(RATIONAL, (round(value * 10_000), 10_000))
            tags[Base.ResolutionUnit] = Entry(SHORT, (_INCHES,))
        return tags


def read_metadata(pages: Sequence[Labels]) -> Metadata:
    """An allow-list: anything else can hold a location. Credit comes from every page."""
    first = pages[0]
    source = first.tags.child(IFD.Exif)
    credit = {
        name: found
        for name in _CREDIT
        if (found := _distinct(text for page in pages for text in _credit(page, name)))
    }
    tags = _texts(first.tags, _KEPT)
    tags |= {
        tag: _text("; ".join(credit[name])) for name, tag in _CREDIT_TAGS.items() if name in credit
    }
    capture = _date_in_xmp(first.properties) | _texts(source, _KEPT_CAPTURE)
    capture |= {tag: each for tag, each in source.only(*_EXPOSURE).items() if len(each.values) <= 3}
    gps = first.tags.child(IFD.GPSInfo)
    private = Metadata(
        Directory({IFD.GPSInfo: gps} if gps else {}),
        _texts(source, _SERIAL_NUMBERS),
        {name: first.properties[name][:1] for name in _XMP_PLACE if name in first.properties},
    )
    return Metadata(tags, Directory(capture), credit, _dpi(first), private)


def _credit(labels: Labels, name: str) -> Iterator[str]:
    if name in _CREDIT_TAGS:  # a photographer's notice can be followed by an editor's
        for tags in (labels.tags, labels.tags.child(IFD.Exif)):  # some writers misplace it
            yield from decode_text(tags.data(_CREDIT_TAGS[name])).split("\0")
    if name == CREATOR:
        yield labels.tags.data(Base.XPAuthor).decode("utf-16-le", "ignore")
        yield decode_text(labels.tags.child(IFD.Exif).data(_PHOTOGRAPHER))
    for each in (name, *_CREDIT[name]):
        yield from labels.properties.get(each, ())
    for comment in _user_comments(labels):
        yield from (text for kind, text in bare_credit_in(comment) if kind == name)


def _user_comments(labels: Labels) -> Iterator[str]:
    yield from labels.properties.get("exif:UserComment", ())
    yield labels.tags.data(Base.XPComment).decode("utf-16-le", "ignore")
    for tags in (labels.tags, labels.tags.child(IFD.Exif)):
        data = tags.data(Base.UserComment)
        if data.startswith(b"UNICODE\0"):  # writers disagree on the byte order
            for codec in ("utf-16-le", "utf-16-be"):
                yield data[8:].decode(codec, "ignore").lstrip("\ufeff")
        else:
            yield decode_text(data)


def _distinct(texts: Iterable[str]) -> list[str]:
    """Without blanks, and without what an earlier text or a list of them already says."""
    parts: dict[str, None] = {}
    for text in texts:
        parts |= dict.fromkeys(each.strip() for each in _CONTROLS.sub("", text).split("; "))
    return _cut("\0".join(filter(None, parts))).split("\0") if any(parts) else []


def _cut(text: str) -> str:
    return text.encode(errors="replace")[:_LONGEST_TEXT].decode(errors="ignore")


def _text(text: str) -> Entry:
    return Entry(TEXT, _cut(text).encode() + b"\0")


def _texts(tags: Directory, wanted: Iterable[int]) -> Directory:
    texts = {tag: decode_text(tags.data(tag).partition(b"\0")[0]) for tag in wanted}
    return Directory({tag: _text(text) for tag, text in texts.items() if text.strip(" :")})


def _date_in_xmp(properties: Properties) -> dict[int, Entry]:
    for name in ("exif:DateTimeOriginal", "photoshop:DateCreated"):
        if date := _XMP_DATE.match(properties.get(name, [""])[0]):
            return {Base.DateTimeOriginal: _text("{}:{}:{} {}{}".format(*date.groups(":00")))}
    return {}


def _dpi(labels: Labels) -> tuple[float, float] | None:
    tags = labels.tags
    scale = {_INCHES: 1, _CENTIMETRES: 2.54}.get(tags.number(Base.ResolutionUnit, _INCHES), 0)
    x, y = labels.dpi or [scale * tags.number(tag) for tag in (Base.XResolution, Base.YResolution)]
    if not (1 < x < 65536 and 1 < y < 65536):
        return None
    return (y, x) if labels.orientation in _SIDEWAYS else (x, y)
