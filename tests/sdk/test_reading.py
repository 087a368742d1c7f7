import struct
import sys
import zlib
from contextlib import suppress

import numpy as np
import pytest
from helpers import EXAMPLE, difference, encoded, script
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms
from pillow_heif import register_heif_opener as enable_heif

import scube
from scube.testing import sample_picture

PICTURE = Image.fromarray(sample_picture(48, 64))
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def srgb_profile():
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP", "HEIF"])
def test_formats_are_known_by_content(format, tmp_path):
    enable_heif()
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
    red_for_green = srgb_profile().replace(b"rXYZ", b"????").replace(b"gXYZ", b"rXYZ")
    content = encoded(
        Image.new("RGB", (4, 4), "red"), "PNG", icc_profile=red_for_green.replace(b"????", b"gXYZ")
    )
    assert difference(scube.read_pixels(content)[0, 0], [0, 255, 0]).max() <= 2


@pytest.mark.parametrize("profile", [srgb_profile(), b"not a profile"], ids=["sRGB", "damaged"])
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


@given(st.sampled_from(["JPEG", "PNG", "GIF", "WEBP"]), st.integers(0, 400), st.binary(max_size=4))
def test_a_damaged_file_raises_only_our_error(format, position, junk):
    content = bytearray(encoded(PICTURE, format))
    content[position : position + len(junk)] = junk
    with suppress(scube.InputError):
        assert scube.read_image(bytes(content), max_pixels=10**6).frames[0].pixels.shape[2] == 3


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
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBB3x", 2, 1, depth, colour_type)
    rows = b"IDAT" + zlib.compress(bytes.fromhex("00" + pixels))
    chunks = map(chunk, [header, b"tRNS" + bytes.fromhex(key), rows, b"IEND"])
    frame = scube.read_image(b"\x89PNG\r\n\x1a\n" + b"".join(chunks)).frames[0]
    assert frame.alpha.tolist() == [[0, 255]]
