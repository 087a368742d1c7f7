"""TIFF 6.0 and BigTIFF, and the RAW files that look like them."""

from io import BytesIO

from PIL.ExifTags import Base
from PIL.TiffImagePlugin import TiffImageFile

from scube.images import directories, profiles, xmp
from scube.images.containers import base
from scube.images.containers.base import Container, Picture, Pictures, full_depth
from scube.images.directories import BYTE, LONG, UNDEFINED, Directory, Entry
from scube.images.formats import Refused
from scube.images.labels import Labels
from scube.images.metadata import Metadata

_DATA = {Base.StripOffsets: Base.StripByteCounts, Base.TileOffsets: Base.TileByteCounts}
_OLD_JPEG = range(512, 522)
_PICTURE = (
    *(Base.ImageWidth, Base.ImageLength, Base.BitsPerSample, Base.SamplesPerPixel),
    *(Base.Compression, Base.Predictor, Base.JPEGTables, Base.T4Options, Base.T6Options),
    *(Base.PhotometricInterpretation, Base.FillOrder, Base.PlanarConfiguration, Base.ColorMap),
    *(Base.RowsPerStrip, Base.TileWidth, Base.TileLength, Base.ExtraSamples, Base.SampleFormat),
    *(Base.YCbCrCoefficients, Base.YCbCrSubSampling, Base.YCbCrPositioning, Base.InkSet),
    *(Base.ReferenceBlackWhite, *_DATA, *_DATA.values(), *_OLD_JPEG),
)
_RAW_TAGS = (Base.DNGVersion, Base.CFARepeatPatternDim, 33422, 0xC640, 0x7000)
"""The last three are the colour filter's pattern, Canon's slices and Sony's kind of RAW."""
_RAW_PHOTOMETRICS = (32803, 34892)
_RAW_COMPRESSIONS = (262, 32767, 32769, 32770, 32772, 34316, 34713, 65000, 65535)
_UNCOMPRESSED = 1
_REDUCED_OR_MASK, _OLD_REDUCED = 0b101, 2
_LOST = {37724: base.LAYERS, 52545: base.CREDENTIALS}
_MOST_DIRECTORIES = 10_000


