"""The commands that make a Scorer."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import scube
from scube.cli import options
from scube.cli.models.shared import (
    MOBILENET,
    Backbone,
    CheckEvery,
    Licence,
    Pretrained,
    RandomSeed,
    Rated,
    Run,
    claim,
    export,
    exporter,
    find_photos,
    fit,
    make_schedule,
    train,
    trainer_module,
)
from scube.cli.output import note
from scube.files import write_bytes

_LUCK = 3
"""Random ratings of n photos seldom give a left-out ρ over this, divided by √n."""

Bfloat16 = Annotated[bool, Option(help="Faster, if the processor has that type.")]


@train.command("scorer")
def train_scorer(
    data: Rated,
    run: Run,
    backbone: Backbone = MOBILENET,
    size: Annotated[int, Option(min=32, help="The side that pictures are squashed to.")] = 192,
    teachers: Annotated[
        list[str] | None,
        Option("--teacher", metavar="MODEL[@SIZE]", help="A frozen network to distil; repeatable."),
    ] = None,
    edit_teachers: Annotated[
        list[str] | None,
        Option("--edit-teacher", help="Judges stylized pictures.  [default: the teachers]"),
    ] = None,
    photos: Annotated[
        list[Path] | None, Option(help="Unrated photos for the teachers to label; repeatable.")
    ] = None,
    crops: Annotated[int, Option(min=0, help="Random crops for them to label.")] = 0,
    stylized: Annotated[int, Option(min=0, help="Stylized pictures for them to label.")] = 0,
    appeal: Annotated[
        Path | None, Option(help="LAION's aesthetic head for ViT-B/32, to distil an appeal head.")
    ] = None,
    bfloat16: Bfloat16 = False,
    start: Annotated[Path | None, Option(help="A run or an ONNX scorer to go on from.")] = None,
    cache: Annotated[Path | None, Option(help="For their features.  [default: in the run]")] = None,
    learning_rate: Annotated[
        float, Option(help="The backbone's peak rate, relative to its weights.")
    ] = 2e-3,
    steps: Annotated[int, Option(min=0, help="Optimiser steps; 0 trains only the heads.")] = 2000,
    batch: Annotated[int, Option(min=16, help="Pictures in a step.")] = 32,
    check_every: CheckEvery = 200,
    random_seed: RandomSeed = 0,
    pretrained: Pretrained = True,
    device: options.Device = "auto",
) -> None:
    """Train a scorer on human scores, stopping early on validation ρ."""
    trainer = trainer_module("scorer.trainer")
    settings = trainer.ScorerSettings(
        backbone=backbone,
        size=size,
        pretrained=pretrained,
        learning_rate=learning_rate,
        teachers=tuple(teachers or ()),
        edit_teachers=tuple(edit_teachers or ()),
        crops=crops,
        stylized=stylized,
        batch=batch,
        bfloat16=bfloat16,
    )
    correlation = trainer.train_scorer(
        [trainer_module("datasets").read_rated(source) for source in data],
        run,
        make_schedule(steps, check_every, random_seed),
        settings,
        photos=find_photos(photos or [], "train", "validation"),
        appeal=appeal,
        start=start,
        cache=cache,
        device=device,
    )
    note(f"Validation ρ {correlation:.3f}. Next: scube export scorer {run} -o scorer.onnx")


@train.command("siglip")
def train_siglip(
    data: Rated,
    output: options.Output,
    cache: Annotated[Path, Option(help="For SigLIP's features.")] = Path("runs/features"),
    bfloat16: Bfloat16 = False,
    licence: Licence = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Rebuild the built-in siglip scorer. Its file holds the head and no other weights."""
    claim(output, overwrite)
    siglip = trainer_module("scorer.siglip")
    sets = [trainer_module("datasets").read_rated(source) for source in data]
    head, metadata = siglip.fit_siglip(sets, siglip.siglip_features(cache, bfloat16))
    metadata |= options.given(licence=licence)
    exporter("siglip").write_siglip(head, siglip.siglip_features(cache), metadata, output)
    note(f"ρ on left-out photos: {metadata['provenance']['validation']}")


@fit.command("scorer")
def fit_scorer(
    ratings: Annotated[Path, Argument(help="A CSV of file and score, on any scale.")],
    output: options.Output,
    backbone: Annotated[
        str, Option(help="The scorer whose features it reads; siglip is slower and more accurate.")
    ] = "memorability",
    overwrite: options.Overwrite = False,
) -> None:
    """Turn your own ratings into an ONNX scorer."""
    claim(output, overwrite)
    trunk = _onnx_scorer(backbone)
    if "layers" not in trunk.model.metadata and "colour_features" not in trunk.model.metadata:
        raise scube.InputError(f"{backbone} gives no features; use memorability or siglip")
    fitted = trainer_module("fit.scorer", "fit").fit_scorer(ratings, trunk)
    exporter("heads", "fit").write_head(fitted, output)
    correlation, count = (fitted.metadata["provenance"][key] for key in ("validation", "ratings"))
    note(f"ρ {correlation:.3f} on left-out photos. Use it with: --scorer {output}")
    if correlation < (luck := _LUCK / count**0.5):
        note(f"With {count} photos, luck alone can give {luck:.2f}. Rate more before you trust it.")


@export.command("scorer")
def export_scorer(
    run: Annotated[
        Path, Argument(metavar="RUN", help="The folder that `scube train` wrote, or siglip.")
    ],
    output: options.Output,
    margin: Annotated[
        list[str] | None,
        Option(metavar="SCORE=GAIN", help="The gain needed to change such a photo; repeatable."),
    ] = None,
    taste: Annotated[
        tuple[float, float] | None,
        Option(metavar="WEIGHT LOSS", help="A point of appeal's worth, and the most to lose."),
    ] = None,
    fidelity: Annotated[Path | None, Option(help="Also write the fidelity head here.")] = None,
    licence: Licence = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a trained scorer, or the whole siglip scorer."""
    claim(output, overwrite)
    if str(run) == "siglip" and not run.is_dir():
        if margin or taste or fidelity or licence:
            raise scube.InputError("siglip is exported as it is, so it takes no such option")
        write_bytes(output, _onnx_scorer("siglip").model.path.read_bytes())
        return
    try:
        points = sorted((float(s), float(g)) for s, g in (each.split("=") for each in margin or []))
    except ValueError:
        raise scube.InputError("--margin takes SCORE=GAIN, such as 0.8=0.03") from None
    if taste and not (taste[0] >= 0 and taste[1] > 0):
        raise scube.InputError(
            "--taste takes a weight from 0 up and a loss above 0, as in 0.02 0.5"
        )
    rules = options.given(
        margin=list(zip(*points, strict=True)) or None,
        taste=taste and {"weight": taste[0], "most_lost": taste[1]},
        licence=licence,
    )
    exporter("scorer").export_scorer(run, output, fidelity and claim(fidelity, overwrite), **rules)


def _onnx_scorer(name: str) -> scube.OnnxScorer:
    scorer = scube.Pipeline(scorer=name).objective.terms[0][0].instance
    if not isinstance(scorer, scube.OnnxScorer):
        raise scube.InputError(f"{name} is not an ONNX scorer; use memorability or siglip")
    return scorer
