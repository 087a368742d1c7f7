"""Copies an untouched photo's compressed pixels, and replaces only its metadata."""

import struct
import zlib
from io import BytesIO

from PIL import Image
from PIL.ExifTags import IFD, Base

_APP0, _APP1, _APP14, _APP15, _COMMENT, _START_OF_SCAN = 0xE0, 0xE1, 0xEE, 0xEF, 0xFE, 0xDA
_JFIF_HEADER = 12
_PNG_PICTURE_CHUNKS = {
    *(b"IHDR", b"PLTE", b"IDAT", b"IEND", b"tRNS", b"sBIT", b"sRGB", b"pHYs"),
    *(b"acTL", b"fcTL", b"fdAT"),
}
_PRIVATE_TIFF_TAGS = {
    *(IFD.Exif, IFD.GPSInfo, Base.XMLPacket, Base.IPTCNAA, Base.ImageResources),
    *(Base.CameraSerialNumber, Base.SubIFDs),
}


def copy_with_exif(encoded: bytes, format: str, exif: Image.Exif) -> bytes | None:
    """The same picture with `exif` as its only metadata, or None if that needs a re-encode."""
    try:
        if format == "JPEG":
            return _jpeg(encoded, exif.tobytes() if exif else b"")
        if format == "PNG":
            return _png(encoded, exif.tobytes().removeprefix(b"Exif\0\0") if exif else b"")
    except (ValueError, struct.error):
        return None
    return None if _may_hold_private_data(encoded, format) else encoded


def _jpeg(encoded: bytes, exif: bytes) -> bytes:
    def segment(marker: int, body: bytes) -> bytes:
        return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body

    header, tables, position = b"", [], 2
    while True:
        lead, marker, length = struct.unpack_from(">BBH", encoded, position)
        if lead != 0xFF or marker == 0xFF:
            raise ValueError("padding between segments")
        if marker == _START_OF_SCAN:
            break
        body = encoded[position + 4 : position + 2 + length]
        if marker == _APP0 and body.startswith(b"JFIF\0"):
            header = segment(marker, body[:_JFIF_HEADER] + b"\0\0")  # without its thumbnail
        elif marker == _APP14 or not (_APP0 <= marker <= _APP15 or marker == _COMMENT):
            tables.append(segment(marker, body))
        position += 2 + length
    # Phones append previews and videos, with locations of their own, after the end marker.
    scan = encoded[position : encoded.index(b"\xff\xd9", position) + 2]
    return b"".join([encoded[:2], header, segment(_APP1, exif) if exif else b"", *tables, scan])


def _png(encoded: bytes, exif: bytes) -> bytes:
    chunks, position, kind = [encoded[:8]], 8, b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", encoded, position)
        if kind in _PNG_PICTURE_CHUNKS:
            chunks.append(encoded[position : position + length + 12])
        position += length + 12
    if exif:
        body = b"eXIf" + exif
        chunks.insert(2, struct.pack(">I", len(exif)) + body + struct.pack(">I", zlib.crc32(body)))
    return b"".join(chunks)


def _may_hold_private_data(encoded: bytes, format: str) -> bool:
    if b"<x:xmpmeta" in encoded:
        return True
    with Image.open(BytesIO(encoded), formats=[format]) as image:
        if format != "TIFF":
            return any(image.info.get(key) for key in ("exif", "xmp", "comment", "metadata"))
        for page in range(getattr(image, "n_frames", 1)):
            image.seek(page)
            if _PRIVATE_TIFF_TAGS & image.getexif().keys():
                return True
    return False
