"""The options that say how photos are edited, for the commands that do the main job."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from scube.cli import options
from scube.cli.output import note

if TYPE_CHECKING:
    from scube.pipeline import Pipeline


@dataclass(frozen=True)
class Editing:
    top: Annotated[int | None, Option(help="How many seeds to try.  [default: 3]")] = None
    min_fidelity: options.MinFidelity = None
    min_gain: Annotated[
        float | None,
        Option(help="The predicted gain that a change needs.  [default: the scorer's]"),
    ] = None
    keep_colours: options.KeepColours = False
    protect: options.Protect = None
    taste: Annotated[
        bool | None,
        Option(
            "--taste/--no-taste",
            help="Prefer edits that are predicted to look good.  "
            "[default: for built-in seeds under the built-in scorer]",
            show_default=False,
        ),
    ] = None
    seeds: options.Seeds = None
    scorers: options.Scorers = None
    goal: options.Goal = "raise"
    stylizer: options.Stylizer = None
    selector: options.Selector = None
    saliency: options.Saliency = None
    detector: options.Detector = None
    device: options.Device = "auto"
    threads: options.Threads = None

    @property
    def settings(self) -> dict[str, Any]:
        """Those of `Pipeline.enhance` that were given."""
        return options.given(
            top=self.top,
            min_fidelity=self.min_fidelity,
            min_gain=self.min_gain,
            keep_colours=self.keep_colours or None,
            protect=self.protect,
            taste=self.taste,
        )

    def pipeline(self) -> Pipeline:
        pipeline = options.build_pipeline(
            self.scorers,
            self.seeds,
            goal=self.goal,
            stylizer=self.stylizer,
            selector=self.selector,
            saliency=self.saliency,
            detector=self.detector,
            device=self.device,
            threads=self.threads,
        )
        if self.selector and not pipeline.selector_applies:
            note(f"{self.selector} was fitted for another scorer or goal, so every seed is tried")
        return pipeline


def with_editing(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no groups of options, so the parameter `editing` is shown as its fields."""
    fields = inspect.signature(Editing).parameters

    @wraps(command)
    def run(**values: Any) -> None:
        editing = Editing(**{name: values.pop(name) for name in fields})
        command(editing=editing, **values)

    run.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            each.replace(kind=each.KEYWORD_ONLY)
            for name, own in inspect.signature(command).parameters.items()
            for each in (fields.values() if name == "editing" else [own])
        ]
    )
    return run