class Tiff(Container):
    format = "TIFF"

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._reader = directories.Reader(content)
        chain = self._chain(self._reader.first())
        nested = [page for each in chain[:1] for page in self._nested(each)]
        if any(map(_is_raw, chain + nested)):
            raise Refused(base.RAW)
        pages = [page for page in chain if not _is_preview(page)]
        if nested and _area(largest := max(nested, key=_area)) > _area(chain[0]):
            pages = [largest]  # as in TIFF/EP, the first directory only previews it
        pages = pages or [max(chain, key=_area)]
        self._pages = [(page, self._labels(page)) for page in pages]
        self.labels, self.sizes = self._pages[0][1], [*map(_size, pages)]
        if pages[0] is not chain[0]:  # the first directory still describes the whole file
            self.labels = self._labels(Directory(chain[0] | pages[0]))
            self._pages[0] = (pages[0], self.labels)
        self._note_video(0)
        self.lost |= {word for tag, word in _LOST.items() if any(tag in page for page in chain)}
        if any(page.number(Base.BitsPerSample) > 8 for page in pages):
            self.carried.add(base.BIT_DEPTH)

    def _chain(self, offset: int) -> list[Directory]:
        found: dict[int, Directory] = {}
        while offset and offset not in found and len(found) < _MOST_DIRECTORIES:
            found[offset], offset = self._reader.read(offset)
        if not all(found.values()):
            self.lost.add("damaged pages")
        return list(found.values())

    def _nested(self, page: Directory) -> list[Directory]:
        return [self._reader.read(int(each))[0] for each in page.numbers(Base.SubIFDs)[:100]]

    def _labels(self, page: Directory) -> Labels:
        labels = Labels(page, colours=[profiles.trimmed(page.data(Base.InterColorProfile))])
        labels.add_xmp(page.data(Base.XMLPacket))
        for tag in (Base.IPTCNAA, Base.ImageResources):
            labels.add_iptc(page.data(tag, self._reader.order))
        return labels

    def pictures(self, side: int | None = None) -> Pictures:
        file = bytearray(self.content)
        self._append(file, [page.only(*_PICTURE) for page, _ in self._pages])
        bare = bytes(file)
        del file
        for index, (page, labels) in enumerate(self._pages):

            def open_page(index: int = index) -> TiffImageFile:
                image = TiffImageFile(BytesIO(bare))
                image.seek(index)
                return image

            try:
                stored = full_depth(open_page)
            except SyntaxError as error:
                if "unknown pixel mode" not in str(error):
                    raise
                raise Refused(_unknown_pixels(page)) from error
            yield Picture(stored, labels, labels.orientation)

    def copy(self, metadata: Metadata) -> bytes | None:
        file, pages = bytearray(8), []
        for page, labels in self._pages:
            tags = Directory(page.only(*_PICTURE) | metadata.exif(labels))
            if not _states_its_data(page):
                return None
            for offsets in _DATA.keys() & page.keys():
                places = []
                for at, size in zip(
                    page.numbers(offsets), page.numbers(_DATA[offsets]), strict=True
                ):
                    places.append(len(file))
                    file += self.content[at : at + size]
                    if len(file) > 2 * len(self.content):  # its strips overlap
                        return None
                tags[offsets] = Entry(LONG, tuple(places))
            if profile := labels.colours[0]:
                tags[Base.InterColorProfile] = Entry(UNDEFINED, profile)
            if packet := xmp.write(metadata.properties):
                tags[Base.XMLPacket] = Entry(BYTE, packet)
            pages.append(tags)
        self._append(file, pages)
        return bytes(file)

    def _append(self, file: bytearray, pages: list[Directory]) -> None:
        """Adds `pages`, and makes them the file's only ones."""
        order, following = self._reader.order, 0
        for page in reversed(pages):
            file += bytes(len(file) % 2)
            written, following = directories.write(page, len(file), order, following), len(file)
            file += written
        file[:8] = directories.header(following, order)


def _size(page: Directory) -> tuple[int, int]:
    return int(page.number(Base.ImageWidth)), int(page.number(Base.ImageLength))


def _area(page: Directory) -> int:
    width, height = _size(page)
    return width * height


def _is_raw(page: Directory) -> bool:
    return (
        any(tag in page for tag in _RAW_TAGS)
        or page.number(Base.PhotometricInterpretation) in _RAW_PHOTOMETRICS
        or page.number(Base.Compression) in _RAW_COMPRESSIONS
    )


def _is_preview(page: Directory) -> bool:
    """A thumbnail, a level of a pyramid or a mask. EXIF's thumbnail states no size."""
    return (
        bool(int(page.number(Base.NewSubfileType)) & _REDUCED_OR_MASK)
        or page.number(Base.SubfileType) == _OLD_REDUCED
        or _area(page) == 0
    )


def _states_its_data(page: Directory) -> bool:
    """Whether the strips or tiles are the whole picture. Decoders forgive sizes that are wrong."""
    sizes = [size for tag in _DATA.values() for size in page.numbers(tag)]
    bits = _area(page) * page.number(Base.BitsPerSample, 1) * page.number(Base.SamplesPerPixel, 1)
    least = bits // 8 if page.number(Base.Compression, _UNCOMPRESSED) == _UNCOMPRESSED else 1
    counted = len(sizes) == sum(len(page.numbers(tag)) for tag in _DATA)
    return counted and sum(sizes) >= least and not page.only(*_OLD_JPEG)


def _unknown_pixels(page: Directory) -> str:
    floats = page.number(Base.SampleFormat) == 3
    kind = "floating-point (HDR)" if floats else f"{page.number(Base.BitsPerSample)}-bit"
    return (
        f"a TIFF with {page.number(Base.SamplesPerPixel, 1)} {kind} channels, which scube can't "
        "decode; export it as 8-bit or 16-bit RGB"
    )
