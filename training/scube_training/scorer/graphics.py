"""Made-up pictures that are not photos, and photos dressed as designers dress them."""

import string
from collections.abc import Callable
from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

import scube

Colour = tuple[int, ...]

_FONTS = sorted(Path(matplotlib.get_data_path(), "fonts/ttf").glob("DejaVuS*[fsdoe].ttf"))
_LETTERS = list(string.ascii_lowercase + "aeiouetnrs" * 2)


def draw_graphic(random: Generator) -> scube.Pixels:
    """A blank, a pattern, a chart, a page, a screen or a diagram."""
    kinds: list[Callable[[Generator, tuple[int, int]], Image.Image]]
    kinds = [_blank, _pattern, _chart, _chart, _page, _page, _screen, _screen, _diagram]
    size = (int(random.integers(400, 1000)), int(random.integers(400, 900)))
    image = kinds[random.integers(len(kinds))](random, size).convert("RGB")
    image.thumbnail((512, 512))
    if random.random() < 0.2:  # as if scanned
        image = image.rotate(random.normal(0, 1.5), Image.Resampling.BILINEAR, fillcolor="white")
        grain = random.normal(-10, 4, (image.height, image.width, 1))
        return (np.asarray(image) + grain).clip(0, 255).astype(np.uint8)
    return np.asarray(image)


def dress_photo(photo: scube.Pixels, random: Generator) -> scube.Pixels:
    """The photo with a headline, or cut out, framed, blurred, grey, pale or dark."""
    image, choice = Image.fromarray(photo), random.random()
    width, height = image.size
    if choice < 0.5:
        draw, size = ImageDraw.Draw(image), int(height * random.uniform(0.05, 0.16))
        left, top = random.uniform(0, 0.3) * width, random.uniform(0, 0.8) * height
        if random.random() < 0.4:
            draw.rectangle((0, top, width, top + size * random.uniform(1.3, 2.5)), _colour(random))
        lines = "\n".join(_words(random, 3).upper() for _ in range(random.integers(1, 4)))
        draw.text((left, top), lines, _colour(random), _font(random, size))
    elif choice < 0.62:
        mask = Image.new("L", image.size)
        margins = random.uniform(0.05, 0.3, 2) * image.size
        ImageDraw.Draw(mask).ellipse((*margins, *(image.size - margins)), 255)
        image = Image.composite(image, Image.new("RGB", image.size, _paper(random)), mask)
    elif choice < 0.7:
        image = ImageOps.pad(image, (width, int(height * 1.4)), color=_paper(random))
    elif choice < 0.78:
        image = image.filter(ImageFilter.GaussianBlur(random.uniform(1, 3)))
    elif choice < 0.88:
        image = image.convert("L").convert("RGB")
    else:
        change = (ImageEnhance.Brightness, ImageEnhance.Contrast)[random.integers(2)]
        image = change(image).enhance(random.uniform(0.3, 0.7))
    return np.asarray(image)


def _blank(random: Generator, size: tuple[int, int]) -> Image.Image:
    if random.random() < 0.6:
        return Image.new("RGB", size, _colour(random))
    ramp = (Image.linear_gradient, Image.radial_gradient)[random.integers(2)]("L")
    ramp = ramp.rotate(90 * int(random.integers(4))).resize(size)
    return ImageOps.colorize(ramp, _colour(random), _colour(random))


def _pattern(random: Generator, size: tuple[int, int]) -> Image.Image:
    """Noise, stripes, checks, bar codes or QR-like codes."""
    cells = [int(2 ** random.uniform(1, 9)) for _ in size]
    rows, columns = np.indices([cells[0], cells[random.integers(2)]])
    if random.random() < 0.3:
        noise = random.integers(256, size=(*size, random.choice([1, 3])), dtype=np.uint8)
        return Image.fromarray(noise.squeeze())
    bars = random.integers(2, size=columns.shape[1])[columns]
    choices = [(rows + columns) % 2, rows % 2, bars, random.integers(2, size=rows.shape)]
    palette = np.array([_colour(random), _paper(random)], np.uint8)
    cellwork = Image.fromarray(palette[choices[random.integers(len(choices))]])
    return cellwork.resize(size, Image.Resampling.NEAREST)


def _chart(random: Generator, size: tuple[int, int]) -> Image.Image:
    figure = Figure(figsize=(size[0] / 100, size[1] / 100), dpi=70)
    axes, kind = figure.add_subplot(), random.integers(7)
    count = int(random.integers(3, 14))
    for series in range(random.integers(1, 4)):
        values, colour = random.random(count) + 0.1, np.divide(_colour(random), 255)
        if kind < 2:
            (axes.bar, axes.barh)[kind](np.arange(count) + series / 4, values, 0.6, color=colour)
        elif kind == 2:
            axes.plot(random.normal(size=count * 5).cumsum(), lw=random.uniform(1, 4))
        elif kind == 3:
            axes.scatter(*random.normal(series, size=(2, count**2)))
        elif kind == 4:
            axes.stackplot(range(count), values, values[::-1])
    if kind == 5:
        axes.pie(values, labels=[_words(random, 1) for _ in values])
    elif kind == 6:
        figure.colorbar(axes.imshow(random.random((count, count))))
    axes.set_title(_words(random, 3))
    axes.grid(random.random() < 0.4)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    chart = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    return ImageOps.invert(chart) if random.random() < 0.2 else chart


