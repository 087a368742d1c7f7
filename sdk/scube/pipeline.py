"""The main job: a photo becomes a Scene, the search finds an Edit, and that is rendered."""

import copy
import hashlib
import inspect
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, overload

from PIL import Image

from scube import __version__
from scube.edit import Edit, check_number
from scube.errors import UnknownNameError, unknown_name
from scube.explain import Explanation, explain
from scube.images.arrays import is_batch
from scube.images.photo import Photo
from scube.images.read import ImageSource, read_frame, read_image
from scube.interfaces import (
    Assessment,
    Detector,
    FidelityModel,
    Forecast,
    Map,
    SaliencyModel,
    Scorer,
    Selector,
    Stylizer,
)
from scube.plugins.choosing import Name, SeedChoice, choose_plugin, choose_seeds, own_seeds
from scube.plugins.plugin import Plugin
from scube.plugins.registry import Registry, default_registry
from scube.render.canvas import Canvas, Rendering
from scube.render.compositing import resize_map
from scube.render.masks import draw_mask
from scube.render.regions import Box, Protect, read_protect
from scube.result import Ranked, Result
from scube.runtime.devices import Runtime
from scube.scene import Analysers, Scene
from scube.search.choice import Choice, Plan, choose
from scube.search.crop import Aspect, choose_crop, parse_aspect
from scube.search.objective import Objective
from scube.search.settings import Settings
from scube.search.strategy import Strategy
from scube.search.trials import DEFAULT_MIN_FIDELITY, DEFAULT_TOP, Search, Trial
from scube.seeds.parameters import completed
from scube.seeds.seed import Seed

Source = ImageSource | Scene
Sources = list[Any] | tuple[Any, ...]
"""Several images. An array or tensor with four axes is taken for several too."""


