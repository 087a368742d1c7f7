import struct
import zlib
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from helpers import encoded
from image_files import (
    FRAMES,
    PICTURE,
    SECRET,
    VIDEO,
    bmp_with,
    chunk,
    exif_of,
    gif_with,
    iptc_of,
    jpeg_with,
    opened,
    photoshop_of,
    png_with,
    rewritten,
    segment,
    tiff_of,
    webp_with,
    xmp_of,
)
from PIL import Image
from PIL.ExifTags import IFD, Base

import scube
from scube.images import xmp
from scube.images.containers import boxes
from scube.images.photo import Frame
from scube.images.write import encode_image

FORMATS = ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "BMP", "HEIF"]
XMP = b"http://ns.adobe.com/xap/1.0/\0"
PLACE = xmp_of(f"<photoshop:City>{SECRET.decode()}</photoshop:City>")


def between_scans(extra):
    content = encoded(PICTURE, "JPEG", progressive=True)
    at = content.rindex(b"\xff\xda")
    return content[:at] + extra + content[at:]


def heif_with(change, format="HEIF", **options):
    file = memoryview(encoded(PICTURE, format, **options))
    top = dict(boxes.walk(file))
    change(index := boxes.read_index(file, top[b"meta"]))
    return boxes.write_file(bytes(top[b"ftyp"]), index)


def add_description(index):
    index.items[index.primary].properties.append(boxes.Property(b"udes", bytes(5) + SECRET, False))
    index.items[99] = boxes.Item(b"mime", SECRET, True, b"application/json")


def bmp_with_gap():
    content = encoded(PICTURE, "BMP")
    return (
        content[:10] + struct.pack("<I", 54 + len(SECRET)) + content[14:54] + SECRET + content[54:]
    )


HIDING_PLACES = {
    "JPEG segments": lambda: jpeg_with(*(segment(m, SECRET) for m in (*range(0xE0, 0xF0), 0xFE))),
    "JPEG padding": lambda: jpeg_with(b"\xff\xff", segment(0xE1, XMP + PLACE), SECRET),
    "between scans": lambda: between_scans(b"\xff" + segment(0xE5, b"\xff\xd9" + SECRET)),
    "after the scan": lambda: jpeg_with()[:-2] + segment(0xFE, SECRET) + b"\xff\xd9",
    "no end marker": lambda: jpeg_with()[:-2] + VIDEO,
    "no end marker, progressive": lambda: jpeg_with(progressive=True)[:-2] + SECRET,
    "before the end marker": lambda: jpeg_with()[:-2] + SECRET + b"\xff\xd9",
    "a preview": lambda: jpeg_with() + jpeg_with(segment(0xFE, SECRET)),
    "PNG chunks": lambda: png_with(chunk(b"caBX", SECRET), chunk(b"tEXt", b"Place\0" + SECRET)),
    "WebP chunk": lambda: webp_with(b"C2PA", SECRET),
    "GIF extension": lambda: gif_with(b"!\xff\x0bSOMEAPP 1.0\x11" + SECRET + b"\0"),
    "GIF comment": lambda: encoded(PICTURE, "GIF", comment=SECRET),
    "TIFF tags": lambda: tiff_of((PICTURE, dict.fromkeys((285, 316, 33922, 34737, 65001), SECRET))),
    "TIFF's second page": lambda: tiff_of((PICTURE, {}), (PICTURE, {700: PLACE}), order=">"),
    "BigTIFF": lambda: encoded(PICTURE, "TIFF", big_tiff=True, tiffinfo={316: SECRET.decode()}),
    "BMP gap": bmp_with_gap,
    "BMP link": lambda: bmp_with(b"KNIL", tail=SECRET),
    "HEIC items": lambda: heif_with(add_description, xmp=PLACE),
    **{
        f"animated {format}": partial(
            encoded, PICTURE, format, save_all=True, append_images=FRAMES[1:], xmp=PLACE
        )
        for format in ("AVIF", "WEBP")
    },
    "AVIF items": lambda: heif_with(add_description, "AVIF", xmp=PLACE),
}


def assert_same_pictures(first, second):
    for one, other in zip(*(scube.read_image(e).frames for e in (first, second)), strict=True):
        assert one.to_image() == other.to_image()


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_only_what_is_harmless_passes(place):
    content = HIDING_PLACES[place]()
    copy = rewritten(content).content
    assert SECRET in content
    assert b"SECRET" not in copy
    assert len(copy) <= len(content)
    assert_same_pictures(content, copy)
    opened(copy).load()


