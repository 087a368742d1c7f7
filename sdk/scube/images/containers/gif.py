"""GIF 89a."""

import struct
from io import BytesIO

from PIL.GifImagePlugin import GifImageFile

from scube.images import profiles, xmp
from scube.images.containers import base
from scube.images.containers.base import Container, Pictures
from scube.images.metadata import Metadata

_CONTROL, _COMMENT, _APPLICATION = b"!\xf9", b"!\xfe", b"!\xff"
_LOOP, _ICC, _XMP = b"NETSCAPE2.0", b"ICCRGBG1012", b"XMP DataXMP"
_XMP_ENDING = bytes([1, *range(255, -1, -1), 0])
"""XMP is stored bare. Wherever a reader of blocks lands in this, it is led to the end."""


class Gif(Container):
    format = "GIF"

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        width, height, flags = struct.unpack_from("<HHB", content, 6)
        position = 13 + _palette_size(flags)
        self._head = b"GIF89a" + content[6:position]
        self._parts: list[bytes] = []
        self._profile = self._loop = b""
        while (lead := content[position : position + 1]) not in (b";", b""):
            start = position
            if lead == b",":
                left, top, across, down, flags = struct.unpack_from("<4HB", content, start + 1)
                width, height = max(width, left + across), max(height, top + down)
                _, position = self._blocks(start + 11 + _palette_size(flags))
                if position > len(content) + 1:
                    raise ValueError("its data ends early")
                self._parts.append(content[start : position - 1] + b"\0")
                self.sizes.append((width, height))
            elif lead == b"!":
                blocks, position = self._blocks(start + 2)
                self._read_extension(content[start:position], blocks or [b""])
            elif lead == b"\0":
                position += 1
            elif (position := content.find(_CONTROL + b"\4", start)) < 0:
                position = start  # the end marker is missing, and something else follows
                break
        self._note_video(position)
        self.labels.colours = [self._profile]

    def _blocks(self, position: int) -> tuple[list[bytes], int]:
        blocks = []
        while position < len(self.content) and (size := self.content[position]):
            blocks.append(self.content[position + 1 : position + 1 + size])
            position += 1 + size
        return blocks, position + 1

    def _read_extension(self, whole: bytes, blocks: list[bytes]) -> None:
        name, data = blocks[0], b"".join(blocks[1:])
        if whole.startswith(_CONTROL) and len(name) >= 4:
            self._parts.append(_extension(_CONTROL, b"", name[:4]))
        elif whole.startswith(_COMMENT):
            self.labels.add_comment(name + data)
        elif name in (_LOOP, b"ANIMEXTS1.0") and data[:1] == b"\1" and not self._loop:
            repeats = int.from_bytes(data[1:3], "little")
            self.plays = repeats and repeats + 1
            self._loop = _extension(_APPLICATION, _LOOP, data[:3])
        elif name == _ICC:
            self._profile = profiles.trimmed(data)
        elif name == _XMP:
            self.labels.add_xmp(whole[3 + len(_XMP) :])
        elif name.startswith(b"C2PA_GIF"):
            self.lost.add(base.CREDENTIALS)

    def pictures(self, side: int | None = None) -> Pictures:
        return self._frames(GifImageFile(BytesIO(b"".join([self._head, *self._parts, b";"]))))

    def copy(self, metadata: Metadata) -> bytes:
        notes = [_extension(_APPLICATION, _ICC, self._profile)]
        if packet := xmp.write(metadata.properties):
            notes.append(_APPLICATION + bytes([len(_XMP)]) + _XMP + packet + _XMP_ENDING)
        return b"".join([self._head, self._loop, *notes, *self._parts, b";"])


def _palette_size(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0


def _extension(lead: bytes, name: bytes, data: bytes) -> bytes:
    blocks = filter(None, [name, *(data[at : at + 255] for at in range(0, len(data), 255))])
    return data and lead + b"".join(bytes([len(each)]) + each for each in blocks) + b"\0"
