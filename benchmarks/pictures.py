"""Draws the README's picture: default results on openly licensed sample photos.

python benchmarks/pictures.py
"""

from pathlib import Path

import typer
from PIL import Image
from skimage import data
from sklearn.datasets import load_sample_image

import scube

HEIGHT, GAP = 400, 8


def main(output: Path = Path("docs/images/before-after.jpg")) -> None:
    results = [
        scube.enhance(photo)
        for photo in (data.camera(), load_sample_image("china.jpg"), data.rocket())
    ]
    widths = [round(HEIGHT * each.image.width / each.image.height) for each in results]
    sheet = Image.new("RGB", (sum(widths) + 2 * GAP, 2 * HEIGHT + GAP), "white")
    for index, (result, width) in enumerate(zip(results, widths, strict=True)):
        print(result.to_dict())
        for row, picture in enumerate((result.original.image, result.image)):
            place = sum(widths[:index]) + index * GAP, row * (HEIGHT + GAP)
            sheet.paste(picture.resize((width, HEIGHT), Image.Resampling.LANCZOS), place)
    sheet.save(output, quality=88, subsampling=0)


if __name__ == "__main__":
    typer.run(main)