def _page(random: Generator, size: tuple[int, int]) -> Image.Image:
    """A document, a slide or a table."""
    page = Image.new("RGB", size, paper := _paper(random))
    margin = int(random.integers(5, 80))
    _write(page, (margin, margin, size[0] - margin, size[1] - margin), paper, random, 6)
    if random.random() < 0.25:
        draw = ImageDraw.Draw(page)
        for left in range(margin, size[0], random.integers(60, 200)):
            draw.line((left, 0, left, size[1]), "grey")
        for top in range(margin, size[1], random.integers(18, 60)):
            draw.line((0, top, size[0], top), "grey")
    return page


def _screen(random: Generator, size: tuple[int, int]) -> Image.Image:
    """Bars, side panels and cards, with words, buttons and charts in them."""
    screen, ground = Image.new("RGB", size), _paper(random)
    panels: list[tuple[int, ...]] = [(0, 0, *size)]
    for _ in range(random.integers(2, 9)):
        box, axis = panels.pop(0), random.integers(2)
        cut = int(box[axis] + (box[axis + 2] - box[axis]) * random.choice([0.08, 0.2, 0.5, 0.8]))
        panels += [(*box[: axis + 2], cut, *box[axis + 3 :]), (*box[:axis], cut, *box[axis + 1 :])]
    draw = ImageDraw.Draw(screen)
    draw.rectangle((0, 0, *size), ground)
    for left, top, right, bottom in panels:
        fill = [ground, ground, _paper(random), _colour(random)][random.integers(4)]
        draw.rounded_rectangle((left, top, right, bottom), int(random.integers(14)), fill, "grey")
        if min(right - left, bottom - top) > 200 and random.random() < 0.15:
            inside = (right - left, bottom - top)
            screen.paste(_chart(random, inside).resize(inside), (left, top))
        elif random.random() < 0.85:
            _write(screen, (left + 12, top + 8, right - 12, bottom - 8), fill, random, 4.5)
    return screen


def _diagram(random: Generator, size: tuple[int, int]) -> Image.Image:
    """Flat shapes, as in a logo, an icon or a flow chart."""
    diagram = Image.new("RGB", size, _paper(random) if random.random() < 0.7 else _colour(random))
    draw, count = ImageDraw.Draw(diagram), int(2 ** random.uniform(0, 4))
    for _ in range(count):
        centre = random.uniform(0.15, 0.85, 2) * size
        reach = random.uniform(0.1, 0.4, 2) * size / count**0.4
        box, kind = (*(centre - reach), *(centre + reach)), random.integers(4)
        if kind < 2:
            (draw.ellipse, draw.rectangle)[kind](box, _colour(random), _colour(random), 3)
        elif kind == 2:
            draw.regular_polygon(
                (*centre, reach[0]), int(random.integers(3, 7)), 0, _colour(random)
            )
        else:
            draw.line(box, _colour(random), int(random.integers(1, 8)))
        if random.random() < 0.6:
            font = _font(random, int(reach[0] / 3) + 8)
            draw.text(tuple(centre), _words(random, 1), _colour(random), font, "mm")
    return diagram


def _write(
    image: Image.Image, box: tuple[int, ...], ground: Colour, random: Generator, largest: float
) -> None:
    """Fill the box with lines of words, of up to 2**`largest` pixels, and the odd button."""
    left, top, right, bottom = box
    draw, size = ImageDraw.Draw(image), int(2 ** random.uniform(3.2, largest))
    font, ink = _font(random, size), "black" if sum(ground) > 380 else "white"
    pitch, ragged = int(size * random.uniform(1.2, 2.6)), random.random()
    for y in range(top, bottom - size, pitch):
        words = int((right - left) / size / 3.4 * (1 - ragged * random.random())) + 1
        if (luck := random.random()) < 0.06:
            draw.rounded_rectangle((left, y, left + 7 * size, y + pitch), 5, _colour(random))
        if luck < 0.85:
            draw.text(
                (left, y), _words(random, words), ink if luck > 0.15 else _colour(random), font
            )


def _words(random: Generator, count: int) -> str:
    return " ".join("".join(random.choice(_LETTERS, n)) for n in random.integers(2, 9, count))


def _font(random: Generator, size: int) -> ImageFont.FreeTypeFont:
    return _loaded_font(_FONTS[random.integers(len(_FONTS))], max(size, 6))


_loaded_font = cache(ImageFont.truetype)


def _colour(random: Generator) -> Colour:
    """Any colour, or often a grey, black or white."""
    level = int(random.choice([0, 255, int(random.integers(256))]))
    return (level,) * 3 if random.random() < 0.35 else tuple(random.integers(256, size=3).tolist())


def _paper(random: Generator) -> Colour:
    """White, nearly white, or dark."""
    level = random.choice([270, 270, 238, 30])
    return tuple((level + random.integers(-14, 14, 3)).clip(0, 255).tolist())
