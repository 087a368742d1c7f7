import struct
import zlib
from io import BytesIO

import numpy as np
import pytest
from helpers import difference, encoded
from hypothesis import given, settings
from hypothesis import strategies as st
from image_files import (
    P3_COLORANTS,
    bmp_with,
    chunk,
    deep_png,
    exif_of,
    opened,
    png_with,
    profile_of,
    rewritten,
    tiff_of,
    with_code_points,
)
from PIL import Image, ImageCms

import scube
from scube.images import colour

STORED, FROM_P3, FROM_ADOBE = (200, 70, 60), (217, 57, 52), (231, 68, 57)
RED = Image.new("RGB", (16, 16), STORED)
P3 = profile_of(P3_COLORANTS)
LINEAR = profile_of(curve=b"curv" + bytes(8))
ADOBE_POINTS = (0.3127, 0.329, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
SRGB_POINTS = (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
ADOBE_TAGS = {0x8769: {0xA001: 65535, 0xA005: {1: "R03"}}}
R03 = exif_of(ADOBE_TAGS)


def chrm(points):
    return chunk(b"cHRM", struct.pack(">8I", *(round(each * 1e5) for each in points)))


def gama(value):
    return chunk(b"gAMA", struct.pack(">I", value))


def iccp(profile):
    return chunk(b"iCCP", b"name\0\0" + zlib.compress(profile))


def red_png(*chunks):
    return png_with(*chunks, image=RED)


def calibrated_bmp():
    points = [(x, y, 1 - x - y) for x, y in np.reshape(ADOBE_POINTS[2:], (3, 2))]
    fixed = [round(each * 2**30) for each in np.ravel(points)] + [round(2.2 * 65536)] * 3
    return bmp_with(bytes(4), struct.pack("<12I", *fixed), image=RED)


def gif_with_profile():
    blocks = [P3[at : at + 255] for at in range(0, len(P3), 255)]
    extension = b"!\xff\x0bICCRGBG1012" + b"".join(bytes([len(b)]) + b for b in blocks) + b"\0"
    return encoded(RED, "GIF")[:-1] + extension + b";"


NAMED = {
    "camera": (lambda: encoded(RED, "JPEG", exif=R03, quality=100), FROM_ADOBE),
    "camera's TIFF": (lambda: encoded(RED, "TIFF", tiffinfo=ADOBE_TAGS), FROM_ADOBE),
    "profile over EXIF": (lambda: encoded(RED, "PNG", exif=R03, icc_profile=P3), FROM_P3),
    "TIFF's primaries": (
        lambda: encoded(RED, "TIFF", tiffinfo={318: ADOBE_POINTS[:2], 319: ADOBE_POINTS[2:]}),
        (229, 70, 60),
    ),
    "cHRM and gAMA": (lambda: red_png(chrm(ADOBE_POINTS), gama(45471)), FROM_ADOBE),
    "sRGB as cHRM and gAMA": (lambda: red_png(chrm(SRGB_POINTS), gama(45455)), STORED),
    "linear gAMA": (lambda: red_png(gama(100_000)), (229, 143, 133)),
    "absurd cHRM and gAMA": (lambda: red_png(chrm([0] * 8), gama(0)), STORED),
    "sRGB over gAMA": (lambda: red_png(gama(100_000), chunk(b"sRGB", b"\0")), STORED),
    "iCCP over sRGB": (lambda: red_png(chunk(b"sRGB", b"\0"), iccp(P3)), FROM_P3),
    "gAMA over a bad iCCP": (lambda: red_png(iccp(b"junk"), gama(100_000)), (229, 143, 133)),
    "cICP over iCCP": (lambda: red_png(iccp(LINEAR), chunk(b"cICP", b"\x0c\x0d\0\1")), FROM_P3),
    "narrow cICP": (lambda: red_png(chunk(b"cICP", b"\1\x0d\0\0")), (214, 63, 51)),
    "HEIC's nclx": (lambda: with_code_points(RED, "HEIF", 12, 13), FROM_P3),
    "AVIF's nclx": (lambda: with_code_points(RED, "AVIF", 12, 13), FROM_P3),
    "unspecified nclx": (lambda: with_code_points(RED, "AVIF", 2, 2), STORED),
    "WebP": (lambda: encoded(RED, "WEBP", lossless=True, icc_profile=P3), FROM_P3),
    "GIF": (gif_with_profile, FROM_P3),
    "BMP's profile": (lambda: bmp_with(b"DEBM", tail=P3, image=RED), FROM_P3),
    "BMP's endpoints": (calibrated_bmp, FROM_ADOBE),
}


@pytest.mark.parametrize("name", NAMED)
def test_named_colours_are_honoured_and_survive(name):
    make, expected = NAMED[name]
    content = make()
    for each in (content, rewritten(content).content, rewritten(content, "BMP").content):
        assert difference(scube.read_pixels(each)[8, 8], expected).max() <= 2


@pytest.mark.parametrize("name", ["camera", "cHRM and gAMA", "HEIC's nclx", "WebP"])
def test_an_opened_image_keeps_its_colours(name):
    make, expected = NAMED[name]
    assert difference(scube.read_pixels(opened(make()))[8, 8], expected).max() <= 2


@pytest.mark.parametrize("format", ["HEIF", "AVIF"])
@pytest.mark.parametrize(("transfer", "paper_white"), [(16, 148), (18, 191)], ids=["PQ", "HLG"])
def test_hdr_is_tone_mapped(format, transfer, paper_white):
    ramp = Image.fromarray(np.tile(np.arange(256, dtype=np.uint8), (16, 1))).convert("RGB")
    content = with_code_points(ramp, format, 9, transfer)
    levels = scube.read_pixels(content)[8, :, 1].astype(int)
    assert levels[0] == 0
    assert levels[paper_white] == pytest.approx(225, abs=3)
    assert levels[paper_white] < levels[210] < levels[255]
    assert rewritten(content).dropped == ()
    assert rewritten(content, "JPEG").dropped == ("HDR",)


DARK = np.array([[[20] * 3, [60] * 3, [200] * 3]], np.uint16)


@pytest.mark.parametrize(
    "content",
    [
        deep_png(DARK, gama(100_000)),
        deep_png(DARK[..., :1], gama(100_000)),
        deep_png(np.dstack([DARK[..., :1], np.full((1, 3), 65535)]), gama(100_000)),
        deep_png(np.dstack([DARK, np.full((1, 3), 65535)]), iccp(LINEAR)),
        *(tiff_of((DARK, {34675: LINEAR, 259: how}), order=o) for o in "<>" for how in (1, 8)),
    ],
    ids=range(8),
)
def test_sixteen_bits_are_converted_before_they_are_cut(content):
    assert scube.read_pixels(content)[0, :, 1].tolist() == [1, 3, 10]


def para(kind, *values):
    return b"para" + struct.pack(f">4xH2x{len(values)}i", kind, *(round(v * 65536) for v in values))


CURVES = [
    None,
    b"curv" + struct.pack(">4xIH", 1, 461),
    b"curv" + struct.pack(">4xI5H", 5, 0, 4000, 15000, 36000, 65535),
    para(0, 1.8),
    para(1, 2.2, 1.1, -0.1),
    para(2, 2.2, 1.1, -0.1, 0),
    para(4, 2.4, 0.94, 0.05, 0.08, 0.04, 0.001, 0),
]


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.sampled_from(CURVES), st.integers(0, 99))
def test_our_conversion_agrees_with_littlecms(curve, number):
    noise = Image.fromarray(np.random.default_rng(number).integers(0, 256, (20, 20, 3), np.uint8))
    profile = profile_of(P3_COLORANTS, curve)
    expected = ImageCms.profileToProfile(noise, BytesIO(profile), ImageCms.createProfile("sRGB"))
    found = scube.read_pixels(encoded(noise, "PNG", icc_profile=profile))
    assert difference(found, expected).max() <= 2


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("mode", "format"), [("RGBA", "PNG"), ("RGB", "JPEG")])
def test_a_large_photos_shortcuts_change_nothing(monkeypatch, orientation, mode, format):
    noise = np.random.default_rng(0).integers(0, 4, (50, 70, 4), np.uint8) * 80
    image = Image.fromarray(noise).convert(mode)
    content = encoded(image, format, icc_profile=P3, exif=exif_of({274: orientation}))
    expected = scube.read_image(content).image
    monkeypatch.setattr(colour, "_MEMO_FROM", 0)
    monkeypatch.setattr(colour, "_STRIP_PIXELS", 1)
    assert scube.read_image(content).image == expected


def test_floats_above_white_are_refused_as_hdr():
    for content in (
        encoded(Image.new("F", (4, 4), 3.5), "TIFF"),
        tiff_of((np.ones((4, 4, 3), np.float32), {339: 3})),
    ):
        with pytest.raises(scube.InputError, match="HDR"):
            scube.read_image(content)
