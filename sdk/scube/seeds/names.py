"""Names that are safe in file names and on command lines."""

import re
import unicodedata


def slug(text: str) -> str:
    """Lower-case words joined by hyphens, as in `cafe-terrace-at-night`."""
    letters = unicodedata.normalize("NFKD", text)
    plain = "".join(each for each in letters if not unicodedata.combining(each) and each != "'")
    return re.sub(r"[\W_]+", "-", plain.lower()).strip("-") or "seed"