@pytest.mark.parametrize("format", FORMATS)
def test_an_appended_video_is_dropped_and_named(format):
    content = encoded(PICTURE, format)
    copy, dropped = rewritten(content + VIDEO)
    assert (SECRET in copy, dropped) == (False, ("motion video",))
    assert_same_pictures(content, copy)
    assert rewritten(content).dropped == ()
    assert rewritten(content + VIDEO, keep_private=True) == (content + VIDEO, ())


def test_a_turned_jpeg_keeps_its_data_and_its_tags():
    content = jpeg_with(exif=exif_of({274: 6}), dpi=(100, 200))
    copy = rewritten(content).content
    assert copy.endswith(content[content.index(b"\xff\xdb") :])
    assert (opened(copy).getexif()[274], opened(copy).getexif()[282]) == (6, 100)
    assert opened(rewritten(content, "PNG").content).info["dpi"] == pytest.approx((200, 100), 0.01)


ISO = segment(0xE2, b"urn:iso:std:iso:ts:21496:-1\0\0\0\0\0")
GAIN_MAPS = {
    "Ultra HDR": ('hdrgm:Version="1.0"', 'hdrgm:Version="1.0" hdrgm:GainMapMax="2.5"', b"", b"2.5"),
    "Apple": ("", f'apdi:AuxiliaryImageType="{xmp.APPLE_GAIN_MAP}"', b"", b"hdrgainmap"),
    "ISO": ("", "", ISO, ISO),
}


@pytest.mark.parametrize("kind", GAIN_MAPS)
def test_a_gain_map_stays_or_is_named(kind):
    own, figures, extra, mark = GAIN_MAPS[kind]
    gain_map = FRAMES[1].convert("L").resize((16, 12))
    second = jpeg_with(extra, image=gain_map, xmp=xmp_of("", f'{figures} a:b="{SECRET.decode()}"'))
    content = jpeg_with(extra, xmp=xmp_of("", own)) + second + VIDEO
    copy, dropped = rewritten(content)
    assert (SECRET in copy, dropped) == (False, ("motion video",))
    start = copy.rindex(b"\xff\xd8\xff")
    assert mark in copy[start:]
    assert opened(copy[start:]).tobytes() == opened(second).tobytes()
    header = copy.index(b"MPF\0") + 4
    listed = [(each["Size"], each["DataOffset"]) for each in opened(copy)._getmp()[0xB002]]
    assert listed == [(start, 0), (len(copy) - start, start - header)]
    assert not own or f'Item:Length="{len(copy) - start}"'.encode() in copy
    assert rewritten(content, "PNG").dropped == ("HDR", "motion video")


def test_apples_headroom_stays_without_the_rest_of_its_note():
    entries = struct.pack(">HHHIIHHIII", 2, 11, 2, len(SECRET), 52, 33, 10, 1, 44, 0)
    note = b"Apple iOS\0\0\1MM" + entries + struct.pack(">ii", 101, 100) + SECRET
    copy = rewritten(jpeg_with(exif=exif_of({IFD.Exif: {Base.MakerNote: note}}))).content
    kept = opened(copy).getexif().get_ifd(IFD.Exif)[Base.MakerNote]
    assert kept[14:] == struct.pack(">HHHIIIii", 1, 33, 10, 1, 32, 0, 101, 100)


@pytest.mark.parametrize(
    ("role", "left_alone", "converted"),
    [
        (xmp.APPLE_GAIN_MAP.encode(), (), ("HDR",)),
        (b"urn:mpeg:hevc:2015:auxid:2", ("depth map",), ("depth map",)),
    ],
)
def test_a_heics_auxiliary_pictures(role, left_alone, converted):
    def add(index):
        main = index.items[index.primary]
        purpose = boxes.Property(b"auxC", bytes(4) + role + b"\0", True)
        index.items[50] = replace(main, properties=[*main.properties, purpose], hidden=True)
        index.references.append(boxes.Link(b"auxl", 50, [index.primary]))

    content = heif_with(add)
    copy, dropped = rewritten(content)
    assert (dropped, role in copy) == (left_alone, not left_alone)
    assert rewritten(content, "JPEG").dropped == converted


