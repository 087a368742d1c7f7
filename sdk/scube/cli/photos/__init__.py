"""The commands that work on photos."""

import typer

from scube.cli.photos import audit, compare, enhance, explain, score, studio

app = typer.Typer()
for command in (
    enhance.enhance,
    score.score,
    compare.compare,
    audit.audit,
    enhance.rank,
    enhance.stylize,
    explain.saliency,
    explain.explain,
    studio.studio,
):
    app.command()(command)
