"""Training pictures: zooms, mosaics, pasted faces and drawn text, under changed light."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from PIL import Image, ImageChops, ImageDraw
from torch import Tensor
from torch.nn import functional

from scube_training.detector.labels import Labelled, unmarked
from scube_training.detector.lettering import Lettering, any_colour, log_uniform
from scube_training.detector.network import STRIDE

Batch = tuple[Tensor, Tensor, Tensor]
"""Pictures, and for each cell of the maps how sure its label is of yes, and how sure of no."""

_SMOOTH = Image.Resampling.BILINEAR
_OVAL = Image.radial_gradient("L").point(lambda level: min(255, max(0, (181 - level) * 6)))


class Collages:
    def __init__(
        self, labelled: Sequence[Labelled], empty: Sequence[Labelled], lettering: Lettering
    ) -> None:
        self._labelled, self._empty, self._lettering = labelled, empty or labelled, lettering
        self._faces, self._skin, self._text = (
            [(each, spots) for each in labelled if (spots := each.spots(channel))]
            for channel in range(3)
        )

    def batch(self, count: int, side: int) -> Batch:
        """Square pictures, drawn by torch's generator."""
        random = Random(int(torch.randint(2**31, ())))
        pages = [self._page(side, random) for _ in range(count)]
        photos, labels = (
            torch.from_numpy(np.array(pictures)).permute(0, 3, 1, 2) / 255
            for pictures in ([page.photo for page in pages], [page.label for page in pages])
        )
        votes = labels * 2 - 1
        yes, no = (functional.avg_pool2d(each.relu(), STRIDE) for each in (votes, -votes))
        return _relight(photos), yes, no

    def _page(self, side: int, random: Random) -> Labelled:
        page = _plain_ground(side, random)
        plain = random.random() < 0.1
        if not plain:
            for _ in range(3):
                if self._paste_view(page, random):
                    break
        if self._faces and random.random() < 0.1:
            for _ in range(random.randint(1, 4)):
                self._paste_face(page, random)
        if random.random() < (0.8 if plain else 0.3):
            for _ in range(random.choice([1, 1, 2])):
                self._lettering.write(page, random, log_uniform(random, 7, 0.45 * side))
        if plain and random.random() < 0.3:
            self._lettering.write(page, random, log_uniform(random, 3.5, 12), paragraph=True)
        return page

    def _paste_view(self, page: Labelled, random: Random) -> bool:
        """Paste a photo at some zoom, and say whether it covered most of the page."""
        side = page.photo.width
        kinds = [self._faces, self._skin, self._text, None]
        if marked := random.choices(kinds, [0.29, 0.08, 0.07, 0.56])[0]:
            source, spots = random.choice(marked)
            rows, columns = random.choices(spots, [s[0].stop - s[0].start for s in spots])[0]
            centre = (columns.start + columns.stop) / 2, (rows.start + rows.stop) / 2
            height = rows.stop - rows.start
            zoom = log_uniform(random, max(0.4, min(8 / height, 1)), 1.8)
            if marked is self._faces and height > 40 and random.random() < 0.5:
                zoom = min(2.2, random.uniform(70, 190) / height)
        else:
            source = random.choice(self._empty if random.random() < 0.15 else self._labelled)
            centre = random.gauss(0.5, 0.15) * source.photo.width, source.photo.height / 2
            # Wider than the faces' zooms, or the network would take any blur for a face.
            zoom = log_uniform(random, 0.45, 2.2) if random.random() < 0.8 else random.uniform(2, 7)

        window, place = [], []
        for middle, length in zip(centre, source.photo.size, strict=True):
            span = min(length, side / zoom)
            start = min(max(middle - span * random.uniform(0.2, 0.8), 0), length - span)
            shown = max(1, round(span * zoom))
            window.append((start, min(start + span, length)))
            place.append((random.choice([0, side - shown]), shown))
        (left, right), (top, bottom) = window
        corner, size = zip(*place, strict=True)
        photo = source.photo.resize(size, Image.Resampling.BICUBIC, (left, top, right, bottom))
        label = source.label.resize(size, _SMOOTH, (left, top, right, bottom))
        if marked is not self._text and random.random() < 0.5:
            photo, label = (p.transpose(Image.Transpose.FLIP_LEFT_RIGHT) for p in (photo, label))
        if marked is self._faces and random.random() < 0.2:
            angle = random.gauss(0, 20)
            photo, label = (p.rotate(angle, _SMOOTH) for p in (photo, label))
        if random.random() < 0.15:
            photo = _darken_skin(photo, label, random)
        page.photo.paste(photo, corner)
        page.label.paste(label, corner)
        return size[0] * size[1] > 0.4 * side**2

    def _paste_face(self, page: Labelled, random: Random) -> None:
        source, spots = random.choice(self._faces)
        rows, columns = random.choice(spots)
        height = rows.stop - rows.start
        margin = height // 2
        box = columns.start - margin, rows.start - margin, columns.stop + margin, rows.stop + margin
        zoom = min(1.5, log_uniform(random, 8, 48) / height)
        size = [max(1, round((box[i + 2] - box[i]) * zoom)) for i in (0, 1)]
        left, top = (random.randrange(page.photo.width) - length // 2 for length in size)
        oval = _OVAL.resize(size)
        for target, picture in (page.photo, source.photo), (page.label, source.label):
            target.paste(picture.crop(box).resize(size, _SMOOTH), (left, top), oval)


def _plain_ground(side: int, random: Random) -> Labelled:
    """A colour or a gradient with a few shapes, which teach that not all flat ink is text."""
    corners = [any_colour(random)] * 4
    if random.random() < 0.3:
        corners = [any_colour(random) for _ in corners]
    ground = Image.fromarray(np.array(corners, np.uint8).reshape(2, 2, 3))
    ground = ground.resize((side, side), _SMOOTH)
    pen = ImageDraw.Draw(ground)
    for _ in range(random.choice([0, 0, 1, 3, 6])):
        (left, right), (top, bottom) = (sorted(random.choices(range(side), k=2)) for _ in "xy")
        shape = getattr(pen, random.choice(["rectangle", "ellipse", "line"]))
        shape((left, top, right, bottom), fill=any_colour(random))
    return unmarked(ground)


def _darken_skin(photo: Image.Image, label: Image.Image, random: Random) -> Image.Image:
    """Most people in the public photos are pale."""
    level = random.uniform(60, 190)
    tint = Image.new("RGB", photo.size, (int(level), int(level * 0.88), int(level * 0.8)))
    return Image.composite(ImageChops.multiply(photo, tint), photo, label.getchannel(1))


def _relight(photos: Tensor) -> Tensor:
    """Grey, vivid, dark, washed out, under coloured lamps, sharpened and noisy."""
    count = len(photos)

    def sometimes(share: float, spread: float, channels: int = 1) -> Tensor:
        return torch.randn(count, channels, 1, 1) * spread * (torch.rand(count, 1, 1, 1) < share)

    saturation = sometimes(0.6, 0.3).exp() * (torch.rand(count, 1, 1, 1) > 0.06)
    photos = photos.mean(1, keepdim=True).lerp(photos, saturation)
    lamp = (sometimes(0.6, 0.07, 3) + sometimes(0.15, 0.5, 3)).exp()
    exposure = (sometimes(0.7, 0.15) - sometimes(0.2, 0.7).abs()).exp()
    haze = sometimes(0.2, 0.15).abs()
    photos = photos * (lamp / lamp.amax(1, keepdim=True) * exposure * (1 - haze)) + haze
    soft = functional.avg_pool2d(photos[: count // 4], 3, 1, 1, count_include_pad=False)
    photos[: count // 4].lerp_(soft, -1.5 * torch.rand(count // 4, 1, 1, 1))
    grain = torch.randn(1, *photos.shape[1:]) * sometimes(0.3, 0.02)
    return (photos + grain).clamp_(0, 1)
