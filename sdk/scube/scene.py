"""What is known of one photo. Each part is worked out once, when it is first needed."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from scube.errors import unknown_name
from scube.images.photo import Frame, Photo
from scube.interfaces import Map, Pixels
from scube.render.compositing import outline, resize_map
from scube.runtime.devices import Runtime
from scube.runtime.parallel import side_by_side

if TYPE_CHECKING:
    from scube.plugins.plugin import Plugin

DETECTED = ("faces", "skin", "text")
MAPS = ("saliency", "subject", *DETECTED)


class Picture:
    """Pixels that don't change, with what models have made of them, so that each runs once."""

    def __init__(self, image: Pixels) -> None:
        self._image = image
        self.known: dict[Hashable, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"known": {}}

    @property
    def image(self) -> Pixels:
        return self._image

    def once[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """`compute()`, remembered under `key` for as long as this picture lives."""
        if key not in self.known:
            self.known[key] = compute()
        return self.known[key]


@dataclass(frozen=True)
class Analysers:
    """The plugins that fill in a Scene, and where they run."""

    saliency: Plugin
    detectors: tuple[Plugin, ...]
    """Each map comes from the first one that finds it."""
    runtime: Runtime


class Scene(Picture):
    """What `Pipeline.analyse` returns. Its maps are read-only, and have the size of `image`.

    Pass it to a Pipeline in place of the photo, and the calls share one analysis.
    """

    def __init__(self, photo: Photo, analysers: Analysers) -> None:
        self.photo, self.analysers, self.known = photo, analysers, {}

    @classmethod
    def of(cls, image: Pixels) -> Scene:
        """The Scene of exactly these pixels, whatever their size, by the built-in models."""
        from scube.plugins.choosing import built_in_analysers  # it imports this module

        return cls(Photo((Frame(image.copy()),)), built_in_analysers()).at_full_size()

    @property
    def frame(self) -> Frame:
        return self.photo.frames[0]

    @property
    def image(self) -> Pixels:
        """The proxy: the working copy of about 384² pixels that plugins see."""
        with self.analysers.runtime.active():
            return self.frame.proxy

    @property
    def saliency(self) -> Map:
        """Where people look."""
        return self.map("saliency")

    @property
    def subject(self) -> Map:
        """What people look at, outlined along the photo's edges."""
        return self.map("subject")

    @property
    def faces(self) -> Map:
        return self.map("faces")

    @property
    def skin(self) -> Map:
        return self.map("skin")

    @property
    def text(self) -> Map:
        return self.map("text")

    def map(self, name: str) -> Map:
        """One of `MAPS`."""
        return self.maps([name])[name]

    def maps(self, names: Collection[str]) -> dict[str, Map]:
        """Several of `MAPS`. The saliency model and the detectors run at the same time."""
        missing: dict[bool, list[str]] = {}
        for name in names:
            if name not in MAPS:
                raise unknown_name("map", name, MAPS)
            if name not in self.known:
                missing.setdefault(name in DETECTED, []).append(name)
        if missing:
            with self.analysers.runtime.active():
                self._fill(self.image, list(missing.values()))
        return {name: self.known[name] for name in names}

    def at_full_size(self) -> Scene:
        """The same analysis, enlarged, with the whole photo as its `image`."""
        return _FullSizeScene(self)

    def of_frames(self, *frames: Frame) -> Scene:
        """The Scene of another page or of a crop, by the same models."""
        return Scene(replace(self.photo, frames=frames), self.analysers)

    def _fill(self, image: Pixels, groups: list[list[str]]) -> None:
        def draw(names: list[str]) -> None:
            for name in names:
                values = self._draw(name, image)
                values.flags.writeable = False
                self.known[name] = values

        side_by_side(draw, groups)

    def _draw(self, name: str, image: Pixels) -> Map:
        def found(plugin: Plugin) -> dict[str, Map]:
            return self.once(plugin, lambda: plugin.maps(image))

        if name in DETECTED:
            detected = map(found, self.analysers.detectors)
            return resize_map(next(each[name] for each in detected if name in each), image.shape)
        rough = found(self.analysers.saliency)
        if name == "saliency":
            return resize_map(rough["saliency"], image.shape)
        return outline(image, rough.get("subject", rough["saliency"]))

    def _repr_png_(self) -> bytes:
        from scube.render import notebook

        return notebook.as_png(notebook.scene_tiles(self))

    def _repr_html_(self) -> str:
        from scube.render import notebook

        return notebook.as_html(notebook.scene_tiles(self))


class _FullSizeScene(Scene):
    def __init__(self, small: Scene) -> None:
        super().__init__(small.photo, small.analysers)
        self._small = small

    @property
    def image(self) -> Pixels:
        pixels = self.frame.visible.view()
        pixels.flags.writeable = False
        return pixels

    def _draw(self, name: str, image: Pixels) -> Map:
        return resize_map(self._small.map(name), image.shape)
