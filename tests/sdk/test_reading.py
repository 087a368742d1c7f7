import struct
import sys
import zlib
from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from helpers import EXAMPLE, difference, encoded, script
from hypothesis import given, settings
from hypothesis import strategies as st
from image_files import (
    FRAMES,
    PICTURE,
    VIDEO,
    chunk,
    exif_of,
    jpeg_with,
    opened,
    png_with,
    profile_of,
    rewritten,
    segment,
    tiff_of,
    webp_with,
)
from PIL import Image, ImageFile

import scube
from scube.images.formats import SUFFIXES
from scube.images.read import read_frame

STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP", "HEIF"])
def test_formats_are_known_by_content(format, tmp_path):
    path = tmp_path / "wrong.JPG"
    path.write_bytes(encoded(PICTURE, format, **({} if format == "TIFF" else {"quality": 95})))
    assert difference(scube.read_pixels(path), PICTURE).mean() < 9


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", [0, 1, *STORED_AS])
def test_orientation_is_applied_once(format, orientation):
    stored = PICTURE.transpose(STORED_AS[orientation]) if orientation > 1 else PICTURE
    exif = Image.Exif()
    exif[274] = orientation or (0 if format == "JPEG" else 1)
    options = {} if format == "TIFF" else {"quality": 95}
    assert (
        difference(scube.read_pixels(encoded(stored, format, exif=exif, **options)), PICTURE).mean()
        < 9
    )


@pytest.mark.parametrize(("mode", "format"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("LAB", "TIFF")])
def test_colour_modes(mode, format):
    assert difference(scube.read_pixels(encoded(PICTURE.convert(mode), format)), PICTURE).mean() < 8


def test_a_palette_gives_its_exact_colours():
    image = PICTURE.quantize()
    colours = np.reshape(image.getpalette(), (-1, 3))[np.asarray(image)]
    assert np.array_equal(scube.read_pixels(encoded(image, "PNG")), colours)


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_scaled(format):
    deep = Image.fromarray(np.array([[0, 257 * 100, 65535]], np.uint16))
    assert scube.read_pixels(encoded(deep, format))[0, :, 1].tolist() == [0, 100, 255]


def test_an_mpo_gives_its_first_frame():
    content = encoded(PICTURE, "MPO", save_all=True, append_images=[PICTURE.rotate(180)])
    (frame,) = scube.read_image(content).frames
    assert difference(frame.pixels, PICTURE).mean() < 9


def test_colours_go_through_the_profile():
    red_for_green = profile_of().replace(b"rXYZ", b"????").replace(b"gXYZ", b"rXYZ")
    content = encoded(
        Image.new("RGB", (4, 4), "red"), "PNG", icc_profile=red_for_green.replace(b"????", b"gXYZ")
    )
    assert difference(scube.read_pixels(content)[0, 0], [0, 255, 0]).max() <= 2


@pytest.mark.parametrize("profile", [profile_of(), b"not a profile"], ids=["sRGB", "damaged"])
def test_other_profiles_change_nothing(profile):
    assert np.array_equal(scube.read_pixels(encoded(PICTURE, "PNG", icc_profile=profile)), PICTURE)


