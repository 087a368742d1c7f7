"""The credit in a comment. A comment can say anything, such as where the photographer lives."""

import re
from collections.abc import Iterator

from scube.images.xmp import CREATOR, RIGHTS

_BYLINE = re.compile(r"(?:(?:author|artist|photographer):|photo(?:graph)? by\b:?)(.*)", re.I)
_NOTICE = re.compile(r"\bcopyright\b|©|\(c\)", re.I)
_COORDINATE = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d{3}|°|\.\d+ ?[NS]\b)")

_CLAUSE_END = re.compile(r"[\0\r\n;|]|(?<!\d),|\.? *all rights reserved", re.I)
_MARKS_AND_YEARS = re.compile(rf"{_NOTICE.pattern}|\b(?:19|20)\d\d\b[-,]?|[:.'-]", re.I)
_PARTICLES = {"&", "and", "by", "da", "de", "del", "den", "der", "di", "la", "le", "van", "von"}
_LONGEST_NAME = 4


def credit_in(comment: str) -> Iterator[tuple[str, str]]:
    """Its bylines and notices, each after the name of its XMP property."""
    for whole in comment.splitlines():
        line = _COORDINATE.split(whole)[0].strip()
        if byline := _BYLINE.match(line):
            yield CREATOR, byline[1]
        elif _NOTICE.search(line):
            yield RIGHTS, line.removeprefix("Copyright:")


def bare_credit_in(comment: str) -> Iterator[tuple[str, str]]:
    """Those that hold only a name and years, for fields that apps fill with places and prompts."""
    for name, text in credit_in(_CLAUSE_END.sub("\n", comment)):
        words = [each for each in _MARKS_AND_YEARS.sub("", text).split() if each not in _PARTICLES]
        if 0 < len(words) <= _LONGEST_NAME and all(w.isalpha() and w[0].isupper() for w in words):
            yield name, text
