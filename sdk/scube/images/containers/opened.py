"""A PIL image that the caller made or opened, which knows only what Pillow kept."""

from contextlib import suppress

from PIL import Image
from PIL.ExifTags import Base

from scube.images import directories, spaces
from scube.images.containers.base import Container, Picture, Pictures
from scube.images.formats import WITH_ANIMATION
from scube.images.labels import Labels
from scube.images.metadata import Metadata

_IPTC_RESOURCE = 0x0404


class Opened(Container):
    def __init__(self, image: Image.Image, current_only: bool) -> None:
        super().__init__(b"")
        self._image, start = image, image.tell()
        # An MPO's further frames are a camera's previews or depth maps.
        self.format = "JPEG" if image.format == "MPO" else image.format
        self.lossy = self.format in ("JPEG", "AVIF", "HEIF")
        alone = current_only or self.format == "JPEG"
        self._indices = [start] if alone else [*range(getattr(image, "n_frames", 1))]
        if self.format in WITH_ANIMATION:
            self.sizes = [image.size] * len(self._indices)
        else:
            self._indices.sort(key=lambda index: index != start)
            self._indices[1:] = [each for each in self._indices[1:] if not self._is_preview(each)]
            self.sizes = [self._at(index).size for index in self._indices]
            self._at(start)
        self._poster = 0 if image.info.get("default_image") else None
        self._indices.sort(key=lambda index: index == self._poster)
        repeats = image.info.get("loop")
        self.plays = repeats or 0
        if self.format == "GIF" and repeats != 0:
            self.plays += 1

    def _at(self, index: int) -> Image.Image:
        if index != self._image.tell():
            self._image.seek(index)
        return self._image

    def _is_preview(self, index: int) -> bool:
        return bool(getattr(self._at(index), "tag_v2", {}).get(Base.NewSubfileType, 0) & 1)

    def pictures(self, side: int | None = None) -> Pictures:
        start = self._image.tell()
        animated = len(self._indices) > 1 and self.format in WITH_ANIMATION
        try:
            for index in self._indices:
                image = self._at(index)
                image.load()
                labels, timed = _labels(image), animated and index != self._poster
                milliseconds = image.info.get("duration", 0) if timed else None
                yield Picture(image, labels, labels.orientation, milliseconds)
        finally:
            self._at(start)

    def copy(self, metadata: Metadata) -> None:
        return None


def _labels(image: Image.Image) -> Labels:
    info, labels = image.info, Labels()
    with suppress(KeyError, TypeError, ValueError):
        labels.dpi = float(info["dpi"][0]), float(info["dpi"][1])
    with suppress(Exception):  # Pillow raises many kinds on bad EXIF
        labels.tags = directories.read_block(info.get("exif") or image.getexif().tobytes())
        code = image.getexif().get(Base.Orientation, 1)
        labels.tags[Base.Orientation] = directories.Entry(directories.SHORT, (code,))
    packet = info.get("xmp") or b""
    labels.add_xmp(packet.encode() if isinstance(packet, str) else packet)
    labels.add_iptc(info.get("photoshop", {}).get(_IPTC_RESOURCE, b""))
    for keyword, text in info.items():
        if str(keyword).lower() == "comment" and isinstance(text, str | bytes):
            labels.add_comment(text)
        elif isinstance(keyword, str) and isinstance(text, str):
            labels.add_text(keyword, text)
    code_points = info.get("nclx_profile", {})
    labels.colours = [
        info.get("icc_profile"),
        spaces.from_code_points(
            code_points.get("color_primaries", 0), code_points.get("transfer_characteristics", 0)
        ),
        spaces.SRGB if "srgb" in info else None,
        spaces.from_chromaticities(
            info.get("chromaticity", ()), [1 / info["gamma"]] if info.get("gamma") else []
        ),
    ]
    return labels
