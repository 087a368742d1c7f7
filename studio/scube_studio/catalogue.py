"""The scorers and seeds on offer, those that the user adds, and a Pipeline for each scorer."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from fastapi import HTTPException

import scube
from scube_studio.photos import FULL_SIZE_WORK, MAX_PIXELS, named_file

DEFAULT_SCORER = "memorability"
PACK = "my-seeds"

_MAX_ADDED = 32


class Catalogue:
    def __init__(self, packs: Sequence[str], device: str) -> None:
        self.packs = tuple(packs)
        """What `--seeds` chose."""
        self.added: dict[scube.Seed, str] = {}
        """Each seed that was added on the page, with its file's name. Replaced, never changed."""
        self._device = device
        self._competing = scube.Pipeline(seeds=packs or None, device=device).seeds
        registry = scube.default_registry()
        self._listed = self._competing if packs else registry.seeds()
        self._lock = threading.Lock()
        self._pipeline = lru_cache(maxsize=8)(self._build)
        self.scorers = {
            each.name: _problem(each.name) for each in registry.entries() if each.kind == "scorer"
        }
        """For each, why it can't be used, or None."""

    @property
    def seeds(self) -> list[scube.Seed]:
        return [*reversed(self.added), *self._listed]

    def pipeline(self, scorer: str = DEFAULT_SCORER) -> scube.Pipeline:
        # Only registered names: a Pipeline would also take a path on this machine.
        if scorer not in self.scorers:
            raise HTTPException(404, f"No scorer is named {scorer!r}.")
        return self._pipeline(scorer, tuple(self.added))

    def add(self, content: bytes, name: str) -> scube.Seed:
        """Adding one file twice gives one seed."""
        file = named_file(content, name)
        if file.name.lower().endswith(".onnx"):
            raise HTTPException(
                400, "Add a model with `scube seeds add`; here, a picture or a LUT."
            )
        with FULL_SIZE_WORK:
            if not file.name.lower().endswith(".cube"):
                scube.read_image(named_file(content, name), max_pixels=MAX_PIXELS)
            seed = scube.make_seed(file)
        with self._lock:
            for other, source in self.added.items():
                if (other.fingerprint, source) == (seed.fingerprint, file.name):
                    return other
            if len(self.added) >= _MAX_ADDED:
                raise HTTPException(400, f"The studio holds {_MAX_ADDED} added seeds. Remove one.")
            taken = {each.name for each in [*self.seeds, *scube.default_registry().seeds()]}
            while seed.name in taken:
                seed = replace(seed, name=f"my-{seed.name}")
            self.added = self.added | {seed: file.name}
        return seed

    def remove(self, name: str) -> None:
        with self._lock:
            if all(seed.name != name for seed in self.added):
                raise HTTPException(404, f"No added seed is named {name!r}.")
            self.added = {seed: file for seed, file in self.added.items() if seed.name != name}

    def zipped_pack(self) -> bytes:
        if not self.added:
            raise HTTPException(404, "No seed has been added.")
        with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
            for name, content in scube.pack_files(PACK, self.added).items():
                archive.writestr(f"{PACK}/{name}", content)
        return file.getvalue()

    def _build(self, scorer: str, added: tuple[scube.Seed, ...]) -> scube.Pipeline:
        return scube.Pipeline(scorer=scorer, seeds=self._competing + added, device=self._device)


def _problem(scorer: str) -> str | None:
    try:
        scube.default_registry().plugin("scorer", scorer)
    except scube.ScubeError as error:
        return str(error)
    return None
