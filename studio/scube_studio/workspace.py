"""What the studio holds, all of it in memory and bounded."""

import secrets
import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import PureWindowsPath

from fastapi import HTTPException

import scube

MAX_PIXELS = 64_000_000
PREVIEW_SIDE = 1280

_THUMBNAIL_SIDE = 320
_MAX_STORED_BYTES = 400_000_000
_PREVIEW_BYTES = 8_000_000
_MAX_ADDED_SEEDS = 32
_SUFFIXES = {"JPEG": "jpg", "TIFF": "tif", "HEIF": "heic"}


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes
    size: tuple[int, int]
    suffix: str
    preview: scube.Photo
    thumbnail: scube.Photo

    @property
    def output_name(self) -> str:
        return f"{PureWindowsPath(self.name).stem}-scube.{self.suffix}"


def named_file(content: bytes, name: str) -> BytesIO:
    """The name is only a label: its folders are dropped, and it is never opened."""
    file = BytesIO(content)
    file.name = "".join(filter(str.isprintable, PureWindowsPath(name).name)) or "photo"
    return file


class Workspace:
    def __init__(self, seeds: Sequence[str] | None, device: str) -> None:
        self.seed_choices = list(seeds or [])
        self.seed_files: dict[str, str] = {}
        """For each seed that was added on the page, the name of its file."""
        self.full_size_work = threading.Semaphore(2)
        self._device = device
        self._seeds = scube.Pipeline(seeds=seeds or None, device=device).seeds
        self._uploads: OrderedDict[str, Upload] = OrderedDict()
        self._lock = threading.Lock()

    def scorers(self) -> list[str]:
        return [each.name for each in scube.default_registry().entries() if each.kind == "scorer"]

    def pipeline(self, scorer: str = "memorability") -> scube.Pipeline:
        # Only registered names: a Pipeline would also take a path on this machine.
        if scorer != "memorability" and scorer not in self.scorers():
            raise HTTPException(404, f"No scorer is named {scorer!r}.")
        return scube.Pipeline(scorer=scorer, seeds=self._seeds, device=self._device)

    def add_photo(self, content: bytes, name: str) -> tuple[str, Upload]:
        file = named_file(content, name)
        with self.full_size_work:
            photo = scube.read_image(file, max_pixels=MAX_PIXELS)
            preview = photo.reduced(PREVIEW_SIDE)
        suffix = _SUFFIXES.get(str(photo.format), str(photo.format).lower())
        upload = Upload(
            file.name, content, photo.size, suffix, preview, preview.reduced(_THUMBNAIL_SIDE)
        )
        key = secrets.token_urlsafe(12)
        with self._lock:
            self._uploads[key] = upload
            while (
                sum(len(u.content) + _PREVIEW_BYTES for u in self._uploads.values())
                > _MAX_STORED_BYTES
            ):
                self._uploads.popitem(last=False)
        return key, upload

    def photo(self, key: str) -> Upload:
        with self._lock:
            if key not in self._uploads:
                raise HTTPException(404, "The studio no longer holds that photo. Open it again.")
            self._uploads.move_to_end(key)
            return self._uploads[key]

    def add_seed(self, content: bytes, name: str) -> scube.Seed:
        file = named_file(content, name)
        if file.name.lower().endswith(".onnx"):
            raise HTTPException(
                400, "Add a model with `scube seeds add`; here, a picture or a LUT."
            )
        with self.full_size_work:
            if not file.name.lower().endswith(".cube"):
                scube.read_image(file, max_pixels=MAX_PIXELS)
            seed = scube.make_seed(file)
        with self._lock:
            if len(self.seed_files) >= _MAX_ADDED_SEEDS:
                raise HTTPException(
                    400, f"The studio holds at most {_MAX_ADDED_SEEDS} added seeds."
                )
            while seed.name in {each.name for each in self._seeds}:
                seed = replace(seed, name=f"my-{seed.name}")
            self._seeds += (seed,)
            self.seed_files[seed.name] = file.name
        return seed