def test_a_second_eye_is_no_page():
    def pair(index):
        index.groups.append(boxes.Link(b"ster", 50, sorted(index.items)))

    two = {"save_all": True, "append_images": [FRAMES[1]]}
    stereo, album = heif_with(pair, **two), encoded(PICTURE, "HEIF", primary_index=1, **two)
    assert len(scube.read_image(stereo).frames) == 1
    assert_same_pictures(album, rewritten(album).content)
    assert_same_pictures(album, rewritten(album, "TIFF").content)
    for content in (stereo, album, encoded(PICTURE, "MPO", **two)):
        assert rewritten(content, "PNG").dropped == ("other pictures",)
    assert np.array_equal(scube.read_pixels(album), opened(album))


@pytest.mark.parametrize("format", FORMATS)
def test_other_frames_are_never_written_from_the_source(format):
    photo = scube.read_image(encoded(PICTURE, format))
    cropped = replace(photo, frames=(Frame(photo.frames[0].pixels[:20, :30]),))
    assert opened(encode_image(cropped, format, untouched=True).content).size == (30, 20)
    with pytest.raises(ValueError, match="read-only"):
        photo.frames[0].pixels[0] = 0


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF", "BMP", "HEIF"])
def test_a_picture_that_had_no_loss_gets_none(format):
    noise = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    assert np.array_equal(scube.read_pixels(rewritten(noise, format).content), noise)


NAMES = "<rdf:Seq><rdf:li>Zoë</rdf:li><rdf:li>Bo &amp; Co</rdf:li></rdf:Seq>"
CREDIT = xmp_of(f"<dc:creator>{NAMES}</dc:creator>", 'dc:rights="© Studio"')
IPTC = iptc_of(creator="Zoë; Bo & Co".encode("cp1252"), city=SECRET, rights="© Studio".encode())


def extended_xmp():
    lead = b"http://ns.adobe.com/xmp/extension/\0" + b"0" * 32 + len(CREDIT).to_bytes(4)
    return [segment(0xE1, lead + at.to_bytes(4) + CREDIT[at : at + 200]) for at in (200, 0)]


def raw_profile(name, data):
    text = f"\n{name} profile\n{len(data):8}\n{data.hex()}\n".encode()
    return chunk(b"zTXt", f"Raw profile type {name}\0\0".encode() + zlib.compress(text))


CREDITS = {
    "XMP behind blank EXIF": lambda: jpeg_with(xmp=CREDIT, exif=exif_of({33432: "  ", 315: ""})),
    "another prefix": lambda: jpeg_with(xmp=CREDIT.replace(b"dc:", b"n:").replace(b":dc", b":n")),
    "a bare ampersand": lambda: jpeg_with(xmp=CREDIT.replace(b"&amp;", b"&")),
    "extended XMP": lambda: jpeg_with(*extended_xmp()),
    "IPTC": lambda: jpeg_with(segment(0xED, b"Photoshop 3.0\0" + photoshop_of(IPTC))),
    "Windows, and an editor's notice": lambda: jpeg_with(
        exif=exif_of(
            {
                315: "Zoë".encode(),
                40093: "Bo & Co\0".encode("utf-16-le"),
                33432: " \0© Studio".encode(),
            }
        )
    ),
    "a comment": lambda: encoded(PICTURE, "GIF", comment="Author: Zoë; Bo & Co\n© Studio\nSECRET"),
    "old XMP": lambda: jpeg_with(xmp=CREDIT.replace(b"dc:creator", b"pdf:Author")),
    "PNG text at the end": lambda: png_with(
        chunk(b"tEXt", "Author\0Zoë; Bo & Co".encode("latin-1")),
        chunk(b"iTXt", "Copyright\0\0\0en\0\0© Studio".encode()),
        at=-12,
    ),
    "ImageMagick's PNG": lambda: png_with(raw_profile("8bim", photoshop_of(IPTC))),
    "TIFF's second page": lambda: tiff_of((PICTURE, {254: 1}), (PICTURE, {33723: IPTC})),
    "HEIC": lambda: encoded(PICTURE, "HEIF", xmp=CREDIT),
}
EXPECTED = {"dc:creator": ["Zoë", "Bo & Co"], "dc:rights": ["© Studio"]}


@pytest.mark.parametrize("place", CREDITS)
def test_credit_is_found_anywhere(place):
    content = CREDITS[place]()
    exif = opened(rewritten(content, "WEBP").content).getexif()
    found = [exif[tag].encode("latin-1").decode() for tag in (Base.Artist, Base.Copyright)]
    assert found == ["Zoë; Bo & Co", "© Studio"]
    copy = rewritten(content).content
    assert scube.read_image(copy).metadata.properties == EXPECTED
    assert b"SECRET" not in copy


