"""`scube train`, `scube fit` and `scube export`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import scube
from scube.cli import options
from scube.cli.options import build_pipeline, given
from scube.cli.output import note
from scube.errors import require
from scube.files import refuse_existing

train = typer.Typer(
    help="Train models in PyTorch (the train extra). Run a command again to resume it.",
    no_args_is_help=True,
)
fit = typer.Typer(help="Fit small models without PyTorch (the fit extra).", no_args_is_help=True)
export = typer.Typer(help="Write ONNX files and deployment bundles.", no_args_is_help=True)

Run = Annotated[Path, Option("--output", "-o", help="The run's folder, for its checkpoint.")]
TrainedRun = Annotated[Path, Argument(metavar="RUN", help="The folder that `scube train` wrote.")]
Rated = Annotated[
    list[Path],
    Argument(help="LaMem's folder, MemCat's, or a folder with a CSV of file and score."),
]
Photos = Annotated[list[Path], Argument(metavar="PHOTOS...", help="Folders of photos.")]
PhotoFolders = Annotated[list[Path], Option("--photos", help="A folder of photos; repeatable.")]
Steps = Annotated[int, Option(min=1, help="Optimiser steps.")]
CheckEvery = Annotated[int, Option(min=1, help="Steps between checkpoints and validations.")]
RandomSeed = Annotated[int, Option(min=0, help="Makes the run repeatable.")]
Pretrained = Annotated[bool, Option(help="Start from weights downloaded from huggingface.co.")]
Omega = Annotated[float, Option(min=0, max=1, help="The share of photo-seed pairs to measure.")]
Backbone = Annotated[str, Option(help="A timm model.")]

MOBILENET = "mobilenetv3_large_100.ra_in1k"


def _training(module: str, extra: str = "train") -> Any:
    return require(f"scube_training.{module}", extra)


def _schedule(steps: int, check_every: int, random_seed: int) -> Any:
    return _training("runs").Schedule(steps=steps, check_every=check_every, random_seed=random_seed)


def _photos(folders: list[Path], *splits: str) -> list[Path]:
    return _training("datasets").find_photos(folders, *splits)


def _claim(output: Path, overwrite: bool) -> Path:
    if not overwrite:
        refuse_existing(output)
    return output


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
    bfloat16: Annotated[bool, Option(help="Faster teachers, if the processor has it.")] = False,
    start: Annotated[Path | None, Option(help="An earlier run to go on from.")] = None,
    cache: Annotated[Path | None, Option(help="For their features.  [default: in the run]")] = None,
    learning_rate: Annotated[float, Option(help="The backbone's peak rate.")] = 3e-4,
    steps: Steps = 2000,
    check_every: CheckEvery = 200,
    random_seed: RandomSeed = 0,
    pretrained: Pretrained = True,
    device: options.Device = "auto",
) -> None:
    """Train a scorer on human scores, stopping early on validation ρ."""
    trainer = _training("scorer.trainer")
    settings = trainer.ScorerSettings(
        backbone=backbone,
        size=size,
        pretrained=pretrained,
        learning_rate=learning_rate,
        teachers=tuple(teachers or ()),
        edit_teachers=tuple(edit_teachers or ()),
        crops=crops,
        stylized=stylized,
        bfloat16=bfloat16,
    )
    correlation = trainer.train_scorer(
        [_training("datasets").read_rated(source) for source in data],
        run,
        _schedule(steps, check_every, random_seed),
        settings,
        photos=_photos(photos or [], "train"),
        start=start,
        cache=cache,
        device=device,
    )
    note(f"Validation ρ {correlation:.3f}. Next: scube export scorer {run} -o scorer.onnx")


@train.command("stylizer")
def train_stylizer(
    paintings: Annotated[Path, Argument(help="A folder, with an optional paintings.csv.")],
    photos: PhotoFolders,
    run: Run,
    only: Annotated[Path | None, Option(help="A text file naming the paintings to use.")] = None,
    alpha: Annotated[float, Option(min=0, help="The style loss's weight, α.")] = 1.5,
    steps: Steps = 1000,
    loss_network: Annotated[str, Option(help="One of timm's plain VGGs.")] = "vgg16.tv_in1k",
    check_every: CheckEvery = 200,
    random_seed: RandomSeed = 0,
    pretrained: Pretrained = True,
    device: options.Device = "auto",
) -> None:
    """Train one feed-forward network, and a seed for each painting."""
    trainer = _training("stylizer.trainer")
    trainer.train_stylizer(
        _training("paintings").read_paintings(paintings, only),
        _photos(photos, "train"),
        run,
        _schedule(steps, check_every, random_seed),
        trainer.StylizerSettings(
            alpha=alpha,
            loss_network=loss_network,
            pretrained=pretrained,
            device=device,
        ),
    )
    note(f"Next: scube export stylizer {run} -o my-seeds")


@train.command("seeds")
def train_seeds(
    pack: Annotated[Path, Argument(help="A pack of painting seeds.")],
    names: Annotated[list[str], Argument(metavar="SEED...", help="The seeds to tune.")],
    scorer_run: Annotated[Path, Option(help="A scorer's run that had --stylized pictures.")],
    photos: PhotoFolders,
    output: options.Output,
    steps: Steps = 150,
    random_seed: RandomSeed = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Copy a pack, tuning where some seeds put their colours so that they gain more."""
    _training("stylizer.tuning").tune_seeds(
        pack,
        names,
        scorer_run,
        _photos(photos, "train"),
        _claim(output, overwrite),
        _schedule(steps, steps, random_seed),
    )
    note(f"Use it with: --seeds {output}")