class Pipeline:
    """A scorer, seeds and their stylizers, a selector and the models that analyse a photo.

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
        detector: Name | Detector | None = None,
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
        with self.runtime.active():
            self.objective = Objective.choose(scorer, goal, registry)
            built_in = choose_plugin("scorer", None, registry)
            scorers = [built_in, *(each for each, _ in self.objective.terms)]
            self.selector = choose_plugin("selector", selector, registry, scorers)
            self.fidelity_model = choose_plugin("fidelity", fidelity, registry, scorers)
            self.saliency_model = choose_plugin("saliency", saliency, registry)
            found = (choose_plugin("detector", each, registry) for each in (detector, None))
            self.detectors = tuple(dict.fromkeys(found))
        self.strategy = Strategy(
            self.objective, self.selector, self.fidelity_model, built_in, registry.built_in_seeds
        )

        self._stylizer = None if stylizer is None else choose_plugin("stylizer", stylizer, registry)
        if seeds is None:
            seeds = own_seeds(self._stylizer, registry) if self._stylizer else "default"
        self.seeds = tuple(self._assigned(seed) for seed in choose_seeds(seeds, registry))
        self.stylizers: dict[str, Plugin] = {}
        self.stylizers = self._stylizers_for(self.seeds)
        for seed in self.seeds:
            completed(seed, self.stylizers[seed.stylizer].instance)

    def __getstate__(self) -> dict[str, Any]:
        # The plugins in use travel as objects; a registry holds locks and arbitrary factories.
        return vars(self) | {"_registry": None}

    @property
    def registry(self) -> Registry:
        return self._registry or default_registry()

    @property
    def device(self) -> str:
        """Where the models run."""
        return self.runtime.device

    @property
    def selector_applies(self) -> bool:
        """False when the Selector was fitted for another scorer, so that all seeds get tried."""
        with self.runtime.active():
            return self.strategy.selector_applies

    @property
    def identity(self) -> str | None:
        """Changes with anything that changes its results. None if a part declares no identity."""
        plugins = [scorer for scorer, _ in self.objective.terms]
        plugins += [
            self.strategy.built_in_scorer,
            self.selector,
            self.fidelity_model,
            self.saliency_model,
        ]
        plugins += [*self.detectors, *self.stylizers.values()]
        with self.runtime.active():
            parts = [each.declared_identity for each in plugins]
        parts += [replace(seed).identity for seed in self.seeds]  # afresh: a file may have changed
        weights = [self.objective.direction, *(weight for _, weight in self.objective.terms)]
        whole = repr([__version__, parts, weights, [seed.name for seed in self.seeds]])
        return hashlib.sha256(whole.encode()).hexdigest()[:16] if all(parts) else None

    def with_threads(self, threads: int) -> Pipeline:
        """The same plugins on another number of threads."""
        twin = copy.copy(self)
        twin._registry, twin.runtime = self._registry, replace(self.runtime, threads=threads)
        return twin

    def seed(self, name: str) -> Seed:
        """One of this Pipeline's seeds, or else a registered one."""
        if own := [seed for seed in self.seeds if seed.name == name]:
            return own[0]
        try:
            return self._assigned(self.registry.seed(name))
        except UnknownNameError:
            known = {seed.name for seed in [*self.seeds, *self.registry.seeds()]}
            raise unknown_name("seed", str(name), known) from None

    def analyse(self, image: Source) -> Scene:
        """The photo's Scene. Nothing is computed until it is used."""
        analysers = Analysers(self.saliency_model, self.detectors, self.runtime)
        if isinstance(image, Scene) and image.analysers == analysers:
            return image
        return Scene(image.photo if isinstance(image, Scene) else read_image(image), analysers)

    @overload
    def score(self, image: Sources) -> list[float]: ...
    @overload
    def score(self, image: Source) -> float: ...
    def score(self, image: Any) -> float | list[float]:
        """A number in [0, 1]; by default, the predicted memorability."""
        if _is_several(image):
            return [self.assess(each).score for each in image]
        return self.assess(image).score

    def assess(self, image: Source) -> Assessment:
        """The score, with whether the picture is `familiar` to the scorer and its `percentile`."""
        with self.runtime.active():
            return self.objective.assess([self._glance(image)])[0]

    def chance(self, score: float, other: float) -> float | None:
        """The chance that people remember the first picture better. None if not calibrated."""
        check_number("a score", score)
        check_number("a score", other)
        scorer = self.objective.only_scorer
        with self.runtime.active():
            return scorer.chance(score, other) if scorer else None

    def margin(self, image: Source) -> float:
        """The gain that this photo needs before `enhance` changes it, unless `min_gain` is set."""
        with self.runtime.active():
            return self.objective.margin(self._glance(image))

    def forecast(self, image: Source) -> dict[str, Forecast]:
        """What the Selector expects of each seed that it knows, by name. Nothing is tried."""
        with self.runtime.active():
            return self.strategy.forecast(self._glance(image), self.seeds)

    def rank(self, image: Source) -> list[Ranked]:
        """Every seed with its predicted gain, best first. Seeds the Selector lacks are tried."""
        scene = self._glance(image)
        gains = {name: each.expected for name, each in self.forecast(scene).items()}
        if unknown := [seed for seed in self.seeds if seed.name not in gains]:
            gains |= {trial.seed.name: trial.gain for trial in self.trials(scene, unknown)}
        return sorted((Ranked(*each) for each in gains.items()), key=lambda each: -each.gain)

    def trials(
        self, image: Source, seeds: Iterable[str | Seed] | None = None, **settings: Any
    ) -> list[Trial]:
        """Try each seed in full under `enhance`'s settings, and return its best figures."""
        chosen = Settings.of(**settings)
        seeds = [seeds] if isinstance(seeds, str | Seed) else seeds
        tried = self.seeds if seeds is None else [self._named(each) for each in seeds]
        scene = self.analyse(image) if chosen.protect else self._glance(image)
        with self.runtime.active():
            search = self.strategy.search(self._canvas(scene, chosen.edit, tried), chosen)
            return [replace(trial, draft=None) for trial in search.trials(tried)]

    @overload
    def enhance(self, image: Sources, **settings: Any) -> list[Result]: ...
    @overload
    def enhance(self, image: Source, **settings: Any) -> Result: ...
    def enhance(  # type: ignore[misc]
        self,
        image: Any,
        *,
        top: int = DEFAULT_TOP,
        min_fidelity: float = DEFAULT_MIN_FIDELITY,
        min_gain: float | None = None,
        keep_colours: bool = False,
        protect: Protect = None,
        taste: bool | None = None,
        aspect: Aspect | None = None,
    ) -> Result | list[Result]:
        """Try the `top` ranked seeds, and return the best edit, or the photo if none gains.

        No result falls under `min_fidelity` or `min_gain`, which replaces the scorer's own margin.
        `protect` is "subject", "faces", "text", a box, a mask, or a list of these. `taste` holds
        every seed (True) or none (False) to its predicted appeal. `aspect`, such as "4:5", crops.
        """
        settings = Settings(top, min_fidelity, min_gain, keep_colours, protect, taste)
        if _is_several(image):
            return [self._enhance(each, [aspect], settings)[0] for each in image]
        return self._enhance(image, [aspect], settings)[0]

    def reframe(
        self, image: Source, aspects: Sequence[Aspect | None], **settings: Any
    ) -> list[Result]:
        """`enhance` for each aspect ratio, all with the seed that suits the first."""
        aspects = [aspects] if isinstance(aspects, str) else aspects
        return self._enhance(image, aspects, Settings.of(**settings))

    def crop(
        self, image: Source, aspect: Aspect, protect: Protect = None
    ) -> tuple[Box, tuple[str, ...]]:
        """The box that `enhance` takes for this aspect ratio, and what it can't keep whole."""
        scene, edit = self.analyse(image), Edit(protect=protect)
        size = scene.photo.size
        edit.check_fits(size)
        # The crop looks after faces, text and the subject by itself.
        regions = [each for each in edit.protect if not isinstance(each, str)]
        mask = draw_mask(regions, scene, Box(0, 0, *size), scene.image.shape) if regions else None
        box, cut = choose_crop(scene, size, parse_aspect(aspect), mask)
        return Box(*box), cut

    def apply(
        self,
        image: Source,
        seed: str | Seed | Edit,
        strength: float | None = None,
        *,
        keep_colours: bool | None = None,
        protect: Protect = None,
    ) -> Result:
        """An Edit, or a seed, with its scores, its frames and its metadata. No floor applies.

        A seed's strength is 1 unless given. Settings beside an Edit replace its own.
        """
        scene = self.analyse(image)
        rendering = self._rendering(scene, seed, strength, keep_colours, protect)
        with self.runtime.active():
            search = Search(rendering.canvas, self.objective, self.fidelity_model)
            choice = Choice()
            if rendering.seed and rendering.strength:
                frame = rendering.first_frame
                (trial,) = search.measure({rendering.seed: rendering.strength}, [frame.proxy])
                choice = Choice(trial, frame)
        return replace(Result.of(scene.photo, search, choice), edit=rendering.edit)

    def stylize(
        self,
        image: Source,
        seed: str | Seed | Edit,
        strength: float | None = None,
        *,
        keep_colours: bool | None = None,
        protect: Protect = None,
    ) -> Image.Image:
        """`apply`'s picture alone. Strength 0 returns the input's pixels."""
        scene = self.analyse(image)
        rendering = self._rendering(scene, seed, strength, keep_colours, protect)
        if len(scene.photo.frames) > 1:
            warnings.warn(
                "stylize returns the first frame; apply(...) keeps them all", stacklevel=2
            )
        return rendering.first_frame.to_image()

    def saliency(self, image: Source) -> Map:
        """Where people look, at the photo's size."""
        scene = self.analyse(image)
        with self.runtime.active():
            return resize_map(scene.saliency, scene.frame.pixels.shape).clip(0, 1)

    def explain(
        self, image: Source | Result, edit: Edit | Result | Source | None = None
    ) -> Explanation:
        """Where people look and which regions move the score, and what an edit changed.

        `edit` is an Edit, a Result or the edited picture. A Result may also come alone.
        """
        return explain(self, image, edit)

    def _glance(self, image: Source) -> Scene:
        """A Scene that is only measured, for which a large file is decoded small."""
        return self.analyse(image if isinstance(image, Scene) else Photo((read_frame(image),)))

    def _named(self, seed: str | Seed) -> Seed:
        return self._assigned(seed) if isinstance(seed, Seed) else self.seed(seed)

    def _assigned(self, seed: Seed) -> Seed:
        if self._stylizer is None or seed.stylizer == self._stylizer.name:
            return seed
        return replace(seed, stylizer=self._stylizer.name)

    def _stylizers_for(self, seeds: Iterable[Seed]) -> dict[str, Plugin]:
        return {
            name: self._stylizer
            or self.stylizers.get(name)
            or self.registry.plugin("stylizer", name)
            for name in dict.fromkeys(seed.stylizer for seed in seeds)
        }

    def _rendering(
        self,
        scene: Scene,
        choice: str | Seed | Edit,
        strength: float | None,
        keep_colours: bool | None,
        protect: Protect,
    ) -> Rendering:
        if isinstance(choice, Edit):
            edit, seed = choice, None if choice.seed is None else self.seed(choice.seed)
        else:
            seed = self._named(choice)
            edit = Edit(seed.name)
        edit = replace(
            edit,
            strength=edit.strength if strength is None else strength,
            keep_colours=edit.keep_colours if keep_colours is None else keep_colours,
            protect=edit.protect if protect is None else read_protect(protect),
        )
        canvas = self._canvas(scene, edit, [seed] if seed else [])
        return Rendering(canvas, seed, edit.strength)

    def _canvas(self, scene: Scene, edit: Edit, seeds: Iterable[Seed]) -> Canvas:
        return Canvas.of(scene, edit, self._stylizers_for(seeds))

    def _enhance(
        self, image: Source, aspects: Sequence[Aspect | None], settings: Settings
    ) -> list[Result]:
        scene, min_gain, protect = self.analyse(image), settings.min_gain, settings.protect
        results: list[Result] = []
        with self.runtime.active():
            for aspect in aspects:
                box, cut = (None, ()) if aspect is None else self.crop(scene, aspect, protect)
                canvas = self._canvas(scene, replace(settings.edit, crop=box), self.seeds)
                search = self.strategy.search(canvas, settings)
                if not results:
                    plan = self.strategy.plan(canvas.scene, self.seeds, settings)
                    choice = choose(search, plan, min_gain)
                elif results[0].seed is None:
                    choice = Choice(reason=results[0].reason)
                else:
                    plan = Plan([self.seed(results[0].seed)], {}, settings.top)
                    choice = choose(search, plan, -1 if min_gain is None else min_gain)
                results.append(Result.of(scene.photo, search, choice, cut))
        return results


def _is_several(image: Any) -> bool:
    return isinstance(image, list | tuple) or is_batch(image)


@overload
def enhance(image: Sources, **settings: Any) -> list[Result]: ...
@overload
def enhance(image: Source, **settings: Any) -> Result: ...
def enhance(image: Any, **settings: Any) -> Result | list[Result]:
    """The main job in one call. It takes the settings of `Pipeline` and of its `enhance`."""
    choices = settings.keys() & inspect.signature(Pipeline).parameters.keys()
    return Pipeline(**{name: settings.pop(name) for name in choices}).enhance(image, **settings)


@overload
def score(image: Sources, **settings: Any) -> list[float]: ...
@overload
def score(image: Source, **settings: Any) -> float: ...
def score(image: Any, **settings: Any) -> float | list[float]:
    """A picture's predicted memorability, from 0 to 1. It takes the settings of `Pipeline`."""
    return Pipeline(**settings).score(image)