@pytest.mark.parametrize("open_it", [bytes, opened])
def test_credit_in_a_comment_is_found_however_it_is_put(open_it):
    content = jpeg_with(comment="photo by Zoë\nCREATOR: gd-jpeg\nStudio (c) 2020\nSECRET".encode())
    found = scube.read_image(open_it(content)).metadata.properties
    assert found == {"dc:creator": ["Zoë"], "dc:rights": ["Studio (c) 2020"]}


def test_a_comments_credit_ends_at_a_coordinate():
    content = jpeg_with(
        comment='© 1.2.2020 Studio 52.3702,4.8952\n{"at": 52.3702, "copyright": 0}'.encode()
    )
    found = scube.read_image(rewritten(content).content).metadata.properties
    assert found == {"dc:rights": ["© 1.2.2020 Studio"]}


USER_COMMENTS = {
    "ASCII": lambda text: {IFD.Exif: {Base.UserComment: b"ASCII\0\0\0" + text.encode()}},
    "little": lambda text: {IFD.Exif: {Base.UserComment: b"UNICODE\0" + text.encode("utf-16")}},
    "big": lambda text: {IFD.Exif: {Base.UserComment: b"UNICODE\0" + text.encode("utf-16-be")}},
    "Windows": lambda text: {Base.XPComment: f"{text}\0".encode("utf-16-le")},
}


@pytest.mark.parametrize("form", USER_COMMENTS)
@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("(C) ZOE O'NEILL 2012     ", {"dc:rights": ["(C) ZOE O'NEILL 2012"]}),
        (
            "© 2019-2021, Zoë van Dam. All rights reserved",
            {"dc:rights": ["© 2019-2021, Zoë van Dam"]},
        ),
        ("Photo by Zoë, Elm Street 12; SECRET", {"dc:creator": ["Zoë"]}),
        ("Photo by Zoë in Leiden", {}),
        ("© Zoë 12 Elm Street", {}),
        ("a castle, Negative prompt: copyright mark", {}),
    ],
)
def test_a_user_comment_gives_only_a_name_and_years(form, comment, expected):
    copy = rewritten(jpeg_with(exif=exif_of(USER_COMMENTS[form](comment)))).content
    assert scube.read_image(copy).metadata.properties == expected
    assert not opened(copy).getexif().get_ifd(IFD.Exif)


@pytest.mark.parametrize("format", FORMATS)
def test_credit_reaches_every_format_or_is_named(format):
    content, dropped = rewritten(encoded(PICTURE.convert("L"), "WEBP", xmp=CREDIT), format)
    expected = ({}, ("credit",)) if format == "BMP" else (EXPECTED, ())
    assert (scube.read_image(content).metadata.properties, dropped) == expected


def test_a_very_long_caption_still_fits_a_jpeg():
    content = encoded(Image.new("RGB", (8, 8)), "PNG", exif=exif_of({270: "a" * 99_000}))
    assert opened(rewritten(content, "JPEG").content).getexif()[270].startswith("aaa")


@pytest.mark.parametrize("format", ["HEIF", "AVIF"])
def test_an_iso_gain_map_stays_with_its_picture(format):
    def add(index):
        main = index.items[index.primary]
        size = [each for each in main.properties if each.kind == b"ispe"]
        index.items[50] = replace(main, hidden=True)
        index.items[51] = boxes.Item(b"tmap", bytes(5) + b"figures", properties=size)
        index.references.append(boxes.Link(b"dimg", 51, [index.primary, 50]))
        index.groups.append(boxes.Link(b"altr", 52, [51, index.primary]))

    content = heif_with(add, format)
    assert rewritten(content) == (content, ())
    assert rewritten(content, "JPEG").dropped == ("HDR",)


def test_an_avifs_crop_is_applied_and_kept():
    def crop(index):
        window = struct.pack(">8i", 32, 1, 20, 1, -16, 1, -14, 1)
        index.items[index.primary].properties.append(boxes.Property(b"clap", window, True))

    whole, content = encoded(PICTURE, "AVIF"), heif_with(crop, "AVIF")
    assert np.array_equal(scube.read_pixels(content), scube.read_pixels(whole)[:20, :32])
    assert_same_pictures(content, rewritten(content).content)
