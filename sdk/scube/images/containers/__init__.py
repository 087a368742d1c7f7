"""One module for each file format. A file is known by its content, whatever its extension."""

import re
from collections.abc import Callable

from scube.images.containers.base import NOT_A_PHOTO, RAW, Container
from scube.images.containers.bmp import Bmp
from scube.images.containers.gif import Gif
from scube.images.containers.heif import Avif, Heif
from scube.images.containers.jpeg import Jpeg
from scube.images.containers.png import Png
from scube.images.containers.tiff import Tiff
from scube.images.containers.webp import Webp
from scube.images.formats import RAW_SUFFIXES, SUFFIXES, Refused

HEADER_SIZE = 512

_SIGNATURES: dict[bytes, type[Container] | str] = {
    # Olympus, Panasonic, Canon's CRW, CR2 and CR3, Phase One, Fujifilm, Minolta, Sigma
    rb"IIR[OS]|MMOR|IIU\0|II.{4}HEAPCCDR|II\*\0.{4}CR\x02|.{4}ftypcrx ": RAW,
    rb"(.{8})?(IIII.waR|MMMMRaw)|FUJIFILM|\0MRM|FOVb": RAW,
    rb"\xff\xd8\xff": Jpeg,
    rb"\x89PNG": Png,
    rb"GIF8[79]a": Gif,
    rb"RIFF.{4}WEBP": Webp,
    rb"BM.{12}[\x0c(48@l|]\0\0\0": Bmp,
    rb"II[*+]\0|MM\0[*+]": Tiff,
    rb".{4}ftyp(avi[fs]|m(if.|sf1|iaf)(.{4}){1,8}avi[fs])": Avif,
    rb".{4}ftyp(he..|mif.|msf1|miaf)": Heif,
    # MP4 and QuickTime, Matroska, AVI, Flash, Windows Media, MPEG's streams, Ogg, MXF
    rb".{4}(ftyp|moov|mdat|wide|free|skip|pnot)": NOT_A_PHOTO,
    rb"\x1aE\xdf\xa3|RIFF.{4}AVI |FLV\x01|0&\xb2u": NOT_A_PHOTO,
    rb"\0\0\x01[\xb3\xba]|G[\0-\x1f@-_].{186}G.{187}G|.{4}G.{191}G.{191}G": NOT_A_PHOTO,
    rb"OggS.*theora|\x06\x0e\x2b\x34": NOT_A_PHOTO,
}


def identify(header: bytes, suffix: str = "") -> Callable[[bytes], Container]:
    """The parser for a file that starts with `header`."""
    found = next((kind for each, kind in _SIGNATURES.items() if re.match(each, header, re.S)), None)
    if found in (Tiff, None) and suffix.lower() in RAW_SUFFIXES:
        found = RAW  # some makers' files differ from a small TIFF only in private tags
    if found is None:
        what = "not an image" if header else "an empty file, not an image"
        found = f"{what}; scube reads {', '.join(sorted(set(SUFFIXES.values())))}"
    if isinstance(found, str):
        raise Refused(found)
    return found
