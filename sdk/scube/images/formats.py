"""The file formats that scube reads and writes, and what each can hold."""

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
RAW_SUFFIXES = frozenset({
    ".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".gpr", ".iiq", ".k25",
    ".kdc", ".mef", ".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl",
    ".sr2", ".srf", ".srw", ".x3f",
})  # fmt: skip

WITH_ALPHA = frozenset({"PNG", "WEBP", "AVIF", "TIFF", "HEIF", "GIF"})
WITH_ANIMATION = frozenset({"PNG", "WEBP", "AVIF", "GIF"})
WITH_PAGES = frozenset({"TIFF", "HEIF"})


class Refused(Exception):
    """A sound file that scube doesn't read. The message gives the cause and the remedy."""