def test_hidden_pixels_affect_nothing(pipeline, photo):
    first = np.array(photo.convert("RGBA"))
    first[:, :300, 3] = 0
    second = first.copy()
    second[:, :300, :3] = (255, 0, 255)
    one, other = (pipeline.enhance(each, min_gain=-1) for each in (first, second))
    assert (one.seed, one.score_before, one.score_after) == (
        other.seed,
        other.score_before,
        other.score_after,
    )
    assert np.array_equal(np.asarray(one.image)[..., 3], first[..., 3])
    assert np.array_equal(np.asarray(one.image)[:, :300], first[:, :300])


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "AVIF"])
def test_a_truncated_file_is_an_error(photo, format):
    content = encoded(photo.resize((200, 130)), format)
    with pytest.raises(scube.InputError, match="truncated"):
        scube.read_image(content[: len(content) // 2])


@cache
def labelled(format):
    return encoded(PICTURE, format, exif=exif_of({274: 6, 315: "Zoe"}), icc_profile=profile_of())


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(sorted({*SUFFIXES.values()})), st.integers(0, 900), st.binary(max_size=4))
def test_a_damaged_file_is_refused_or_copied_faithfully(format, position, junk):
    content = bytearray(labelled(format))
    content[position : position + len(junk)] = junk
    with suppress(scube.InputError):
        photo = scube.read_image(bytes(content), max_pixels=10**6)
        assert difference(scube.read_image(rewritten(photo).content).image, photo.image).mean() < 3


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's memory cap")
def test_a_huge_picture_is_refused_under_a_memory_cap(tmp_path):
    content = bytearray(encoded(PICTURE, "PNG"))
    content[16:24] = struct.pack(">II", 30_000, 30_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "huge.png").write_bytes(content)
    printed = script(f"""
        import resource, scube
        scube.read_image({str(EXAMPLE)!r})
        resource.setrlimit(resource.RLIMIT_DATA, (400_000_000, 400_000_000))
        try:
            scube.read_image({str(tmp_path / "huge.png")!r})
        except scube.InputError as error:
            print(error)
    """)
    assert printed.endswith("900 megapixels; the limit is 260")


def test_too_many_frames_are_refused():
    frames = [Image.new("L", (1, 1), number % 2 * 255) for number in range(1001)]
    with pytest.raises(scube.InputError, match="1001 frames; the limit is 1000"):
        scube.read_image(encoded(frames[0], "GIF", save_all=True, append_images=frames[1:]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF", "BMP"])
def test_pillows_own_limit_neither_applies_nor_changes(monkeypatch, format):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert scube.read_image(encoded(PICTURE, format)).size == (64, 48)
    assert Image.MAX_IMAGE_PIXELS == 100


@pytest.mark.parametrize(
    ("depth", "colour_type", "key", "pixels"),
    [(2, 0, "0003", "d0"), (4, 0, "000f", "f1"), (16, 2, "ff00" * 3, "ff00" * 3 + "0000" * 3)],
)
def test_a_pngs_transparent_colour_at_any_depth(depth, colour_type, key, pixels):
    header = b"IHDR" + struct.pack(">IIBB3x", 2, 1, depth, colour_type)
    rows = b"IDAT" + zlib.compress(bytes.fromhex("00" + pixels))
    chunks = [chunk(e[:4], e[4:]) for e in (header, b"tRNS" + bytes.fromhex(key), rows, b"IEND")]
    frame = scube.read_image(b"\x89PNG\r\n\x1a\n" + b"".join(chunks)).frames[0]
    assert frame.alpha.tolist() == [[0, 255]]


@pytest.mark.parametrize("format", ["TIFF", "WEBP", "AVIF"])
def test_where_pillows_limit_applies_the_error_names_it(monkeypatch, format):
    content = encoded(PICTURE, format)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    try:
        assert scube.read_image(content).size == (64, 48)  # older Pillows don't check
    except scube.InputError as error:
        assert "PIL.Image.MAX_IMAGE_PIXELS" in str(error)


def test_a_limit_is_stated_truly():
    with pytest.raises(scube.InputError, match=r"3,072 pixels; the limit is 3,000$"):
        scube.read_image(PICTURE, max_pixels=3000)
    with pytest.raises(scube.InputError, match=r"1,001,000 pixels; the limit is 1,000,000$"):
        scube.read_image(Image.new("1", (1001, 1000)), max_pixels=10**6)


def test_only_scoring_reduces_a_large_jpeg():
    content = encoded(Image.new("RGB", (2400, 2400)), "JPEG")
    assert scube.read_pixels(content).shape == (2400, 2400, 3)
    assert read_frame(content).pixels.shape == (1200, 1200, 3)


def test_an_opened_animation_is_scored_at_its_current_frame():
    image = opened(encoded(FRAMES[0], "PNG", save_all=True, append_images=FRAMES[1:]))
    image.seek(2)
    assert np.array_equal(scube.read_pixels(image), FRAMES[2])
    assert (len(scube.read_image(image).frames), image.tell()) == (3, 2)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_blocks": 2}])
def test_a_jpeg_needs_all_its_data_but_not_its_end_marker(monkeypatch, options):
    monkeypatch.setattr(ImageFile, "LOAD_TRUNCATED_IMAGES", True)  # the host's choice, not ours
    content = jpeg_with(quality=95, **options)
    for whole in (content[:-1], content[:-2], content[:-2] + bytes(99)):
        assert np.array_equal(scube.read_pixels(whole), opened(content))
    assert rewritten(content[:-2]).content == content
    markers = [at for at in range(3, len(content) - 2) if content[at] == 0xFF]
    for end in (*markers, len(content) - 30):
        with pytest.raises(scube.InputError, match="truncated"):
            scube.read_image(content[:end])


BAD_EXIF = b"MM\0*\0\0\0\x08\xff\xff" + bytes(range(90))
SOUND = {
    "PNG without its end": lambda: png_with()[:-12],
    "GIF without its end": lambda: encoded(PICTURE, "GIF")[:-1],
    "huge text": lambda: png_with(chunk(b"zTXt", b"a\0\0" + zlib.compress(bytes(3_000_000)))),
    "wrong checksum": lambda: png_with(chunk(b"gAMA", b"\0\1\0\0")[:-4] + bytes(4)),
    "short chunks": lambda: png_with(*(chunk(k, b"\1") for k in (b"pHYs", b"iTXt", b"tRNS"))),
    "PNG's EXIF": lambda: png_with(chunk(b"eXIf", BAD_EXIF)),
    "JPEG's EXIF": lambda: jpeg_with(segment(0xE1, b"Exif\0\0" + BAD_EXIF)),
    "short segments": lambda: jpeg_with(
        segment(0xE0, b"JFIF"), segment(0xE2, b"ICC_PROFILE\0"), segment(0xE2, b"MPF\0junk")
    ),
    "XMP with entities": lambda: webp_with(b"XMP ", b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'),
    "TIFF's tags": lambda: tiff_of((PICTURE, {34665: 10**9, 282: b"words", 700: 5, 34675: 1})),
    "TIFF's next page": lambda: tiff_of((PICTURE, {}))[:-4] + b"junk",
    "AVIF's EXIF": lambda: labelled("AVIF").replace(b"MM\0*", b"junk"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fault", SOUND)
def test_sound_pixels_are_read_whatever_surrounds_them(fault):
    content = SOUND[fault]()
    for each in (content, rewritten(content).content):
        assert sorted(scube.read_image(each).size) == [48, 64]


def test_a_bad_tag_doesnt_hide_the_orientation():
    tags = struct.pack(">HHHIIHHIHHI", 2, 271, 2, 99, 10**9, 274, 3, 1, 6, 0, 0)
    content = jpeg_with(segment(0xE1, b"Exif\0\0MM\0*\0\0\0\x08" + tags))
    assert scube.read_image(content).size == (48, 64)


THUMBNAIL, SENSOR = np.asarray(PICTURE)[::4, ::4], np.zeros((48, 64), np.uint16)


@pytest.mark.parametrize(
    "content",
    [
        tiff_of((THUMBNAIL, {50706: 0x401})),
        tiff_of((THUMBNAIL, {254: 1}), (SENSOR, {262: 32803}), nested=True, order=">"),
        tiff_of((THUMBNAIL, {}), (SENSOR, {259: 32767})),
        b"II*\0\x10\0\0\0CR\2\0",
        b"\0\0\0\x18ftypcrx ",
        b"II\x1a\0\0\0HEAPCCDR",
        *(b"IIRO", b"IIU\0", b"FUJIFILMCCD-RAW", b"\0MRM", b"FOVb", b"II*\0\0\0\0\0IIIICwaR"),
    ],
    ids=range(12),
)
def test_raw_is_refused_as_raw(content):
    with pytest.raises(scube.InputError, match="camera RAW"):
        scube.read_image(content + bytes(99))


@pytest.mark.parametrize(
    "content",
    [
        VIDEO,
        b"\0\0\0\x14ftypqt  ",
        b"\0\0\0\x10ftypmsf1\0\0\0\0\0\0\0\x08moov",
        b"\x1aE\xdf\xa3",
        b"RIFF\0\0\0\0AVI ",
        (b"G@" + bytes(186)) * 3,
        b"\0\0\0\x08free\0\0\0\x08mdat",
    ],
    ids=range(7),
)
def test_a_video_is_refused_as_a_video(content):
    with pytest.raises(scube.InputError, match="a video"):
        scube.read_image(content + bytes(99))


@pytest.mark.parametrize(
    "content",
    [
        tiff_of((PICTURE, {}), (THUMBNAIL, {254: 1})),
        tiff_of((PICTURE, {}), (SENSOR, {254: 4})),
        tiff_of((THUMBNAIL, {255: 2}), (PICTURE, {})),
        tiff_of((THUMBNAIL, {254: 1}), (PICTURE, {}), nested=True),
        tiff_of((PICTURE, {}), (THUMBNAIL, {254: 1}), nested=True),
    ],
    ids=range(5),
)
def test_a_tiffs_thumbnail_is_no_page(content):
    (frame,) = scube.read_image(content).frames
    assert np.array_equal(frame.pixels, PICTURE)
    assert np.array_equal(opened(rewritten(content).content), PICTURE)


def test_a_broken_animation_is_its_still_and_says_so():
    content = png_with(chunk(b"acTL", struct.pack(">II", 5, 0)))
    assert np.array_equal(scube.read_pixels(content), PICTURE)
    assert rewritten(content).dropped == ("damaged frames",)


def test_junk_between_a_gifs_frames_loses_none():
    content = encoded(FRAMES[0], "GIF", save_all=True, append_images=FRAMES[1:], duration=50)
    at = content.rindex(b"!\xf9\4")
    assert len(scube.read_image(content[:at] + b"junk" + content[at:]).frames) == 3


def test_a_batch_refuses_a_long_video_by_its_first_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr("scube.batch.tasks._MAX_FILE_BYTES", 10)
    (path := tmp_path / "film.mp4").write_bytes(VIDEO)
    (record,) = scube.score_files(path)
    assert record["error"].startswith(f"{path}: a video")


@pytest.mark.parametrize("levels", [np.uint8([[0, 255]]), np.uint16([[0, 65535]])])
def test_a_tiff_in_which_zero_is_white(levels):
    assert scube.read_pixels(tiff_of((levels, {262: 0})))[0, :, 0].tolist() == [255, 0]
