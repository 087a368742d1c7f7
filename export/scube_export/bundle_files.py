"""Files that are named by their content, so that what is shared is written, and loaded, once."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

import scube
from scube.files import write_bytes
from scube.seeds.names import slug


def as_files(index: str, document: Any) -> dict[str, bytes]:
    """`document` as JSON under the name `index`, after a file for each model and array in it."""
    files: dict[str, bytes] = {}

    def add(stem: str, content: bytes, suffix: str) -> str:
        name = f"{stem}-{hashlib.sha256(content).hexdigest()[:12]}.{suffix}"
        files[name] = content
        return name

    models: dict[str, str] = {}

    def stored(value: scube.OnnxModel | np.ndarray) -> Any:
        if isinstance(value, np.ndarray):
            content = value.astype(value.dtype.newbyteorder("<")).tobytes()
            file = add("array", content, "bin")
            return {"file": file, "type": value.dtype.name, "shape": value.shape}
        if value.digest not in models:
            stem = slug(value.path.stem.rsplit("-", 1)[0])
            models[value.digest] = add(stem, value.content, "onnx")
        return models[value.digest]

    text = json.dumps(document, default=stored, separators=(",", ":"))
    return files | {index: text.encode()}


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    """In order, so that an index never names a file that isn't there yet."""
    for name, content in files.items():
        write_bytes(folder / name, content)
