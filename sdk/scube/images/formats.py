"""The file formats that scube reads and writes, and what each can hold."""

from functools import cache

from scube.errors import require

SUFFIXES = {
    **dict.fromkeys((".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"), "JPEG"),
    **dict.fromkeys((".png", ".apng"), "PNG"),
    **dict.fromkeys((".avif", ".avifs"), "AVIF"),
    **dict.fromkeys((".tif", ".tiff"), "TIFF"),
    **dict.fromkeys((".heic", ".heif", ".hif"), "HEIF"),
    ".webp": "WEBP",
    ".gif": "GIF",
    ".bmp": "BMP",
}

WITH_ALPHA = frozenset({"PNG", "WEBP", "AVIF", "TIFF", "HEIF", "GIF"})
WITH_ANIMATION = frozenset({"PNG", "WEBP", "AVIF", "GIF"})
WITH_PAGES = frozenset({"TIFF", "HEIF"})


@cache
def enable_heif() -> None:
    require("pillow_heif", "heic").register_heif_opener()
