"""Made-up words in many fonts, drawn onto pictures together with their exact labels."""

import math
import string
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from scube import InputError
from scube_training.detector.labels import Labelled

Colour = tuple[int, ...]

_EM = 56
_LETTERS = "eeeeetttaaaooiiinnsssrrhhlldcumfpgwybvkxjqz"
# Lines, and words on each.
_BLOCKS = [(1, 1), (1, 1), (1, 2), (1, 2), (2, 1), (2, 2), (4, 3)]
_PARAGRAPHS = [(5, 10), (12, 8)]
_LEAST_CONTRAST = 110
"""Between ink and ground, summed over red, green and blue."""


def find_fonts(folders: Sequence[Path]) -> list[ImageFont.FreeTypeFont]:
    """The fonts in `folders`; without folders, Pillow's own."""
    if not folders:
        return [ImageFont.load_default(_EM)]  # type: ignore[list-item]
    paths = sorted(p for f in folders for p in f.rglob("*") if p.suffix.lower() in (".ttf", ".otf"))
    if not paths:
        raise InputError(f"found no .ttf or .otf font in {', '.join(map(str, folders))}")
    return [ImageFont.truetype(path, _EM, layout_engine=ImageFont.Layout.BASIC) for path in paths]


def any_colour(random: Random) -> Colour:
    """Designers favour white, black and pure hues, so those come up more often than by chance."""
    kind = random.random()
    if kind < 0.35:
        return (random.choice([255, 255, 240, 0, 20]),) * 3
    if kind < 0.55:
        return tuple(random.choice([0, 40, 210, 255]) for _ in range(3))
    return tuple(random.randrange(256) for _ in range(3))


def log_uniform(random: Random, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


@dataclass(frozen=True)
class _Block:
    ink: Image.Image
    lines: Image.Image
    """The box of each line."""


class Lettering:
    def __init__(self, fonts: Sequence[ImageFont.FreeTypeFont], count: int, seed: int) -> None:
        """Sets `count` blocks of text once, since setting type costs more than placing it."""
        random = Random(seed)
        self._blocks, self._paragraphs = (
            [_set_block(random.choice(fonts), random, *random.choice(shapes)) for _ in range(many)]
            for shapes, many in [(_BLOCKS, count), (_PARAGRAPHS, 1 + count // 50)]
        )

    def write(self, page: Labelled, random: Random, em: float, paragraph: bool = False) -> None:
        """Draw one block, with letters `em` pixels high, somewhere on the page."""
        block = random.choice(self._paragraphs if paragraph else self._blocks)
        zoom = em / _EM
        across = zoom * log_uniform(random, 0.6, 1.25)
        size = math.ceil(block.ink.width * across), math.ceil(block.ink.height * zoom)
        ink, lines = (m.resize(size, Image.Resampling.BILINEAR) for m in (block.ink, block.lines))
        if random.random() < 0.2:
            angle = random.choice([random.gauss(0, 12)] * 5 + [90, -90])
            ink, lines = (m.rotate(angle, Image.Resampling.BILINEAR, True) for m in (ink, lines))
        left, top = (
            round(random.uniform(-0.1, 1.1) * (room - length))
            for room, length in zip(page.photo.size, ink.size, strict=True)
        )
        box = (left, top, left + ink.width, top + ink.height)
        if random.random() < 0.15:
            margin = round(em * random.uniform(0, 1))
            sign = (left - margin, top - margin, box[2] + margin, box[3] + margin)
            page.photo.paste(any_colour(random), sign)
            page.label.paste((0, 0, 0), sign)
        width, height = page.photo.size
        seen = (max(left, 0), max(top, 0), min(box[2], width), min(box[3], height))
        if seen[2] <= seen[0] or seen[3] <= seen[1]:
            return
        ground = page.photo.resize((1, 1), Image.Resampling.BOX, seen).tobytes()
        colour = _standing_out(ground, random)
        if random.random() < 0.2:
            shift = max(1, round(em / 20))
            outline = [(-shift, 0), (shift, 0), (0, -shift), (0, shift)]
            edge = _standing_out(colour, random)
            for right, down in random.choice([outline, [(shift, shift)]]):
                page.photo.paste(edge, (left + right, top + down), ink)
        page.photo.paste(colour, (left, top), ink)
        marked = page.label.crop(box)
        faces, skin, text = marked.split()
        marked = Image.merge("RGB", (faces, skin, ImageChops.lighter(text, lines)))
        page.label.paste(marked, box)


def _standing_out(ground: Sequence[int], random: Random) -> Colour:
    while True:
        colour = any_colour(random)
        if sum(abs(a - b) for a, b in zip(colour, ground, strict=True)) >= _LEAST_CONTRAST:
            return colour


def _word(random: Random) -> str:
    if random.random() < 0.12:
        digits = "".join(random.choices(string.digits, k=random.randint(2, 4)))
        return random.choice(["{}", "{}%", "${}", "{}.99"]).format(digits)
    word = "".join(random.choices(_LETTERS, k=random.randint(2, 7)))
    return word + random.choice([""] * 12 + list(".,!?"))


def _set_block(font: ImageFont.FreeTypeFont, random: Random, count: int, words: int) -> _Block:
    case = random.choice([str.lower] if words > 3 else [str.upper, str.upper, str.title, str.lower])
    gap = " " if random.random() < 0.08 else ""
    texts = [gap.join(case(" ".join(_word(random) for _ in range(words)))) for _ in range(count)]
    leading, margin = round(_EM * random.uniform(1, 1.5)), _EM // 10
    size = round(max(map(font.getlength, texts))) + _EM, leading * count + _EM
    ink, lines = Image.new("L", size), Image.new("L", size)
    pen, weight = ImageDraw.Draw(ink), random.choice([0, 0, 0, 1, 2, 3])
    for number, text in enumerate(texts):
        place = (_EM // 2, _EM // 4 + number * leading)
        pen.text(place, text, 255, font, stroke_width=weight)
        left, top, right, bottom = map(int, pen.textbbox(place, text, font, stroke_width=weight))
        lines.paste(255, (left - margin, top - margin, right + margin, bottom + margin))
    if random.random() < 0.05:
        ink = ImageChops.subtract(ink.filter(ImageFilter.MaxFilter(5)), ink)  # Hollow letters.
    return _Block(ink.crop(lines.getbbox()), lines.crop(lines.getbbox()))
