import errno
import os
from io import BytesIO

import numpy as np
import pytest
from helpers import STARRY, black, difference, encoded, saved, simple_pipeline
from image_files import FRAMES, PICTURE, opened, rewritten
from PIL import Image, ImageOps, ImageSequence
from PIL.ExifTags import IFD, Base

import scube

WITH_EXIF = ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "HEIF"]


def camera_file(format, orientation=1):
    exif = Image.Exif()
    exif.update({Base.Copyright: "© Zoë".encode(), Base.Orientation: orientation})
    exif[IFD.Exif] = {
        Base.DateTimeOriginal: "2020:01:02 03:04:05",
        Base.BodySerialNumber: "SERIAL9",
    }
    exif[IFD.GPSInfo] = {1: "N", 2: (52.0, 1.0, 2.0)}
    xmp = b"<x:xmpmeta><exif:GPSLatitude>SECRET</exif:GPSLatitude></x:xmpmeta>"
    return encoded(PICTURE, format, exif=exif.tobytes(), xmp=xmp, dpi=(300, 300))


@pytest.mark.parametrize("format", WITH_EXIF)
@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize("strength", [0, 0.5])
def test_date_and_credit_stay_and_location_goes(pipeline, format, orientation, strength):
    source = camera_file(format, orientation)
    file = saved(pipeline.apply(source, "vivid", strength), format)
    assert b"SECRET" not in file.getvalue()
    assert b"SERIAL9" not in file.getvalue()
    with Image.open(file) as image:
        exif = image.getexif()
        assert strength == 0 or exif.get(Base.Orientation, 1) == 1
        assert exif[Base.Copyright] == Image.open(BytesIO(source)).getexif()[Base.Copyright]
        assert exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] == "2020:01:02 03:04:05"
        assert not exif.get_ifd(IFD.GPSInfo)
        if format in ("JPEG", "PNG", "TIFF"):
            assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
        assert ImageOps.exif_transpose(image).size == ((64, 48) if orientation == 1 else (48, 64))


def test_location_stays_when_asked(pipeline):
    file = saved(pipeline.apply(camera_file("JPEG"), "vivid"), "JPEG", keep_private=True)
    assert Image.open(file).getexif().get_ifd(IFD.GPSInfo)[1] == "N"


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_photo_left_alone_keeps_its_exact_pixels(format):
    source = camera_file(format)
    result = simple_pipeline(seeds=[black]).enhance(source)
    assert np.array_equal(scube.read_pixels(saved(result, format)), scube.read_pixels(source))


@pytest.mark.parametrize("source", ["GIF", "WEBP", "PNG"])
@pytest.mark.parametrize("target", ["GIF", "WEBP", "PNG", "AVIF"])
def test_an_animation_keeps_its_frames_and_timing(source, target):
    content = encoded(
        FRAMES[0], source, save_all=True, append_images=FRAMES[1:], duration=[50, 120, 300], loop=0
    )
    result = simple_pipeline().enhance(content)
    durations = []
    for frame, original in zip(
        ImageSequence.Iterator(Image.open(saved(result, target))), FRAMES, strict=True
    ):
        expected = np.asarray(original) * (1 - result.strength) + 255 * result.strength
        assert difference(frame.convert("RGB"), expected).mean() < 7
        durations.append(frame.info["duration"])
    assert durations == [50, 120, 300]


def test_pages_of_different_sizes_all_survive(pipeline):
    content = encoded(PICTURE, "TIFF", save_all=True, append_images=[PICTURE.resize((20, 30))])
    pages = ImageSequence.Iterator(Image.open(saved(pipeline.apply(content, STARRY), "TIFF")))
    assert [page.size for page in pages] == [(64, 48), (20, 30)]


def test_nothing_is_dropped_silently(pipeline):
    animation = encoded(FRAMES[0], "GIF", save_all=True, append_images=FRAMES[1:])
    with pytest.raises(scube.OutputError, match="3 frames"):
        saved(pipeline.apply(animation, "vivid"), "JPEG")
    with pytest.warns(match="first frame"):
        pipeline.stylize(animation, "vivid")
    with pytest.raises(scube.OutputError, match="transparency"):
        saved(pipeline.apply(Image.new("RGBA", (9, 9)), "vivid"), "JPEG")


def test_the_input_is_replaced_only_when_asked(pipeline, tmp_path):
    PICTURE.save(path := tmp_path / "photo.png")
    (link := tmp_path / "link.png").symlink_to(path)
    result = pipeline.apply(path, STARRY)
    for name in (path, link):
        with pytest.raises(scube.OutputError, match="is the input"):
            result.save(name)
    result.save(path, overwrite=True)
    assert np.array_equal(scube.read_pixels(path), result.image)


def test_a_full_disk_leaves_the_old_file_and_nothing_else(pipeline, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (path := tmp_path / "out.png").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(scube.OutputError, match="No space left"):
        pipeline.apply(PICTURE, "vivid").save(path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("format", ["PNG", "WEBP", "AVIF", "TIFF", "HEIF"])
def test_alpha_is_written_unchanged(pipeline, format):
    picture = np.dstack([PICTURE, np.asarray(FRAMES[1])[..., 0]])
    written = scube.read_image(saved(pipeline.apply(picture, "vivid"), format))
    assert np.array_equal(written.frames[0].alpha, picture[..., 3])


def animation(format, **options):
    return encoded(FRAMES[0], format, save_all=True, append_images=FRAMES[1:], **options)


@pytest.mark.parametrize(("plays", "in_a_gif"), [(0, 0), (1, None), (3, 2)])
def test_an_animation_plays_as_often_in_every_format(plays, in_a_gif):
    content = animation("WEBP", loop=plays, duration=50)
    for format, expected in [("GIF", in_a_gif), ("PNG", plays), ("AVIF", None), ("WEBP", plays)]:
        content = rewritten(content, format).content
        assert format == "AVIF" or opened(content).info.get("loop") == expected


@pytest.mark.parametrize("count", [1, 2])
def test_a_poster_stays_out_of_the_animation(count):
    frames, durations = FRAMES[1 : 1 + count], [50, 70][:count]
    content = encoded(
        FRAMES[0],
        "PNG",
        save_all=True,
        append_images=frames,
        default_image=True,
        duration=durations,
    )
    result = simple_pipeline().enhance(content)
    assert np.array_equal(scube.read_pixels(content), FRAMES[1])
    image = Image.open(saved(result, "PNG"))
    assert (image.default_image, image.n_frames) == (True, 1 + count)
    expected = np.asarray(FRAMES[0]) * (1 - result.strength) + 255 * result.strength
    assert difference(image, expected).max() <= 1
    gif, dropped = rewritten(content, "GIF")
    assert [each.info["duration"] for each in ImageSequence.Iterator(opened(gif))] == durations
    assert dropped == ("poster frame",)


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "AVIF", "HEIF"])
def test_quality_is_the_users_to_choose(format):
    source = encoded(PICTURE, format)
    low, high = (len(rewritten(source, quality=each).content) for each in (10, 90))
    assert low < high
    with pytest.raises(scube.InputError, match="from 1 to 100"):
        rewritten(source, quality=0.9)
