"""The main job: decode, rank, try, render."""

import copy
import heapq
import inspect
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scube.errors import InputError, UnknownNameError, unknown_name
from scube.explain import Explanation
from scube.images.photo import Frame, Photo
from scube.images.read import ImageSource, read_frame, read_image
from scube.interfaces import FidelityModel, SaliencyModel, Scorer, Selector, Stylizer
from scube.plugins.choosing import Name, SeedChoice, choose_plugin, choose_seeds
from scube.plugins.registry import Registry, default_registry
from scube.render.canvas import Canvas
from scube.render.compositing import resize_map
from scube.render.masks import Protect, choose_mask
from scube.result import Edit, Ranked, Result
from scube.runtime.sessions import Runtime
from scube.search.objective import Objective
from scube.search.trials import DEFAULT_MIN_FIDELITY, DEFAULT_TOP, Search, Trial
from scube.seeds.seed import Seed


class Pipeline:
    """A scorer, seeds and their stylizers, a selector and a saliency model, ready to use.

    Each plugin is a registered name, the path of an exported `.onnx` file, or an object. `scorer`
    may also map several of those to weights. `seeds` takes names, tags, pack folders, Seeds and
    functions. One Pipeline can be shared between threads, forked and pickled.
    """

    def __init__(
        self,
        *,
        scorer: Name | Scorer | Mapping[Any, float] | None = None,
        stylizer: str | Stylizer | None = None,
        selector: Name | Selector | None = None,
        saliency: Name | SaliencyModel | None = None,
        fidelity: Name | FidelityModel | None = None,
        seeds: SeedChoice | Iterable[SeedChoice] | None = None,
        goal: str = "raise",
        device: str = "auto",
        threads: int | None = None,
        registry: Registry | None = None,
    ) -> None:
        self._registry = registry
        registry = self.registry
        self.runtime = Runtime.choose(device, threads)
        self.objective = Objective.choose(_or(scorer, "memorability"), goal, registry)
        self.selector = choose_plugin("selector", _or(selector, "s-cube"), registry)
        self.saliency_model = choose_plugin("saliency", _or(saliency, "learned"), registry)
        self.fidelity_model = choose_plugin("fidelity", _or(fidelity, "content"), registry)

        self._stylizer = None if stylizer is None else choose_plugin("stylizer", stylizer, registry)
        if self._stylizer and seeds is None:
            own = [seed for seed in registry.seeds() if seed.stylizer == self._stylizer.name]
            seeds = own or getattr(self._stylizer.instance, "seeds", None)
        chosen = choose_seeds(_or(seeds, "default"), registry)
        self.seeds = tuple(self._assigned(seed) for seed in chosen)
        self.stylizers = self._stylizers_for(self.seeds)

    def __getstate__(self) -> dict[str, Any]:
        # The plugins in use travel as objects; a registry holds locks and arbitrary factories.
        return vars(self) | {"_registry": None}

    @property
    def registry(self) -> Registry:
        return self._registry or default_registry()

    @property
    def device(self) -> str:
        """Where the models run: "cpu" or "cuda"."""
        return self.runtime.device

    @property
    def selector_applies(self) -> bool:
        """False when the Selector was fitted for another scorer, so that all seeds get tried."""
        with self.runtime.active():
            fitted_for = getattr(self.selector.instance, "objective", None)
            return fitted_for is None or fitted_for == self.objective.identity

    def with_threads(self, threads: int) -> "Pipeline":
        """The same plugins on another number of threads."""
        twin = copy.copy(self)
        twin._registry, twin.runtime = self._registry, Runtime.choose(self.device, threads)
        return twin

    def score(self, image: ImageSource) -> float:
        """A number in [0, 1]; by default, the predicted memorability."""
        with self.runtime.active():
            return self.objective.score([read_frame(image).proxy])[0]

    def rank(self, image: ImageSource) -> list[Ranked]:
        """Every seed with its predicted gain, best first. Seeds the Selector lacks are tried."""
        with self.runtime.active():
            search = self._search(read_frame(image))
            gains = self._predict(search)
            unknown = [seed for seed in self.seeds if seed.name not in gains]
            gains |= {trial.seed.name: trial.gain for trial in search.trials(unknown)}
        return sorted((Ranked(*each) for each in gains.items()), key=lambda each: -each.gain)

    def trials(
        self,
        image: ImageSource,
        seeds: Sequence[Seed] | None = None,
        *,
        min_fidelity: float = DEFAULT_MIN_FIDELITY,
    ) -> list[Trial]:
        """Try seeds, and return each one's gain, strength and fidelity: a row of the gap table."""
        with self.runtime.active():
            search = self._search(read_frame(image), min_fidelity)
            tried = search.trials(self.seeds if seeds is None else seeds)
            return [replace(trial, styled=None) for trial in tried]

    def enhance(
        self,
        image: ImageSource,
        *,
        top: int = DEFAULT_TOP,
        min_fidelity: float = DEFAULT_MIN_FIDELITY,
        min_gain: float | None = None,
        keep_colours: bool = False,
        protect: Protect = None,
    ) -> Result:
        """Try the `top` ranked seeds, and return the best edit, or the photo if none gains.

        No result falls under `min_fidelity`. `min_gain` replaces the scorer's own margin.
        `protect` is "subject", or a mask of the photo's size that is white where nothing changes.
        """
        check_settings(top=top, min_fidelity=min_fidelity, min_gain=min_gain)
        photo = read_image(image)
        with self.runtime.active():
            search = self._search(photo.frames[0], min_fidelity, keep_colours, protect)
            gains = self._predict(search)
            best = heapq.nlargest(top, gains, key=gains.__getitem__)
            shortlist = [seed for seed in self.seeds if seed.name in best or seed.name not in gains]
            passed = (trial for trial in search.trials(shortlist) if trial.strength)
            trials = heapq.nlargest(top, passed, key=lambda trial: trial.gain)
            candidates = [self._result(photo, search, trial) for trial in trials]

            margin = self.objective.margin(search.score_before) if min_gain is None else min_gain
            winner = self._result(photo, search, None)
            while candidates and candidates[0].gain > margin:
                rendered = self._measured(candidates.pop(0), search)
                if rendered.gain > min(margin, 0) and rendered.fidelity >= min_fidelity:
                    winner = rendered
                    break
        return replace(winner, alternatives=tuple(candidates))

    def apply(
        self,
        image: ImageSource,
        seed: str | Seed,
        strength: float = 1.0,
        *,
        keep_colours: bool = False,
        protect: Protect = None,
    ) -> Result:
        """One chosen edit, with its scores, its frames and its metadata. No floor applies."""
        with self.runtime.active():
            edit = self._edit(image, seed, strength, keep_colours, protect)
            search = Search(edit.canvas, self.objective, self.fidelity_model, 0)
            before = search.score_before
            name = seed.name if isinstance(seed, Seed) else seed
            unscored = Result(name, strength, before, before, 0, 1, edit)
            return self._measured(unscored, search) if strength else unscored

    def stylize(
        self,
        image: ImageSource,
        seed: str | Seed,
        strength: float = 1.0,
        *,
        keep_colours: bool = False,
        protect: Protect = None,
    ) -> Image.Image:
        """The picture in that seed's style. Strength 0 returns the input's pixels."""
        with self.runtime.active():
            edit = self._edit(image, seed, strength, keep_colours, protect)
        if len(edit.source.frames) > 1:
            warnings.warn(
                "stylize returns the first frame; apply(...) keeps them all", stacklevel=2
            )
        return edit.first_frame.to_image()

    def saliency(self, image: ImageSource) -> NDArray[np.float32]:
        """Where people look: height × width, in [0, 1]."""
        frame = read_image(image).frames[0]
        with self.runtime.active():
            return resize_map(self.saliency_model.map(frame.proxy), frame.pixels.shape).clip(0, 1)

    def explain(self, image: ImageSource) -> Explanation:
        """Where people look, and which regions raise or lower the score."""
        photo = read_image(image)
        with self.runtime.active():
            proxy = photo.frames[0].proxy
            saliency = resize_map(self.saliency_model.map(proxy), proxy.shape)
            return Explanation(photo, self.score(photo), saliency, self.objective, self.runtime)

    def seed(self, name: str) -> Seed:
        """One of this Pipeline's seeds, or else a registered one."""
        if own := [seed for seed in self.seeds if seed.name == name]:
            return own[0]
        try:
            return self._assigned(self.registry.seed(name))
        except UnknownNameError:
            known = {seed.name for seed in [*self.seeds, *self.registry.seeds()]}
            raise unknown_name("seed", str(name), known) from None

    def _assigned(self, seed: Seed) -> Seed:
        if self._stylizer is None or seed.stylizer == self._stylizer.name:
            return seed
        return replace(seed, stylizer=self._stylizer.name)

    def _stylizers_for(self, seeds: Iterable[Seed]) -> dict[str, Any]:
        if self._stylizer:
            return {self._stylizer.name: self._stylizer}
        return {
            name: self.registry.plugin("stylizer", name) for name in {s.stylizer for s in seeds}
        }

    def _search(
        self,
        frame: Frame,
        floor: float = DEFAULT_MIN_FIDELITY,
        keep_colours: bool = False,
        protect: Protect = None,
    ) -> Search:
        mask = choose_mask(protect, frame, self.saliency_model)
        canvas = Canvas(frame, self.stylizers, keep_colours, mask)
        return Search(canvas, self.objective, self.fidelity_model, floor)

    def _predict(self, search: Search) -> dict[str, float]:
        if not self.selector_applies:
            return {}
        return self.selector.predict(search.canvas.frame.proxy, self.seeds)

    def _edit(
        self,
        image: ImageSource,
        seed: str | Seed,
        strength: float,
        keep_colours: bool,
        protect: Protect,
    ) -> Edit:
        check_settings(strength=strength)
        seed = self._assigned(seed) if isinstance(seed, Seed) else self.seed(seed)
        stylizers = self.stylizers if seed in self.seeds else self._stylizers_for([seed])
        photo = read_image(image)
        mask = choose_mask(protect, photo.frames[0], self.saliency_model)
        canvas = Canvas(photo.frames[0], stylizers, keep_colours, mask)
        return Edit(photo, canvas, self.runtime, seed, strength)

    def _result(self, photo: Photo, search: Search, trial: Trial | None) -> Result:
        before = search.score_before
        if trial is None:
            return Result(
                None, 0.0, before, before, 0.0, 1.0, Edit(photo, search.canvas, self.runtime)
            )
        edit = Edit(photo, search.canvas, self.runtime, trial.seed, trial.strength, trial.styled)
        return Result(
            trial.seed.name, trial.strength, before, trial.score, trial.gain, trial.fidelity, edit
        )

    def _measured(self, result: Result, search: Search) -> Result:
        """The result with the figures of the full-size picture that the user gets."""
        ((score, fidelity),) = search.measure([result._edit.first_frame.proxy])
        gain = self.objective.gain(result.score_before, score)
        return replace(result, score_after=score, gain=gain, fidelity=fidelity)


def check_settings(**settings: Any) -> None:
    """Refuse values out of range before any work starts."""
    for name, lowest in (("strength", 0), ("min_fidelity", 0), ("min_gain", -1)):
        value = settings.get(name, 0)
        unset = value is None and name == "min_gain"
        if not unset and not (isinstance(value, Real) and lowest <= float(value) <= 1):
            raise InputError(f"{name} must be a number from {lowest} to 1, not {value!r}")
    top = settings.get("top", 1)
    if not isinstance(top, Integral) or int(top) < 1:
        raise InputError(f"top must be a whole number from 1 up, not {top!r}")


def _or(choice: Any, default: str) -> Any:
    return default if choice is None else choice


def enhance(image: ImageSource, **settings: Any) -> Result:
    """The main job in one call. It takes the settings of `Pipeline` and of its `enhance`."""
    choices = settings.keys() & inspect.signature(Pipeline).parameters.keys()
    return Pipeline(**{name: settings.pop(name) for name in choices}).enhance(image, **settings)
