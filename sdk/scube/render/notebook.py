"""How Results and Scenes show themselves in a notebook."""

import base64
import html
from collections.abc import Sequence
from io import BytesIO

from PIL import Image

from scube.render import drawing
from scube.result import Result
from scube.scene import MAPS, Scene

Tiles = Sequence[tuple[Image.Image, str]]

_SIDE = 480


def result_tiles(result: Result) -> Tiles:
    before = result.scene.photo.reduced(_SIDE).image
    if result.seed is None:
        reason = f": {result.reason}" if result.reason else ""
        return [(before, f"Left alone{reason}\npredicted score {result.score_before:.3f}")]
    after = result.image.resize(before.size, Image.Resampling.LANCZOS, reducing_gap=2)
    return [
        (before, f"Original\npredicted score {result.score_before:.3f}"),
        (
            after,
            f"{result.seed}, strength {result.strength:.2f}\n"
            f"predicted score {result.score_after:.3f}, content kept {result.fidelity:.2f}",
        ),
    ]


def scene_tiles(scene: Scene) -> Tiles:
    image = Image.fromarray(scene.image)
    return [(image, "image"), *((drawing.heat_overlay(image, scene.map(n)), n) for n in MAPS)]


def as_png(tiles: Tiles) -> bytes:
    drawing.contact_sheet(list(tiles)).save(file := BytesIO(), "PNG")
    return file.getvalue()


def as_html(tiles: Tiles) -> str:
    figures = []
    for image, caption in tiles:
        image.save(file := BytesIO(), "WEBP", quality=90)
        source, text = base64.b64encode(file.getvalue()).decode(), html.escape(caption)
        figures.append(
            f'<figure style="margin:0"><img src="data:image/webp;base64,{source}" alt="{text}">'
            f'<figcaption style="white-space:pre-line">{text}</figcaption></figure>'
        )
    return f'<div style="display:flex;flex-wrap:wrap;gap:12px">{"".join(figures)}</div>'
