"""The commands that edit photos: `enhance`, `rank` and `stylize`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import scube
from scube.cli import options
from scube.cli.options import build_pipeline, given
from scube.cli.output import emit, emit_records, note, save_picture
from scube.cli.photos.shared import Entries, open_report
from scube.files import refuse_existing

Quality = Annotated[
    int | None, Option(min=1, max=100, help="For JPEG, WebP, AVIF and HEIC.  [default: high]")
]


def enhance(
    inputs: Entries,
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
    quality: Quality = None,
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
    columns = ["file", "output", *FIGURES, "dropped"]
    if report and Path(output).resolve() == report.resolve():
        raise scube.OutputError(f"{report} is the output; give the report another name")
    if sheet:
        if len(inputs) > 1 or Path(inputs[0]).is_dir():
            raise scube.InputError("--sheet takes one photo")
        table = open_report(report, columns, inputs, overwrite)
        result = pipeline.enhance(inputs[0], **settings)
        save_picture(candidates_sheet(result), Path(output), overwrite, Path(inputs[0]))
        record = {"file": inputs[0], "output": output, **figures_of(result)}
        emit_records([record], _describe, as_json, table)
        return
    records = scube.enhance_files(
        inputs,
        output,
        pipeline=pipeline,
        overwrite=overwrite,
        keep_private=keep_private,
        quality=quality,
        scheduler=scheduler,
        **settings,
    )
    table = open_report(report, columns, records.files, overwrite)
    emit_records(records, _describe, as_json, table)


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


def _describe(record: dict[str, Any]) -> str:
    if record["seed"] is None:
        change = "left alone, as no seed gains enough; predicted score {score_before:.3f}"
    else:
        change = (
            "{seed} at strength {strength:.2f}; predicted score {score_before:.3f} -> "
            "{score_after:.3f}, content kept {fidelity:.2f}"
        )
    line = f"{{file}} -> {{output}}: {change}".format_map(record)
    if record.get("dropped"):
        line += f"; dropped: {', '.join(record['dropped'])}"
    return line
