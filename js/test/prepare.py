"""Writes the bundles, and Python's answers, that the tests in this folder hold JavaScript to."""

import json
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

import scube
from scube_export.bundle import export_bundle
from scube_export.bundle_files import as_files, write_files
from scube_export.conformance import conformance
from scube_plugins.locations import MODELS

ROOT = Path(__file__).parents[2]
BUILD = ROOT / "js" / "build"
STORED = ROOT / "tests" / "fixtures" / "v1"


def main() -> None:
    shutil.rmtree(BUILD, ignore_errors=True)
    usual = scube.Pipeline()
    export_bundle(usual, BUILD / "usual")

    photo = scube.read_pixels(ROOT / "examples" / "photo.jpg")
    Image.fromarray(photo).save(BUILD / "photo.png")
    result = usual.enhance(photo, min_gain=-1)
    result.save(BUILD / "enhanced.png")
    answers = {"always": result.to_dict(), "default": usual.enhance(photo).to_dict()}

    # Every other kind of part: tiny stored models, a mix of scorers, and seeds with no forecast.
    unusual = scube.Pipeline(
        scorer={STORED / "scorer.onnx": 2, MODELS / "scorer.onnx": -1},
        goal="lower",
        seeds=[STORED / "pack", "miniature"],
    )
    export_bundle(unusual, BUILD / "unusual", fixtures=False)
    cases = as_files("cases.json", conformance(unusual, photo))
    write_files(BUILD / "unusual" / "conformance", cases)
    small = photo[::4, ::4]
    Image.fromarray(small).save(BUILD / "small.png")
    answers["rank"] = {"ranked": [each._asdict() for each in unusual.rank(small)]}

    average = scube.Pipeline(selector="average", seeds="photographic")
    export_bundle(average, BUILD / "average", fixtures=False)
    answers["average"] = {"ranked": [each._asdict() for each in average.rank(small)]}
    edge = np.zeros(small.shape[:2], bool)
    edge[20:60, -30:] = True
    cropped = average.enhance(small, top=1, min_gain=-1, aspect="4:5", protect=edge)
    answers["cropped"] = cropped.to_dict()
    (BUILD / "answers.json").write_text(json.dumps(answers))


if __name__ == "__main__":
    main()