@train.command("gaps")
def train_gaps(
    photos: Photos,
    table: Annotated[
        Path, Option("--output", "-o", help="The table; it is extended if it exists.")
    ],
    omega: Omega = 1.0,
    limit: Annotated[int | None, Option(min=1, help="Use at most this many photos.")] = None,
    best: Annotated[
        int | None, Option(min=1, help="Only this many seeds: the best in the table so far.")
    ] = None,
    seeds: options.Seeds = None,
    scorers: options.Scorers = None,
    goal: options.Goal = "raise",
    min_fidelity: options.MinFidelity = None,
    random_seed: RandomSeed = 0,
    scheduler: options.Scheduler = None,
    device: options.Device = "auto",
) -> None:
    """Measure the photo × seed table of gains. The fit extra is enough."""
    added = _training("selector.gaps").fill_gaps(
        table,
        build_pipeline(scorers, seeds, goal=goal, device=device),
        _training("splits").sample(_photos(photos, "train", "validation"), limit),
        omega=omega,
        best=best,
        random_seed=random_seed,
        scheduler=scheduler,
        **given(min_fidelity=min_fidelity),
    )
    note(f"Added {added} entries. Next: scube train selector {table} -o runs/selector")


@train.command("selector")
def train_selector(
    table: Annotated[Path, Argument(help="A table from `scube train gaps`.")],
    run: Run,
    max_share: Annotated[
        float, Option(min=0, max=1, help="Hold back a seed that wins more of the photos than this.")
    ] = 1.0,
    steps: Steps = 1500,
    check_every: CheckEvery = 50,
    random_seed: RandomSeed = 0,
    device: options.Device = "auto",
) -> None:
    """Train a selector on a gap table, with S-cube's masked loss."""
    schedule = _schedule(steps, check_every, random_seed)
    error = _training("selector.trainer").train_selector(table, run, schedule, device, max_share)
    note(f"Validation MSE {error:.5f}. Next: scube export selector {run} -o selector.onnx")


@train.command("saliency")
def train_saliency(
    fixations: Annotated[list[Path], Argument(help="Folders with images/ and fixations.csv.")],
    run: Run,
    masks: Annotated[
        tuple[Path, Path] | None,
        Option(metavar="PHOTOS MASKS", help="Folders of photos and their subjects' masks."),
    ] = None,
    backbone: Backbone = MOBILENET,
    steps: Steps = 1500,
    check_every: CheckEvery = 150,
    random_seed: RandomSeed = 0,
    pretrained: Pretrained = True,
    device: options.Device = "auto",
) -> None:
    """Train a saliency model on human fixations."""
    schedule = _schedule(steps, check_every, random_seed)
    nss = _training("saliency.trainer").train_saliency(
        fixations, masks, run, schedule, backbone, pretrained, device
    )
    note(f"Validation NSS {nss:.2f}. Next: scube export saliency {run} -o saliency.onnx")


