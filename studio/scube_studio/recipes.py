"""The commands and the Python that write the same file as the download."""

import hashlib
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

import scube
from scube_studio.photos import Upload


@dataclass(frozen=True)
class Recipe:
    upload: Upload
    edit: scube.Edit
    seed: scube.Seed | None
    source: str | None
    """The name of the seed's file, if it was added on the page."""
    packs: Sequence[str]

    @property
    def output(self) -> str:
        """Named by all that decides its content, so a recipe replaces only its own result."""
        parts = [self.upload.digest, self.edit.to_json(), self.seed and self.seed.fingerprint]
        digest = hashlib.sha256(repr(parts).encode()).hexdigest()[:6]
        stem = PureWindowsPath(self.upload.name).stem[:48]
        seed = re.sub(r"\W+", "-", self.edit.seed or "scube", flags=re.ASCII)[:40]
        return f"{stem}-{seed}-{digest}.{self.upload.suffix}".lstrip("-.")

    @property
    def shell(self) -> str:
        return "\n".join(map(shlex.join, self._commands))

    @property
    def powershell(self) -> str:
        return "\n".join(" ".join(map(_for_powershell, words)) for words in self._commands)

    @property
    def python(self) -> str:
        edit, seeds = self.edit, f"seeds={list(self.packs)!r}" if self.packs else ""
        if self.source:
            seeds = f"seeds=scube.make_seed({self.source!r}, name={edit.seed!r})"
        settings = {
            "seed": edit.seed,
            "strength": edit.seed and edit.strength,
            "keep_colours": edit.keep_colours or None,
            "protect": [tuple(r) if isinstance(r, tuple) else r for r in edit.protect] or None,
            "crop": edit.crop and tuple(edit.crop),
        }
        given = [f"{name}={value!r}" for name, value in settings.items() if value is not None]
        return (
            f"import scube\n\nedit = scube.Edit({', '.join(given)})\n"
            f"result = scube.Pipeline({seeds}).apply({self.upload.name!r}, edit)\n"
            f"result.save({self.output!r})"
        )

    @property
    def _commands(self) -> list[list[str]]:
        edit, packs, first = self.edit, self.packs, []
        if self.seed and self.source:
            # A pack of its own, named by its content, so that no seed of the user's is replaced.
            packs = [f"./{self.seed.name[:40]}-{self.seed.fingerprint[:6]}"]
            add = ["scube", "seeds", "add", _as_argument(self.source), "--name", self.seed.name]
            first = [[*add, "--pack", *packs, "--overwrite"]]
        words = ["scube", "stylize", _as_argument(self.upload.name)]
        if edit.seed:
            words += ["--seed", edit.seed, "--strength", str(edit.strength)]
        words += ["--keep-colours"] * edit.keep_colours
        crop = edit.crop or (None if edit.seed else (0, 0, *self.upload.size))
        for option, values in (("--protect", edit.protect), ("--crop", [crop]), ("--seeds", packs)):
            for value in filter(None, values):
                words += [
                    option,
                    ",".join(map(str, value)) if isinstance(value, tuple) else str(value),
                ]
        return [*first, [*words, "-o", self.output, "--overwrite"]]


def _as_argument(name: str) -> str:
    """A file whose name starts with a hyphen would be read as an option."""
    return f"./{name}" if name.startswith("-") else name


def _for_powershell(word: str) -> str:
    """Inside single quotes nothing is special but those, curly ones too, which are doubled."""
    if re.fullmatch(r"-[-a-z]+|[a-z.][\w./-]*|\d\.\d+", word, re.ASCII | re.IGNORECASE):
        return word
    return "'" + re.sub("(['\u2018-\u201b])", r"\1\1", word) + "'"
