"""On held-out pictures: the scorers' ρ, calibration and steadiness, and the Selector's share.

python benchmarks/models.py DATA
"""

from io import BytesIO
from itertools import permutations
from pathlib import Path

import numpy as np
import typer
from mix import mixed_photos
from PIL import Image, ImageOps

import scube
import scube_plugins
from scube.progress import progress
from scube_training.datasets import RatedSet, find_photos, read_rated
from scube_training.evaluation.reporting import table
from scube_training.metrics import spearman, top_gaps
from scube_training.scorer.graphics import draw_graphic, dress_photo
from scube_training.selector.gaps import fill_gaps
from scube_training.selector.table import GapTable


def rated_sets(data: Path) -> list[RatedSet]:
    return [read_rated(data / "memorability" / name).only("test") for name in ("lnsim", "memcat")]


def correlations(data: Path) -> str:
    sets, rows = rated_sets(data), []
    for name in ("memorability", "siglip", "shvf"):
        score = scube.Pipeline(scorer=name).score
        figures = [spearman([score(path) for path in each.paths], each.scores) for each in sets]
        rows.append([name, *(f"{figure:.3f}" for figure in figures)])
    return table(
        "Scorer ρ", ["Scorer", *(f"{each.name} ({len(each.paths)})" for each in sets)], rows
    )


def trust(data: Path) -> str:
    pipeline, random = scube.Pipeline(), np.random.default_rng(1)
    photos = [scube.read_pixels(path) for path in mixed_photos(data, "test")]
    groups = {
        "Photos": photos,
        "CLIC and large photos": find_photos([data / "photos/clic", data / "photos/large"]),
        "Photos with a headline, a frame or a filter": [dress_photo(p, random) for p in photos],
        "Drawn blanks, charts, pages and screens": [draw_graphic(random) for _ in photos],
    }
    rows = [
        [f"{name} ({len(some)})", f"{np.mean([pipeline.assess(p).familiar for p in some]):.1%}"]
        for name, some in groups.items()
    ]
    familiar = table("Familiar", ["Pictures", "Share"], rows)

    pairs = []
    for rated in rated_sets(data):
        scored = zip(pipeline.score(rated.paths), rated.scores, strict=True)
        pairs += [(a - b, x > y) for (a, x), (b, y) in permutations(scored, 2) if a > b and x != y]
    leads, wins = np.array(pairs).T
    rows = []
    for some in np.array_split(np.argsort(leads), 5):
        chance = pipeline.chance(np.median(leads[some]), 0)
        rows.append([f"{np.median(leads[some]):.3f}", f"{chance:.0%}", f"{wins[some].mean():.0%}"])
    return familiar + "\n" + table("Pairs of test pictures", ["Lead", "Chance", "Won"], rows)


def as_jpeg(image: Image.Image, quality: int) -> bytes:
    image.save(file := BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


def steadiness(data: Path) -> str:
    pipeline = scube.Pipeline()
    photos = [scube.read_image(path).image for path in find_photos([data / "photos/clic"])]
    changes = {
        "JPEG at quality 75": lambda image: as_jpeg(image, 75),
        "Half the size": lambda image: image.reduce(2),
        "Mirrored": ImageOps.mirror,
    }
    shifts = {
        name: [abs(pipeline.score(change(photo)) - pipeline.score(photo)) for photo in photos]
        for name, change in changes.items()
    }
    for path in find_photos([data / "photos/large", data / "photos/clic"]):
        result = pipeline.enhance(path, min_gain=-1)
        result.save(file := BytesIO(), "JPEG")
        error = abs(pipeline.score(file) - result.score_after)
        shifts.setdefault("`score_after` against the saved JPEG, up to 12 MP", []).append(error)
    rows = [[name, f"{np.mean(each):.4f}", f"{max(each):.4f}"] for name, each in shifts.items()]
    return table("How far the score moves", ["Change", "Mean", "Largest"], rows)


def selection(data: Path, cache: Path) -> str:
    pipeline = scube.Pipeline()
    photos = mixed_photos(data, "test", 0.4)
    path = cache / f"test-{pipeline.fidelity_model.identity}.gaps"
    fill_gaps(path, pipeline, photos)
    gaps = GapTable(path).read()
    columns = [gaps.fingerprints.index(seed.fingerprint) for seed in pipeline.seeds]
    gains = gaps.gains[:, columns]
    merits = gains + scube_plugins.trunk().taste["weight"] * np.nan_to_num(gaps.appeals[:, columns])
    rows = []
    for name in ("s-cube", "average"):
        rank = scube.Pipeline(selector=name).rank
        ranked = [dict(rank(photo)) for photo in progress(gaps.paths, name)]
        predicted = np.array([[each[seed.name] for seed in pipeline.seeds] for each in ranked])
        row = [name]
        for values in (gains, merits):
            reached = [top_gaps(predicted, values, top).max(1).clip(0).sum() for top in (1, 3, 10)]
            row += [f"{each / values.max(1).clip(0).sum():.0%}" for each in reached]
        rows.append(row)
    title = f"Share of the best seed's gain, and of its gain with appeal, on {len(photos)} photos"
    tops = [f"{kind}, top {top}" for kind in ("Gain", "With appeal") for top in (1, 3, 10)]
    return table(title, ["Selector", *tops], rows)


def main(data: Path, cache: Path = Path("runs/benchmarks")) -> None:
    print(correlations(data), trust(data), steadiness(data), sep="\n", flush=True)
    print(selection(data, cache))


if __name__ == "__main__":
    typer.run(main)
