"""What a photo's metadata passes on to the output: dates, credit and exposure, never location."""

import html
import re
from dataclasses import dataclass, field
from typing import Any

from PIL import Image
from PIL.ExifTags import IFD, Base

_KEPT = (Base.DateTime, Base.Copyright, Base.Artist, Base.ImageDescription, Base.Make, Base.Model)
_KEPT_CAPTURE = (
    *(Base.DateTimeOriginal, Base.DateTimeDigitized, Base.SubsecTimeOriginal),
    *(Base.OffsetTime, Base.OffsetTimeOriginal, Base.OffsetTimeDigitized),
    *(Base.ExposureTime, Base.FNumber, Base.ISOSpeedRatings, Base.FocalLength, Base.LensModel),
)
_SERIAL_NUMBERS = (Base.BodySerialNumber, Base.LensSerialNumber)
_SIDEWAYS = (5, 6, 7, 8)

_PNG_KEYS = {Base.Copyright: "Copyright", Base.Artist: "Author"}
_XMP_KEYS = {Base.Copyright: "dc:rights", Base.Artist: "dc:creator"}
_XMP_DATE = re.compile(
    r"(?:exif:DateTimeOriginal|photoshop:DateCreated)(?:=[\"']|>)"
    r"(\d{4})-(\d\d)-(\d\d)T(\d\d:\d\d:\d\d)"
)


@dataclass(frozen=True)
class Metadata:
    tags: dict[int, Any] = field(default_factory=dict)
    capture: dict[int, Any] = field(default_factory=dict)
    serial_numbers: dict[int, Any] = field(default_factory=dict)
    gps: dict[int, Any] = field(default_factory=dict)
    dpi: tuple[float, float] | None = None

    def exif(self, keep_private: bool = False) -> Image.Exif:
        exif = Image.Exif()
        exif.update(self.tags)
        if capture := self.capture | (self.serial_numbers if keep_private else {}):
            exif[IFD.Exif] = capture
        if keep_private and self.gps:
            exif[IFD.GPSInfo] = self.gps
        if self.dpi:
            exif[Base.XResolution], exif[Base.YResolution] = self.dpi
            exif[Base.ResolutionUnit] = 2  # inches
        return exif


def read_metadata(image: Image.Image) -> Metadata:
    """An allow-list: thumbnails, maker notes and XMP can all hold a location."""
    exif = image.getexif()
    capture = exif.get_ifd(IFD.Exif)
    xmp = image.info.get("xmp") or b""
    xmp = xmp.decode(errors="replace") if isinstance(xmp, bytes) else str(xmp)
    date = _XMP_DATE.search(xmp)
    xmp_capture = {Base.DateTimeOriginal: "{}:{}:{} {}".format(*date.groups())} if date else {}
    return Metadata(
        tags=_writable(_credit_outside_exif(image, xmp) | _pick(exif, _KEPT)),
        capture=_writable(xmp_capture | _pick(capture, _KEPT_CAPTURE), IFD.Exif),
        serial_numbers=_writable(_pick(capture, _SERIAL_NUMBERS), IFD.Exif),
        gps=_writable(exif.get_ifd(IFD.GPSInfo), IFD.GPSInfo),
        dpi=_dpi(image, exif),
    )


def _pick(tags: Any, wanted: tuple[Base, ...]) -> dict[Any, Any]:
    picked = {tag: tags[tag] for tag in wanted if tag in tags}
    # Pillow reads text as Latin-1 but writes "?" for anything outside ASCII. Bytes pass intact.
    return picked | {
        tag: text.encode("latin-1", "replace")
        for tag, text in picked.items()
        if isinstance(text, str) and not text.isascii()
    }


def _credit_outside_exif(image: Image.Image, xmp: str) -> dict[Any, Any]:
    credit = {tag: str(image.info[key]) for tag, key in _PNG_KEYS.items() if key in image.info}
    for tag, key in _XMP_KEYS.items():
        if found := re.search(rf"<{key}>\s*<rdf:\w+>\s*<rdf:li[^>]*>([^<]+)", xmp):
            credit[tag] = html.unescape(found[1])
    return {tag: text.encode() for tag, text in credit.items()}


def _writable(tags: dict[Any, Any], directory: IFD | None = None) -> dict[int, Any]:
    """Drop the tags that a camera stored with the wrong type: they would fail the whole save."""
    kept = {}
    for tag, value in tags.items():
        probe = Image.Exif()
        probe.update({directory: {tag: value}} if directory else {tag: value})
        try:
            probe.tobytes()
        except Exception:
            continue
        kept[int(tag)] = value
    return kept


def _dpi(image: Image.Image, exif: Image.Exif) -> tuple[float, float] | None:
    per_inch = 2.54 if exif.get(Base.ResolutionUnit) == 3 else 1
    try:
        x, y = image.info.get("dpi") or [
            exif[tag] * per_inch for tag in (Base.XResolution, Base.YResolution)
        ]
        x, y = float(x), float(y)
    except (KeyError, TypeError, ValueError):
        return None
    if not (1 < x < 65536 and 1 < y < 65536):
        return None
    return (y, x) if exif.get(Base.Orientation) in _SIDEWAYS else (x, y)
