"""The commands that list and add seeds, list plugins, and check the installation."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import scube
from scube.cli import options
from scube.cli.options import build_pipeline, given
from scube.cli.output import emit, save_picture

app = typer.Typer()
seeds_app = typer.Typer()
app.add_typer(seeds_app, name="seeds")


@seeds_app.callback(invoke_without_command=True)
def seeds(
    context: typer.Context,
    seeds: options.Seeds = None,
    preview: Annotated[
        Path | None, Option(metavar="PHOTO", help="Draw every seed on this photo.")
    ] = None,
    output: Annotated[Path, Option("--output", "-o", help="The preview.")] = Path("seeds.jpg"),
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """List the seeds, preview them, or add your own."""
    from scube.render.sheets import seeds_sheet

    if context.invoked_subcommand:
        return
    if preview:
        save_picture(
            seeds_sheet(build_pipeline(seeds=seeds or ["all"]), preview), output, overwrite, preview
        )
        emit({"file": str(preview), "output": str(output)}, f"{preview} -> {output}", as_json)
        return
    for seed in build_pipeline(seeds=seeds).seeds if seeds else scube.default_registry().seeds():
        credit = {"artist": None, "title": None, **seed.credit}
        record = {**credit, "name": seed.name, "stylizer": seed.stylizer, "tags": list(seed.tags)}
        described = ", ".join(filter(None, [credit["artist"], credit["title"]]))
        emit(record, f"{seed.name:46}{described}  [{', '.join(seed.tags)}]", as_json)


@seeds_app.command()
def add(
    source: Annotated[
        Path, Argument(help="A painting or brand image, a .cube LUT, or an .onnx model.")
    ],
    pack: Annotated[Path, Option(help="The seed pack; it is made if need be.")] = Path("my-seeds"),
    name: Annotated[str | None, Option(help="[default: from the file's name]")] = None,
    stylizer: Annotated[
        str | None, Option(metavar="NAME", help="The stylizer that makes the seed.")
    ] = None,
    artist: Annotated[str | None, Option(help="For the credit.")] = None,
    title: Annotated[str | None, Option(help="For the credit.")] = None,
    tags: Annotated[list[str] | None, Option("--tag", help="A word to select it by.")] = None,
    refine: Annotated[
        Path | None,
        Option(metavar="PHOTOS", help="Tune it on these photos. A painting needs the train extra."),
    ] = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Make a seed. Use it with `scube enhance --seeds PACK`."""
    seed = scube.add_seed(
        pack,
        source,
        name=name,
        stylizer=stylizer,
        tags=tags or (),
        credit=given(artist=artist, title=title),
        refine=refine,
        overwrite=overwrite,
    )
    emit(
        {"name": seed.name, "pack": str(pack)},
        f"Added {seed.name}. To let it compete, use: --seeds default --seeds {pack}",
        as_json,
    )


@app.command()
def plugins(as_json: options.Json = False) -> None:
    """List the plugins, with the error of any that failed to load."""
    registry = scube.default_registry()
    entries = registry.entries()
    for entry in entries:
        if entry.kind != "seed":
            record = {"name": entry.name, "kind": entry.kind, "source": entry.source}
            emit(record, f"{entry.kind:10}{entry.name:18} {entry.source}", as_json)
    sources = [entry.source for entry in entries if entry.kind == "seed"]
    for source in dict.fromkeys(sources):
        record = {"name": source, "kind": "seeds", "source": source}
        emit(record, f"{'seeds':10}{sources.count(source):<18} {source}", as_json)
    for source, error in registry.faults().items():
        record = {"name": source, "kind": "broken", "error": error}
        emit(record, f"{'broken':10}{source}: {error}", as_json)


@app.command()
def doctor(as_json: options.Json = False) -> None:
    """Check the installation, and say how to repair it."""
    from scube.runtime.doctor import findings

    found = list(findings())
    for each in found:
        emit(each._asdict(), f"{'ok ' if each.ok else 'BAD'} {each.name:24} {each.detail}", as_json)
    if not all(each.ok for each in found):
        raise typer.Exit(1)
