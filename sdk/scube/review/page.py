"""An audit as one HTML page, with no script and nothing to fetch."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scube.review.audit import Audit, Rated, Shown

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_BARS = 50


def audit_page(audit: Audit) -> str:
    style = files("scube.review").joinpath("page.css").read_text("utf-8")
    title = f"Memorability of {_counted(len(audit.photos), 'photo')}"
    ranking = (
        [
            each.name,
            f"{each.score:.3f}",
            each.percentile,
            "" if each.familiar is not False else "yes",
        ]
        for each in audit.photos
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{title}</title>
<style>{style}</style>
<h1>{title}</h1>
<p class="faint">Made with scube. Scores and gains are a model's predictions, from 0 to 1. A
percentile is the share of these photos that score lower.</p>
{_spread(audit)}
<h2>The weakest</h2>
<p class="faint">Run a command in the folder that holds the photos.</p>
<div class="cards wide">{"".join(map(_card, audit.weakest))}</div>
{"<h2>The strongest</h2>" if audit.strongest else ""}
<div class="cards">{"".join(map(_card, audit.strongest))}</div>
{_table("All photos, weakest first", ["Photo", "Score", "Percentile", "Unfamiliar"], ranking)}
{_table("Files that couldn't be scored", ["File", "Why"], audit.failed) if audit.failed else ""}
</html>
"""


def _spread(audit: Audit) -> str:
    scores = [each.score for each in audit.photos]
    low, median, high = np.percentile(scores, [25, 50, 75])
    counts, edges = np.histogram(scores, _BARS, (0, 1))
    bars = "".join(
        f'<div style="height:{max(2 * (count > 0), 100 * count / counts.max()):.0f}%" '
        f'title="{edge:.2f} to {edge + 1 / _BARS:.2f}: {_counted(count, "photo")}"></div>'
        for count, edge in zip(counts.tolist(), edges, strict=False)
    )
    words = (
        f"Scores run from {scores[0]:.2f} to {scores[-1]:.2f}. The median is {median:.2f}, and the "
        f"middle half lie between {low:.2f} and {high:.2f}."
    )
    if unfamiliar := sum(each.familiar is False for each in audit.photos):
        words += (
            f" The scorer is unfamiliar with {_counted(unfamiliar, 'picture')}, as it learned from "
            "ordinary photos. Trust those scores less."
        )
    if audit.failed:
        words += f" {_counted(len(audit.failed), 'file')} couldn't be scored; see the list below."
    return f"""<h2>The spread of scores</h2>
<p>{words}</p>
<div class="spread" role="img" aria-label="A histogram of the scores">{bars}</div>
<div class="axis faint"><span>0, forgotten</span><span>0.5</span><span>remembered, 1</span></div>"""


def _card(shown: Shown) -> str:
    pictures, advice = _figure(shown.thumbnail, shown.photo.name), ""
    if edit := shown.suggestion:
        pictures += _figure(edit.thumbnail, "The suggested edit")
        advice = (
            f"<p>Suggested: {escape(edit.seed)} at strength {edit.strength:.2f}, for a predicted "
            f"score of {edit.score:.3f}.</p><code>{escape(edit.command)}</code>"
        )
    elif shown.note:
        advice = f"<p>{escape(shown.note)}</p>"
    return f"""
<article><div class="pictures">{pictures}</div>
<h3><bdi>{escape(shown.photo.name)}</bdi></h3>
<p>{_standing(shown.photo, shown.flags)}</p>{advice}</article>"""


def _standing(photo: Rated, flags: Iterable[str]) -> str:
    marks = ", ".join([*flags, "unfamiliar"] if photo.familiar is False else flags)
    standing = f"Score {photo.score:.3f}, percentile {photo.percentile}"
    return f'{standing} <span class="flag">{marks}</span>' if marks else standing


def _figure(jpeg: bytes, description: str) -> str:
    source = f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
    return f'<figure><img alt="{escape(description)}" src="{source}"></figure>' if jpeg else ""


def _table(title: str, columns: list[str], rows: Iterable[Iterable[object]]) -> str:
    head = "".join(f"<th>{column}" for column in columns)
    body = "\n".join("<tr>" + "".join(f"<td>{escape(str(c))}" for c in row) for row in rows)
    return (
        f"<details><summary>{title}</summary>"
        f"<table><thead><tr>{head}<tbody>\n{body}</table></details>"
    )


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
