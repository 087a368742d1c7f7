"""The commands that work on photos."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

import scube
from scube.cli import options
from scube.cli.options import build_pipeline, given, seed_choices
from scube.cli.output import emit, fail, note
from scube.errors import require
from scube.files import refuse_existing, write_bytes
from scube.progress import progress

if TYPE_CHECKING:
    from PIL.Image import Image

app = typer.Typer()


@app.command()
def enhance(
    inputs: options.Inputs,
    output: Annotated[
        str, Option("--output", "-o", metavar="OUT", help="A file, or a folder to mirror into.")
    ],
    sheet: Annotated[
        bool, Option("--sheet", help="Write the original beside the top candidates instead.")
    ] = False,
    top: Annotated[int | None, Option(help="How many seeds to try.  [default: 3]")] = None,
    min_fidelity: options.MinFidelity = None,
    min_gain: Annotated[
        float | None,
        Option(help="The predicted gain that a change needs.  [default: the scorer's]"),
    ] = None,
    keep_colours: options.KeepColours = False,
    protect: options.Protect = None,
    seeds: options.Seeds = None,
    scorers: options.Scorers = None,
    goal: options.Goal = "raise",
    stylizer: options.Stylizer = None,
    selector: options.Selector = None,
    saliency: options.Saliency = None,
    overwrite: options.Overwrite = False,
    keep_private: options.KeepPrivate = False,
    report: options.Report = None,
    scheduler: options.Scheduler = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Make photos more memorable. One that nothing improves is left alone.

    If a folder's run is interrupted, the same command carries on.
    """
    from scube.batch.run import FIGURES, figures_of
    from scube.render.sheets import candidates_sheet

    pipeline = build_pipeline(
        scorers,
        seeds,
        goal=goal,
        stylizer=stylizer,
        selector=selector,
        saliency=saliency,
        device=device,
        threads=threads,
    )
    settings = given(top=top, min_fidelity=min_fidelity, min_gain=min_gain, protect=protect)
    settings["keep_colours"] = keep_colours
    if selector and not pipeline.selector_applies:
        note(f"{selector} was fitted for another scorer or goal, so every seed is tried")
    if not sheet:
        records: Iterable[dict[str, Any]] = scube.enhance_files(
            inputs,
            output,
            pipeline=pipeline,
            overwrite=overwrite,
            keep_private=keep_private,
            scheduler=scheduler,
            **settings,
        )
    elif len(inputs) > 1 or inputs[0].is_dir():
        raise scube.InputError("--sheet takes one photo")
    else:
        result = pipeline.enhance(inputs[0], **settings)
        save_picture(candidates_sheet(result), Path(output), overwrite)
        records = [{"file": str(inputs[0]), "output": output, **figures_of(result)}]
    _show(records, _describe, as_json, report, ["file", "output", *FIGURES], overwrite)


