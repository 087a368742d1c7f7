"""What commands print. Results go to stdout; errors and progress go to stderr."""

import json
from collections.abc import Mapping
from typing import Any

import typer


def printable(text: str) -> str:
    """File and seed names stay text: they can't break a line or steer the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def emit(record: Mapping[str, Any], text: str, as_json: bool) -> None:
    typer.echo(json.dumps(record) if as_json else printable(text))


def note(text: str) -> None:
    typer.echo(printable(text), err=True)


def fail(message: str) -> None:
    note(f"error: {message}")
