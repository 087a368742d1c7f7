"""The plugins that judge edits, and how each of them applies under a user's settings."""

from collections.abc import Sequence
from dataclasses import dataclass

from scube.interfaces import Forecast
from scube.plugins.plugin import Plugin
from scube.render.canvas import Canvas
from scube.scene import Scene
from scube.search.choice import Plan
from scube.search.objective import Objective
from scube.search.settings import Settings
from scube.search.taste import Taste
from scube.search.trials import Search
from scube.seeds.seed import Seed


@dataclass(frozen=True)
class Strategy:
    objective: Objective
    selector: Plugin
    fidelity: Plugin
    built_in_scorer: Plugin
    """It predicts appeal, whatever the objective."""
    built_in_seeds: dict[str, Seed]

    @property
    def selector_applies(self) -> bool:
        return self.selector.fitted_for in (None, self.objective.identity)

    def forecast(self, scene: Scene, seeds: Sequence[Seed]) -> dict[str, Forecast]:
        return self.selector.forecast(scene, seeds) if self.selector_applies else {}

    def search(self, canvas: Canvas, settings: Settings) -> Search:
        taste = self.taste(settings.taste)
        return Search(canvas, self.objective, self.fidelity, settings.min_fidelity, taste)

    def plan(self, scene: Scene, seeds: Sequence[Seed], settings: Settings) -> Plan:
        # A scorer that goes by its name alone may have changed since the selector was fitted.
        is_current = self.objective.is_identified or self.selector.fitted_for is None
        return Plan(
            seeds,
            self.forecast(scene, seeds),
            settings.top,
            trusted=settings.are_usual and is_current,
            exhaustive=self.selector.exhaustive,
        )

    def taste(self, asked: bool | None = None) -> Taste | None:
        """Unless asked, taste governs only built-in seeds under the built-in scorer."""
        scorer, judge = self.objective.only_scorer, self.built_in_scorer
        if not asked and not (scorer and scorer.identity == judge.identity):
            return None
        governs = self._is_built_in if asked is None else lambda seed: bool(asked)
        limits = judge.instance.taste
        return limits and Taste(judge, governs, limits["weight"], limits["most_lost"])

    def _is_built_in(self, seed: Seed) -> bool:
        built_in = self.built_in_seeds.get(seed.name)
        return built_in is not None and built_in.identity == seed.identity
