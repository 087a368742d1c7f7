"""What is weak in this library?"""

import os
import shlex
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from scube.batch.parallel import run_jobs
from scube.batch.records import Record
from scube.batch.run import score_files
from scube.batch.tasks import Paths, as_entries, is_folder, is_path, read_file
from scube.errors import InputError, OutputError
from scube.files import most_private, write_bytes
from scube.images.photo import Photo
from scube.images.read import read_frame
from scube.pipeline import Pipeline
from scube.result import Result
from scube.review.flaws import find_flaws
from scube.review.page import audit_page

DEFAULT_SHOWN = 12

_THUMBNAIL_SIDE = 400


class Rated(NamedTuple):
    file: str
    name: str
    """Its path within the library. The page shows no more than this."""
    score: float
    percentile: int
    """The share of the library that scores lower."""
    familiar: bool | None


class Suggestion(NamedTuple):
    seed: str
    strength: float
    score: float
    command: str
    thumbnail: bytes


@dataclass(frozen=True)
class Shown:
    """A photo that the page has a picture of."""

    photo: Rated
    thumbnail: bytes = field(default=b"", repr=False)
    flags: Sequence[str] = ()
    suggestion: Suggestion | None = field(default=None, repr=False)
    note: str | None = None
    """Why a weak photo has no suggestion."""


@dataclass(frozen=True, repr=False)
class Audit:
    photos: list[Rated]
    """All of them, weakest first."""
    weakest: list[Shown]
    strongest: list[Shown]
    failed: list[tuple[str, str]]
    """Each bad file's name, and what is wrong with it."""

    @property
    def html(self) -> str:
        return audit_page(self)

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the page. It is as private as the most private photo that it shows."""
        check_page_name(Path(path))
        source = most_private(Path(each.photo.file) for each in self.weakest + self.strongest)
        content = self.html.encode(errors="backslashreplace")
        write_bytes(Path(path), content, overwrite=overwrite, source=source)

    def _repr_html_(self) -> str:
        return f'<iframe sandbox srcdoc="{escape(self.html)}" width="100%" height="640"></iframe>'


def audit(
    inputs: Paths,
    *,
    pipeline: Pipeline | None = None,
    show: int = DEFAULT_SHOWN,
    scheduler: str | None = None,
    watch: Callable[[Iterable[Record]], Iterable[Record]] = iter,
) -> Audit:
    """Score a library, and look closely at its `show` weakest and strongest photos.

    The scores pass through `watch` as they come, so give it a progress bar such as `tqdm`.
    """
    if not isinstance(show, int) or show < 1:
        raise InputError(f"show must be a whole number from 1 up, not {show!r}")
    pipeline, entries = pipeline or Pipeline(), as_entries(inputs)
    name_of = _namer(entries)
    scored, failed = [], []
    for record in watch(score_files(entries, pipeline=pipeline, scheduler=scheduler)):
        if "error" in record:
            failed.append(record)
        else:
            scored.append((record["score"], record["file"], record["familiar"]))
    if not scored:
        raise InputError(f"nothing to audit: {failed[0]['error'] if failed else 'no photos given'}")

    scored.sort(key=lambda each: each[:2])
    scores = [score for score, _, _ in scored]
    photos = [
        Rated(file, name_of(file), score, 100 * bisect_left(scores, score) // len(scores), familiar)
        for score, file, familiar in scored
    ]
    weak, strong = min(show, (len(photos) + 1) // 2), min(show, len(photos) // 2)
    chosen = [(each, True) for each in photos[:weak]]
    chosen += [(each, False) for each in photos[::-1][:strong]]
    jobs = run_jobs(
        _look_closely, pipeline, chosen, lambda c: (*c, read_file(Path(c[0].file))), scheduler
    )
    shown = [
        found if isinstance(found, Shown) else Shown(photo, note=_without_paths(found, photo.file))
        for (photo, _), found in jobs
    ]
    faults = [
        (name_of(each["file"]), _without_paths(each["error"], each["file"])) for each in failed
    ]
    return Audit(photos, shown[:weak], shown[weak:], faults)


def check_page_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise OutputError(f"{path}: an audit is a web page; give it a name that ends in .html")


def _look_closely(pipeline: Pipeline, loaded: tuple[Rated, bool, BytesIO]) -> Shown:
    photo, is_weak, file = loaded
    scene = pipeline.analyse(file if is_weak else Photo((read_frame(file),)))
    seen = (photo, _thumbnail(scene.photo), find_flaws(scene))
    if not is_weak:
        return Shown(*seen)
    result = pipeline.enhance(scene)
    if result.seed is None:
        return Shown(*seen, note=f"Best left alone, as {result.reason}.")
    command = _command(pipeline, result, photo.name)
    edit = (result.seed, result.strength, result.score_after, command, _thumbnail(result.photo))
    return Shown(*seen, Suggestion(*edit))


def _thumbnail(photo: Photo) -> bytes:
    """Bare pixels, so that no location comes along."""
    picture = Image.fromarray(photo.frames[0].visible)
    picture.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    picture.save(file := BytesIO(), "JPEG", quality=82)
    return file.getvalue()


def _command(pipeline: Pipeline, result: Result, name: str) -> str:
    words = ["scube", "stylize", f"./{name}" if name.startswith("-") else name]
    words += ["--seed", str(result.seed), "--strength", f"{result.strength:g}"]
    if result.seed not in {seed.name for seed in pipeline.registry.seeds()}:
        words += ["--seeds", "YOUR_PACK"]
    return shlex.join([*words, "-o", f"enhanced/{name}"])


def _namer(entries: list[Paths]) -> Callable[[str], str]:
    """Names start at the folder that holds all inputs, unless that would give away their place."""
    paths = [Path(os.path.abspath(each)) for each in entries if is_path(each)]  # type: ignore[arg-type]  # noqa: PTH100
    folders = [each if is_folder(each) else each.parent for each in paths]
    try:
        root = Path(os.path.commonpath(folders))
    except ValueError:  # on different drives
        return os.path.basename
    if root == root.parent or root in Path(os.path.expanduser("~")).parents:  # noqa: PTH111
        return os.path.basename
    return lambda file: Path(os.path.relpath(file or root, root)).as_posix()


def _without_paths(error: object, file: str) -> str:
    reason = str(error).removeprefix(f"{file}: ")
    return "It can't be used." if "/" in reason or "\\" in reason else reason