@app.command()
def score(
    inputs: options.Inputs,
    scorers: options.Scorers = None,
    report: options.Report = None,
    overwrite: options.Overwrite = False,
    scheduler: options.Scheduler = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Predict each photo's memorability, from 0 to 1."""
    pipeline = build_pipeline(scorers, device=device, threads=threads)
    records = scube.score_files(inputs, pipeline=pipeline, scheduler=scheduler)
    _show(records, "{score:.3f}  {file}".format_map, as_json, report, ["file", "score"], overwrite)


@app.command()
def rank(
    file: options.File,
    top: Annotated[int | None, Option(min=1, help="Show only this many.")] = None,
    seeds: options.Seeds = None,
    scorers: options.Scorers = None,
    goal: options.Goal = "raise",
    stylizer: options.Stylizer = None,
    selector: options.Selector = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """List the seeds by the gain that each is predicted to bring this photo."""
    pipeline = build_pipeline(
        scorers, seeds, goal=goal, stylizer=stylizer, selector=selector, device=device
    )
    for ranked in pipeline.rank(file)[:top]:
        emit(ranked._asdict(), f"{ranked.gain:+.3f}  {ranked.seed}", as_json)


@app.command()
def stylize(
    file: options.File,
    seed: Annotated[str, Option(metavar="NAME", help="One of `scube seeds`.")],
    output: options.Output,
    strength: Annotated[float, Option(help="From 0, the photo, to 1.")] = 1.0,
    keep_colours: options.KeepColours = False,
    protect: options.Protect = None,
    seeds: options.Seeds = None,
    stylizer: options.Stylizer = None,
    saliency: options.Saliency = None,
    overwrite: options.Overwrite = False,
    keep_private: options.KeepPrivate = False,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Apply one seed."""
    from scube.batch.run import figures_of

    pipeline = build_pipeline(None, seeds, stylizer=stylizer, saliency=saliency, device=device)
    result = pipeline.apply(file, seed, strength, keep_colours=keep_colours, protect=protect)
    if not overwrite:
        refuse_existing(output)
    result.save(output, overwrite=overwrite, keep_private=keep_private)
    record = {"file": str(file), "output": str(output), **figures_of(result)}
    emit(record, _describe(record), as_json)


@app.command()
def saliency(
    file: options.File,
    output: options.Output,
    model: options.Saliency = None,
    overlay: Annotated[bool, Option("--overlay", help="Draw it as heat over the photo.")] = False,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Draw where people look."""
    from scube.render.drawing import grey_map, heat_overlay

    photo = scube.read_image(file)
    values = build_pipeline(saliency=model, device=device).saliency(photo)
    save_picture(
        heat_overlay(photo.image, values) if overlay else grey_map(values), output, overwrite
    )
    emit({"file": str(file), "output": str(output)}, f"{file} -> {output}", as_json)


@app.command()
def explain(
    file: options.File,
    output: Annotated[
        Path | None, Option("--output", "-o", help="[default: FILE's name, with -explained.png]")
    ] = None,
    scorers: options.Scorers = None,
    saliency: options.Saliency = None,
    overwrite: options.Overwrite = False,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Draw where people look, and which regions raise or lower the score."""
    explanation = build_pipeline(scorers, saliency=saliency, device=device).explain(file)
    output = output or Path(f"{file.stem}-explained.png")
    save_picture(explanation.image, output, overwrite)
    record = {"file": str(file), "output": str(output), "score": explanation.score}
    emit(record, f"{file} -> {output}", as_json)


@app.command()
def studio(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    browser: Annotated[bool, Option(help="Open the page in the browser.")] = True,
    seeds: options.Seeds = None,
    device: options.Device = "auto",
) -> None:
    """Choose among the best seeds for a photo, on a local page (the studio extra)."""
    require("scube_studio.server", "studio").serve(port, browser, seed_choices(seeds), device)


def save_picture(picture: "Image", output: Path, overwrite: bool) -> None:
    from scube.images.write import write_image

    if not overwrite:
        refuse_existing(output)
    write_image(scube.read_image(picture), output)


def _describe(record: dict[str, Any]) -> str:
    if record["seed"] is None:
        change = "left alone, as no seed gains enough; predicted score {score_before:.3f}"
    else:
        change = (
            "{seed} at strength {strength:.2f}; predicted score {score_before:.3f} -> "
            "{score_after:.3f}, content kept {fidelity:.2f}"
        )
    return f"{{file}} -> {{output}}: {change}".format_map(record)


def _show(
    records: Iterable[dict[str, Any]],
    describe: Callable[[dict[str, Any]], str],
    as_json: bool,
    report: Path | None,
    columns: Sequence[str],
    overwrite: bool,
) -> None:
    """Print each record as it comes. The exit status is 1 if any file failed."""
    from scube.batch.report import csv_report

    header = csv_report([], [*columns, "error"])
    # A resumed run rewrites its own report; any other file needs --overwrite.
    if (
        report
        and not overwrite
        and not (report.is_file() and report.read_bytes().startswith(header))
    ):
        refuse_existing(report)
    kept, failed = [], False
    for record in progress(records, "Photos"):
        if "error" in record:
            failed = True
            fail(
                record["error"]
                if record["file"] in record["error"]
                else "{file}: {error}".format_map(record)
            )
        if as_json or "error" not in record:
            emit(record, "" if as_json else describe(record), as_json)
        if report:
            kept.append(record)
    if report:
        write_bytes(report, csv_report(kept, [*columns, "error"]))
    if failed:
        raise typer.Exit(1)
