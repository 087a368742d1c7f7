"""Turns a folder of photos into a study."""

import hashlib
import os
import secrets
import shutil
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

import scube
from scube import InputError, OutputError, Photo, Pixels
from scube.images.folders import find_images
from scube_study import design
from scube_study.study import CONSENT, MANIFEST, Entry, Folder, Study, picture_file

SIDE = 512
_QUALITY = 85


class _Skip(Exception):
    """A photo that the study must do without."""


def make(
    photos: Folder,
    output: Folder,
    *,
    edits: bool | Folder = True,
    pipeline: scube.Pipeline | None = None,
    random_seed: int | None = None,
    progress: Callable[[Sequence[Path]], Iterable[Path]] = iter,
    **settings: Any,
) -> Study:
    """Write a study of the folder `photos` into the new folder `output`, whole or not at all.

    `edits` is True for scube's own, made with the `settings` of `Pipeline.enhance`; a folder of
    your versions, named as the photos are; or False, to collect scores alone.
    """
    root, output = Path(photos), Path(output)
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise OutputError(f"{output} exists, and a study is never replaced; choose another name")
    if settings and edits is not True:
        raise InputError(f"{', '.join(settings)} can only shape scube's own edits; leave it out")
    own = None if isinstance(edits, bool) else Path(edits)
    paths = _find(root, skip=own)
    _require_photos(root, len(paths), {})
    partners = _partners(root, paths, own) if own else {}
    pipeline = pipeline or scube.Pipeline()

    def prepare(path: Path) -> tuple[Entry, list[Pixels]]:
        source = path.relative_to(root).as_posix()
        if edits is True:
            return _enhanced(source, _read(path), pipeline, settings)
        if own and path not in partners:
            raise _Skip(f"it has no version in {own}")
        versions = [_shrunk(_read(each)) for each in ([path, partners[path]] if own else [path])]
        return Entry(source, [pipeline.score(each) for each in versions]), versions

    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=output.parent) as scratch:
        folder = Path(scratch, "study")
        folder.mkdir(0o700)  # it holds the photos, and later the participants' ids
        entries, skipped = _write_pictures(progress(paths), prepare, folder)
        _require_photos(root, len(entries), skipped)
        tested = np.array([not entry.filler_only for entry in entries])
        if tested.sum() < design.FEWEST_TARGETS:
            raise InputError(
                f"scube would change {tested.sum()} of these photos, and a study needs "
                f"{design.FEWEST_TARGETS}; add photos, or edit them all with --min-gain -1"
            )
        sequences = design.write_sequences(tested, bool(edits), np.random.default_rng(random_seed))
        study = Study(folder, secrets.token_hex(8), entries, sequences, skipped)
        study.save()
        shutil.copyfile(Path(__file__).with_name(CONSENT), folder / CONSENT)
        if output.exists():
            output.rmdir()
        folder.rename(output)
    return replace(study, folder=output)


def _find(root: Path, skip: Path | None = None) -> list[Path]:
    """The pictures under `root`, but for those of a study that is kept there."""
    studies = [each.with_name("pictures") for each in root.rglob(MANIFEST)]
    return [path for path in find_images(root, skip) if path.parent.parent not in studies]


def _require_photos(root: Path, count: int, skipped: dict[str, str]) -> None:
    if count < design.FEWEST_PHOTOS:
        example = next((f"{file}: {reason}" for file, reason in skipped.items()), "")
        left_out = f" ({len(skipped)} left out, such as {example})" if skipped else ""
        raise InputError(
            f"a study needs at least {design.FEWEST_PHOTOS} photos, and {root} has {count}"
            f"{left_out}; add {design.FEWEST_PHOTOS - count} more"
        )


def _partners(root: Path, paths: list[Path], own: Path) -> dict[Path, Path]:
    """Each photo's other version: the same path under `own`, in any format and letter case."""
    originals, edited = _by_stem(root, paths), _by_stem(own, _find(own, skip=root))
    return {path: edited[stem] for stem, path in originals.items() if stem in edited}


def _by_stem(root: Path, paths: list[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in paths:
        stem = os.path.relpath(path.with_suffix(""), root).casefold()
        if found.setdefault(stem, path) != path:
            raise InputError(f"{found[stem]} and {path} would pair alike; rename or remove one")
    return found


def _read(path: Path) -> Photo:
    try:
        return scube.read_image(path)
    except InputError as error:
        raise _Skip(str(error).removeprefix(f"{path}: ")) from error


def _shrunk(picture: Photo | Image.Image) -> Pixels:
    image = Image.fromarray(scube.read_pixels(picture))
    if max(image.size) > SIDE * min(image.size):
        raise _Skip("it is too thin to show")
    return np.asarray(ImageOps.contain(image, (SIDE, SIDE), Image.Resampling.LANCZOS))


def _enhanced(
    source: str, photo: Photo, pipeline: scube.Pipeline, settings: dict[str, Any]
) -> tuple[Entry, list[Pixels]]:
    """The edit is made at full size, so that it is the very one that `scube enhance` gives."""
    scene = pipeline.analyse(photo)
    result = pipeline.enhance(scene, **settings)
    if left_alone := result.seed is None:
        result = pipeline.enhance(scene, **settings | {"min_gain": -1})
    if result.seed is None:
        raise _Skip("no edit passes the floors")
    entry = Entry(source, [result.score_before, result.score_after], left_alone, result.seed)
    return entry, [_shrunk(photo), _shrunk(result.image)]


def _write_pictures(
    paths: Iterable[Path], prepare: Callable[[Path], tuple[Entry, list[Pixels]]], folder: Path
) -> tuple[list[Entry], dict[str, str]]:
    entries: list[Entry] = []
    skipped: dict[str, str] = {}
    seen: dict[bytes, Path] = {}
    for path in paths:
        try:
            entry, versions = prepare(path)
            # A copy would look like a repeat on its first showing.
            digests = [hashlib.sha256(each.tobytes()).digest() for each in versions]
            if len(set(digests)) < len(digests):
                raise _Skip("its two versions are the same")
            if twins := [seen[each] for each in digests if each in seen]:
                raise _Skip(f"it is a copy of {twins[0]}")
        except _Skip as reason:
            skipped[str(path)] = str(reason)
            continue
        seen |= dict.fromkeys(digests, path)
        for version, pixels in enumerate(versions):
            file = folder / picture_file(2 * len(entries) + version)
            file.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(file, quality=_QUALITY)  # bare pixels carry no metadata
        entries.append(entry)
    return entries, skipped
