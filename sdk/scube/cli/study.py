"""`scube study`: the memory game, which tests edits on people."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import scube
from scube.cli import options
from scube.cli.editing import Editing, with_editing
from scube.cli.output import emit, note
from scube.errors import require
from scube.progress import progress

if TYPE_CHECKING:
    from scube_study import Report

app = typer.Typer(
    help="Test edits on people, with a memory game (the studio extra).", no_args_is_help=True
)

Study = Annotated[Path, Argument(metavar="STUDY", help="The folder that `study make` wrote.")]
RandomSeed = Annotated[int | None, Option(min=0, help="Makes the random choices repeatable.")]


@app.command()
@with_editing
def make(
    photos: Annotated[Path, Argument(metavar="PHOTOS", help="A folder of 60 photos or more.")],
    output: options.Output,
    edited: Annotated[
        Path | None, Option(metavar="DIR", help="Test your own versions, named as the photos.")
    ] = None,
    no_edits: Annotated[bool, Option("--no-edits", help="Only collect scores.")] = False,
    effect: Annotated[float, Option(help="The change in hit rate to plan for.")] = 0.05,
    *,
    editing: Editing,
    random_seed: RandomSeed = None,
    as_json: options.Json = False,
) -> None:
    """Make a study of some photos, and say how many players it needs."""
    planning = require("scube_study.planning", "studio")
    planning.check_effect(effect)
    if edited and no_edits:
        raise scube.InputError("--edited and --no-edits contradict each other; give one")
    study = require("scube_study.making", "studio").make(
        photos,
        output,
        edits=edited or not no_edits,
        pipeline=editing.pipeline(),
        random_seed=random_seed,
        progress=partial(progress, title="Photos"),
        **editing.settings,
    )
    for file, reason in study.skipped.items():
        note(f"left out {file}: {reason}")
    needed = planning.players_needed(study, effect) if study.has_edits else None
    record = {
        "study": str(output),
        "photos": len(study.photos),
        "tested": int(study.tested.sum()),
        "minutes": round(study.minutes, 1),
        "players_needed": needed,
    }
    text = "{study}: {photos} photos, {tested} of them tested; a game takes {minutes} minutes."
    if needed:
        text += f" To find a change of {effect} in hit rate, plan on {needed} attentive players."
    elif study.has_edits:
        text += f" No number of players would find a change of {effect} in so few photos."
    emit(record, text.format_map(record), as_json)
    note(f"Edit {output / 'consent.txt'}, then run: scube study serve {output}")


@app.command()
def serve(
    study: Study,
    host: Annotated[str, Option(help="0.0.0.0 opens the game to your network.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8766,
    domain: Annotated[str | None, Option(help="The public name of your TLS proxy.")] = None,
    code: Annotated[
        str | None, Option(help="One completion code for all.  [default: one each]")
    ] = None,
) -> None:
    """Run the game, and store the answers as they come."""
    require("scube_study.server", "studio").serve(
        study,
        host=host,
        port=port,
        domain=domain,
        code=code,
        on_ready=lambda address: note(f"The game is at {address} (Ctrl-C stops it)"),
    )


@app.command()
def simulate(
    study: Study,
    effect: Annotated[float, Option(help="The rise in hit rate from better memory.")] = 0,
    players: Annotated[int, Option(help="How many to make up.")] = 50,
    bias: Annotated[float, Option(help="A rise from only pressing more on edits.")] = 0,
    inattentive: Annotated[float, Option(help="The share who press at random.")] = 0,
    random_seed: RandomSeed = None,
    as_json: options.Json = False,
) -> None:
    """Make up players, for planning. They replace earlier ones, and never mix with people."""
    planted = {"players": players, "effect": effect, "bias": bias, "inattentive": inattentive}
    require("scube_study.simulation", "studio").simulate(study, random_seed=random_seed, **planted)
    text = f"{players} simulated players; see them with: scube study analyse {study} --simulated"
    emit({"study": str(study), "simulated": True, **planted}, text, as_json)


@app.command()
def analyse(
    study: Study,
    simulated: Annotated[
        bool | None,
        Option("--simulated/--people", help="Whose answers.  [default: people's, if any finished]"),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Report what the edits did to memory. It also writes ratings for `scube fit scorer`."""
    report = require("scube_study.reporting", "studio").analyse(study, simulated=simulated)
    if not as_json:
        for line in _describe(report):
            emit({}, line, as_json)
    else:
        emit(report.as_record(), "", as_json)


def _describe(report: Report) -> list[str]:
    from scube_study.screening import RULE

    def rho(value: float | None) -> str:
        return "unknown" if value is None else f"ρ {value:.2f}"

    dropped = ", ".join(f"{count} ({reason})" for reason, count in report.dropped.items())
    lines = ["SIMULATED players: these figures say nothing about people."] * report.simulated
    lines += [
        f"{report.players} players, {report.photos} photos; dropped: {dropped or 'none'}.",
        RULE,
        f"Hit rate {report.hit_rate:.3f}, false alarms {report.false_alarm_rate:.3f}",
    ]
    if changes := report.changes:
        for name, each in zip(("hit rate", "false alarms", "d-prime"), changes, strict=True):
            lines += [f"Change in {name:13}" + "{:+.3f}  (95%: {:+.3f} to {:+.3f})".format(*each)]
        lines += [
            f"Verdict on the edits: {changes.verdict}",
            f"Predicted gain {report.predicted_gain:+.3f}; "
            f"match with each photo's change: {rho(report.gain_match)}",
        ]
    return [
        *lines,
        f"Match of predicted scores with hit rates: {rho(report.score_match)}",
        f"Split-half consistency: {rho(report.consistency)}",
        "Display time error: median {median:.1f} ms, 95% within {p95:.1f} ms".format_map(
            report.timing_error_ms
        ),
        f"Wrote {', '.join(report.files.values())}",
    ]
