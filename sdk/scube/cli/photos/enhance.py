"""The commands that edit photos: `enhance`, `rank` and `stylize`."""

from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

import scube
from scube.cli import options
from scube.cli.editing import Editing, with_editing
from scube.cli.options import build_pipeline
from scube.cli.output import emit, emit_records, save_picture
from scube.cli.photos.shared import Entries, open_report
from scube.files import refuse_existing

_COLUMNS = (
    *("file", "output", "seed", "strength", "score_before", "score_after", "fidelity"),
    *("familiar", "reason", "dropped"),
)

Quality = Annotated[
    int | None, Option(min=1, max=100, help="For JPEG, WebP, AVIF and HEIC.  [default: high]")
]


@with_editing
def enhance(
    inputs: Entries,
    output: Annotated[
        str, Option("--output", "-o", metavar="OUT", help="A file, or a folder to mirror into.")
    ],
    aspects: Annotated[
        list[str] | None,
        Option(
            "--aspect",
            metavar="W:H",
            help="Crop to this shape, such as 4:5. Repeat it for several, all with one seed.",
        ),
    ] = None,
    sheet: Annotated[
        bool, Option("--sheet", help="Write the original beside the top candidates instead.")
    ] = False,
    *,
    editing: Editing,
    overwrite: options.Overwrite = False,
    keep_private: options.KeepPrivate = False,
    quality: Quality = None,
    report: options.Report = None,
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
) -> None:
    """Make photos more memorable. One that nothing improves is left alone.

    If a folder's run is interrupted, the same command carries on.
    """
    from scube.render.sheets import candidates_sheet

    pipeline, settings = editing.pipeline(), editing.settings
    columns = [*_COLUMNS, *(["crop", "cut"] if aspects else [])]
    if report and Path(output).resolve() == report.resolve():
        raise scube.OutputError(f"{report} is the output; give the report another name")
    if sheet:
        if len(inputs) > 1 or Path(inputs[0]).is_dir() or len(aspects or []) > 1:
            raise scube.InputError("--sheet takes one photo, and at most one aspect")
        table = open_report(report, columns, inputs, overwrite)
        (result,) = pipeline.reframe(inputs[0], aspects or [None], **settings)
        save_picture(candidates_sheet(result), Path(output), overwrite, Path(inputs[0]))
        record = {"file": inputs[0], "output": output, **result.to_dict()}
        emit_records([record], _describe, as_json, table)
        return
    records = scube.enhance_files(
        inputs,
        output,
        pipeline=pipeline,
        aspect=aspects,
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
    """List the seeds by their predicted gain on a photo."""
    pipeline = build_pipeline(
        scorers, seeds, goal=goal, stylizer=stylizer, selector=selector, device=device
    )
    for ranked in pipeline.rank(file)[:top]:
        emit(ranked._asdict(), f"{ranked.gain:+.3f}  {ranked.seed}", as_json)


def stylize(
    file: options.File,
    output: options.Output,
    seed: Annotated[str | None, Option(metavar="NAME", help="One of `scube seeds`.")] = None,
    crop: Annotated[
        str | None, Option(metavar="LEFT,TOP,RIGHT,BOTTOM", help="In the upright photo's pixels.")
    ] = None,
    strength: Annotated[float, Option(help="From 0, the photo, to 1.")] = 1.0,
    keep_colours: options.KeepColours = False,
    protect: options.Protect = None,
    seeds: options.Seeds = None,
    stylizer: options.Stylizer = None,
    saliency: options.Saliency = None,
    detector: options.Detector = None,
    overwrite: options.Overwrite = False,
    keep_private: options.KeepPrivate = False,
    quality: Quality = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Apply one seed, a crop, or both."""
    from scube.render.regions import read_box

    if seed is None and crop is None:
        raise BadParameter("name a seed, or give --crop", param_hint="--seed")
    box = None if crop is None else read_box(crop.split(","))
    edit = scube.Edit(seed, strength, keep_colours, protect, box)
    pipeline = build_pipeline(
        None, seeds, stylizer=stylizer, saliency=saliency, detector=detector, device=device
    )
    result = pipeline.apply(file, edit)
    if not overwrite:
        refuse_existing(output)
    dropped = result.save(output, overwrite=overwrite, keep_private=keep_private, quality=quality)
    record = {"file": str(file), "output": str(output), **result.to_dict()}
    if dropped:
        record["dropped"] = dropped
    emit(record, _describe(record), as_json)


def _describe(record: dict[str, Any]) -> str:
    if record["seed"] is None:
        change = "left alone, as {reason}" if record["reason"] else "left alone"
        change += "; predicted score {score_before:.3f}"
    else:
        change = (
            "{seed} at strength {strength:.2f}; predicted score {score_before:.3f} -> "
            "{score_after:.3f}, content kept {fidelity:.2f}"
        )
    if "crop" in record:
        left, top, right, bottom = record["crop"]
        change = f"cropped to {right - left}x{bottom - top}, then {change}"
    line = f"{{file}} -> {{output}}: {change}".format_map(record)
    if record.get("cut"):
        line += f"; the crop can't keep whole: {', '.join(record['cut'])}"
    if record["seed"] and record["familiar"] is False:
        line += "; unfamiliar to the scorer"
    if record.get("dropped"):
        line += f"; dropped: {', '.join(record['dropped'])}"
    return line
