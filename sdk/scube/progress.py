"""Progress on stderr, for commands and trainers. The SDK's own calls never print."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized

_LOG_EVERY_SECONDS = 30


def progress[T](items: Iterable[T], title: str, total: int | None = None) -> Iterator[T]:
    """A bar on a terminal; in a log, a line every half minute."""
    if isinstance(items, Sized):
        total = len(items)
    if sys.stderr.isatty() and total != 1:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        console = Console(stderr=True, soft_wrap=True)
        with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
            yield from bar.track(items, total, description=escape(title))
        return
    logged = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - logged > _LOG_EVERY_SECONDS:
            print(f"{title}: {done} of {total}", file=sys.stderr, flush=True)
            logged = time.monotonic()