@fit.command("scorer")
def fit_scorer(
    ratings: Annotated[Path, Argument(help="A CSV of file and score, on any scale.")],
    output: options.Output,
    overwrite: options.Overwrite = False,
) -> None:
    """Turn your own ratings into an ONNX scorer."""
    correlation = _training("fit.scorer", "fit").fit_scorer(ratings, _claim(output, overwrite))
    note(f"ρ {correlation:.3f} on left-out photos. Use it with: --scorer {output}")


@fit.command("selector")
def fit_selector(
    photos: Photos,
    output: options.Output,
    scorers: options.Scorers = None,
    goal: options.Goal = "raise",
    seeds: options.Seeds = None,
    omega: Omega = 0.5,
    limit: Annotated[int, Option(min=2, help="Use at most this many photos.")] = 120,
    table: Annotated[
        Path | None, Option(help="The gap table to resume or extend.  [default: beside the output]")
    ] = None,
    scheduler: options.Scheduler = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Fit a selector for another scorer or other seeds, so that enhance needn't try them all."""
    _training("fit.selector", "fit").fit_selector(
        build_pipeline(scorers, seeds, goal=goal),
        _training("splits").sample(_photos(photos), limit),
        _claim(output, overwrite),
        table or output.with_suffix(".gaps"),
        omega=omega,
        scheduler=scheduler,
    )
    note(f"Use it with the same scorer and seeds, and: --selector {output}")


@fit.command("shvf")
def fit_shvf(
    data: Rated,
    output: options.Output,
    saliency: options.Saliency = "learned",
    histogram: Annotated[str, Option(metavar="global|local|joint", help="The features.")] = "joint",
    labels: Annotated[
        Path | None, Option(help="A folder of label maps.  [default: segment automatically]")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Fit the attention-based scorer (also needs the attention extra)."""
    _training("fit.shvf", "fit,attention").fit_shvf(
        data, _claim(output, overwrite), saliency, histogram, labels
    )
    note(f"Use it with: --scorer {output}")


def _checkpoints() -> Any:
    return require("scube_export.checkpoints", "train")


@export.command("scorer")
def export_scorer(
    run: TrainedRun,
    output: options.Output,
    margin: Annotated[
        list[str] | None,
        Option(metavar="SCORE=GAIN", help="The gain needed to change such a photo; repeatable."),
    ] = None,
    fidelity: Annotated[Path | None, Option(help="Also write the fidelity head here.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a trained scorer, checked against PyTorch."""
    try:
        points = [(float(s), float(g)) for s, g in (each.split("=") for each in margin or [])]
    except ValueError:
        raise scube.InputError("--margin takes SCORE=GAIN, such as 0.8=0.03") from None
    head = fidelity and _claim(fidelity, overwrite)
    _checkpoints().export_scorer(run, _claim(output, overwrite), points, head)


@export.command("stylizer")
def export_stylizer(
    run: TrainedRun, output: options.Output, overwrite: options.Overwrite = False
) -> None:
    """Write a trained stylizer as a seed pack, checked against PyTorch."""
    require("scube_export.painter", "train").export_stylizer(run, _claim(output, overwrite))


@export.command("selector")
def export_selector(
    run: TrainedRun,
    output: options.Output,
    standalone: Annotated[
        bool, Option(help="Carry a copy of the trunk. Only the built-in selector does without.")
    ] = True,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a trained selector, checked against PyTorch."""
    _checkpoints().export_selector(run, _claim(output, overwrite), standalone)


@export.command("saliency")
def export_saliency(
    run: TrainedRun, output: options.Output, overwrite: options.Overwrite = False
) -> None:
    """Write a trained saliency model, checked against PyTorch."""
    _checkpoints().export_saliency(run, _claim(output, overwrite))


@export.command("bundle")
def export_bundle(
    output: options.Output,
    seeds: options.Seeds = None,
    scorers: options.Scorers = None,
    goal: options.Goal = "raise",
    selector: options.Selector = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write the ONNX files and manifest with which any host does the main job (the fit extra)."""
    pipeline = build_pipeline(scorers, seeds, goal=goal, selector=selector)
    require("scube_export.bundle", "fit").export_bundle(pipeline, _claim(output, overwrite))
    note(f"Wrote {output / 'manifest.json'}")
