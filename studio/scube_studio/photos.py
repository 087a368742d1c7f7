"""The photos that the studio holds, all of them in memory and within bounds."""

import hashlib
import secrets
import threading
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import PureWindowsPath
from typing import Any

from cachetools import LRUCache, cached
from fastapi import HTTPException

import scube

MAX_PIXELS = 200_000_000
PREVIEW_SIDE = 1280

FULL_SIZE_WORK = threading.Semaphore(2)
"""Held while a whole photo is decoded or rendered."""

_FILE_BYTES = 400_000_000
_PREVIEW_BYTES = 8_000_000
_DECODED_BYTES = 250_000_000
_FRAMES = 16
_SUFFIXES = {"JPEG": "jpg", "TIFF": "tif", "HEIF": "heic"}


@dataclass(frozen=True)
class Upload:
    id: str
    name: str = field(compare=False)
    content: bytes = field(compare=False, repr=False)
    digest: str
    size: tuple[int, int]
    suffix: str
    preview: scube.Photo = field(compare=False)


@dataclass(frozen=True)
class Frame:
    """A photo, or a crop of it, at screen size. Its proxy is the full-size picture's."""

    scene: scube.Scene
    edit: scube.Edit
    """The crop, colours and protection that every seed gets, in the photo's own pixels."""
    size: tuple[int, int]
    """The photo's own."""
    cut: tuple[str, ...] = ()

    @property
    def options(self) -> dict[str, Any]:
        """`edit` as a Pipeline's settings for `scene`."""
        crop, size = self.edit.crop, self.scene.photo.size
        protect = self.edit.resized(self.size, size).protect
        if crop:
            moved = (r if isinstance(r, str) else r.within(crop, size) for r in self.edit.protect)
            protect = tuple(each for each in moved if not getattr(each, "is_empty", False))
        return {"keep_colours": self.edit.keep_colours, "protect": protect}


def named_file(content: bytes, name: str) -> BytesIO:
    """The name is only a label: its folders are dropped, and it is never opened."""
    file = BytesIO(content)
    file.name = "".join(filter(str.isprintable, PureWindowsPath(name).name)) or "photo"
    return file


class Photos:
    def __init__(self, pipeline: scube.Pipeline) -> None:
        self._pipeline = pipeline
        self._uploads = LRUCache[str, Upload](_FILE_BYTES, _weight)
        self._lock = threading.Lock()
        # A condition makes requests that come together share one computation.
        self._decoded = cached(
            LRUCache(_DECODED_BYTES, _decoded_weight), condition=threading.Condition()
        )(self._decode)
        self._crop = cached(LRUCache(256), condition=threading.Condition())(self._choose_crop)
        self._scene = cached(LRUCache(_FRAMES), condition=threading.Condition())(self._analyse)

    def add(self, content: bytes, name: str) -> Upload:
        file = named_file(content, name)
        with FULL_SIZE_WORK:
            photo = self._decoded(content, file.name).photo
            preview = photo.reduced(PREVIEW_SIDE)
        suffix = _SUFFIXES.get(str(photo.format), str(photo.format).lower())
        digest = hashlib.sha256(content).hexdigest()
        key = secrets.token_urlsafe(12)
        upload = Upload(key, file.name, content, digest, photo.size, suffix, preview)
        with self._lock:
            self._uploads[key] = upload
        return upload

    def get(self, key: str) -> Upload:
        with self._lock:
            if key not in self._uploads:
                raise HTTPException(404, "The studio no longer holds that photo. Open it again.")
            return self._uploads[key]

    def whole(self, upload: Upload) -> scube.Scene:
        """At full size. Call it under `FULL_SIZE_WORK`."""
        return self._decoded(upload.content, upload.name)

    def frame(self, upload: Upload, edit: scube.Edit, aspect: str | None = None) -> Frame:
        edit.check_fits(upload.size)
        boxes = tuple(each for each in edit.protect if not isinstance(each, str))
        crop, cut = self._crop(upload.id, aspect, boxes) if aspect else (None, ())
        if crop == (0, 0, *upload.size):
            crop = None
        edit = scube.Edit(None, 0, edit.keep_colours, edit.protect, crop)
        return Frame(self._scene(upload.id, crop), edit, upload.size, cut)

    def _decode(self, content: bytes, name: str) -> scube.Scene:
        photo = scube.read_image(named_file(content, name), max_pixels=MAX_PIXELS)
        return self._pipeline.analyse(photo)

    def _choose_crop(self, key: str, aspect: str, boxes: Any) -> tuple[Any, tuple[str, ...]]:
        with FULL_SIZE_WORK:
            return self._pipeline.crop(self.whole(self.get(key)), aspect, boxes)

    def _analyse(self, key: str, crop: Any) -> scube.Scene:
        upload = self.get(key)
        if crop is None:
            return self._pipeline.analyse(upload.preview)
        with FULL_SIZE_WORK:
            cropped = self._pipeline.apply(self.whole(upload), scube.Edit(crop=crop)).photo
            return self._pipeline.analyse(cropped.reduced(PREVIEW_SIDE))


def _weight(upload: Upload) -> int:
    return len(upload.content) + _PREVIEW_BYTES


def _decoded_weight(scene: scube.Scene) -> int:
    frames, file = scene.photo.frames, scene.photo.encoded
    # Transparency adds an alpha channel, and a copy of the picture over a backdrop.
    pixels = sum(each.pixels.nbytes * (1 if each.alpha is None else 7 / 3) for each in frames)
    return int(pixels) + _PREVIEW_BYTES + (len(file.content) if file else 0)
