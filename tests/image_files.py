"""Builds the odd files that cameras and editors write, without scube's own writers."""

import struct
import zlib
from io import BytesIO

import numpy as np
import pillow_heif
from helpers import encoded
from PIL import Image, ImageCms

import scube
from scube.images.write import encode_image
from scube.testing import sample_picture

pillow_heif.register_heif_opener()

PICTURE = Image.fromarray(sample_picture(48, 64))
FRAMES = [Image.fromarray(sample_picture(48, 64, number)) for number in range(3)]
SECRET = b"SECRET 52.1N 4.3E"
VIDEO = b"\0\0\0\x10ftypmp42\0\0\0\0\0\0\0\x19moov" + SECRET
P3_COLORANTS = [(0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)]


def rewritten(content, format=None, **options):
    """What scube writes for a photo that it leaves alone."""
    photo = scube.read_image(content)
    return encode_image(photo, format or photo.format, untouched=True, **options)


def opened(content):
    return Image.open(BytesIO(content))


def exif_of(tags):
    exif = Image.Exif()
    exif.update(tags)
    return exif.tobytes()


def xmp_of(body="", attributes=""):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" {attributes}>{body}'
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def profile_of(colorants=(), curve=None):
    """LittleCMS's sRGB profile, with other colorants or another curve."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for name, values in zip((b"rXYZ", b"gXYZ", b"bXYZ"), colorants, strict=False):
        (place,) = struct.unpack_from(">I", profile, profile.index(name) + 4)
        struct.pack_into(">3i", profile, place + 8, *(round(each * 65536) for each in values))
    if curve:
        for name in (b"rTRC", b"gTRC", b"bTRC"):
            struct.pack_into(">II", profile, profile.index(name) + 4, len(profile), len(curve))
        profile += curve + bytes(-len(curve) % 4)
        profile[:4] = len(profile).to_bytes(4)
    return bytes(profile)


def segment(marker, body):
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body


def jpeg_with(*segments, image=PICTURE, **options):
    content = encoded(image, "JPEG", **options)
    return content[:20] + b"".join(segments) + content[20:]


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png_with(*chunks, image=PICTURE, at=33):
    content = encoded(image, "PNG")
    return content[:at] + b"".join(chunks) + content[at:]


def deep_png(values, *chunks):
    height, width, channels = values.shape
    header = struct.pack(">IIBB3x", width, height, 16, {1: 0, 2: 4, 3: 2, 4: 6}[channels])
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in values))
    parts = [chunk(b"IHDR", header), *chunks, chunk(b"IDAT", rows), chunk(b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(parts)


def webp_with(kind, body):
    content = encoded(PICTURE, "WEBP", exif=exif_of({271: "Maker"}))
    content += struct.pack("<4sI", kind, len(body)) + body + bytes(len(body) % 2)
    return b"RIFF" + struct.pack("<I", len(content) - 8) + content[8:]


def gif_with(extension):
    return encoded(PICTURE, "GIF")[:-1] + extension + b";"


def bmp_with(colour_type, calibration=bytes(48), tail=b"", image=PICTURE):
    """A file with the V5 header, and `tail` where it says that its profile is."""
    content = encoded(image, "BMP")
    pixels = content[54:]
    header = struct.pack("<I", 124) + content[18:54] + bytes(16) + colour_type + calibration
    header += struct.pack("<4I", 4, 124 + len(pixels), len(tail), 0)
    return struct.pack("<2sI4xI", b"BM", 138 + len(pixels + tail), 138) + header + pixels + tail


def tiff_of(*pages, order="<", nested=False):
    """Each page is (pixels, more tags). With `nested`, the second is a SubIFD of the first."""
    content, following = bytearray(8), 0
    for number, (pixels, more) in reversed([*enumerate(pages)]):
        pixels = np.atleast_3d(pixels)
        height, width, channels = pixels.shape
        data = pixels.astype(pixels.dtype.newbyteorder(order)).tobytes()
        data = zlib.compress(data) if more.get(259) == 8 else data
        tags = {256: width, 257: height, 258: 8 * pixels.itemsize, 259: 1, 277: channels}
        tags |= {262: 2 if channels == 3 else 1, 273: len(content), 279: len(data)} | more
        if nested and number == 0:
            tags[330], following = following, 0
        content += data + bytes(len(data) % 2)
        table = b""
        for tag, value in sorted(tags.items()):
            if isinstance(value, bytes):
                table += struct.pack(order + "HHII", tag, 7, len(value), len(content))
                content += value + bytes(len(value) % 2)
            else:
                table += struct.pack(order + "HHII", tag, 4, 1, value)
        start = len(content)
        content += struct.pack(order + "H", len(tags)) + table + struct.pack(order + "I", following)
        following = start
    content[:8] = struct.pack(order + "2sHI", b"II" if order == "<" else b"MM", 42, following)
    return bytes(content)


def with_code_points(image, format, primaries, transfer):
    options = {"quality": 100, "subsampling": "4:4:4", "save_nclx_profile": True}
    content = encoded(image, format, matrix_coefficients=6, **options)
    at = content.index(b"nclx") + 4
    return content[:at] + struct.pack(">HH", primaries, transfer) + content[at + 4 :]


def iptc_of(**datasets):
    numbers = {"creator": 80, "city": 90, "rights": 116}
    return b"".join(
        struct.pack(">BBBH", 0x1C, 2, numbers[name], len(text)) + text
        for name, text in datasets.items()
    )


def photoshop_of(iptc):
    return b"8BIM\x04\x04\0\0" + len(iptc).to_bytes(4) + iptc + bytes(len(iptc) % 2)
