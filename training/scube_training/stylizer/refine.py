"""Trains one painting's seed against the painter that its pack already holds."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch

import scube
from scube.seeds.packs import write_seeds
from scube_plugins.stylizers.painter import style_file
from scube_training.paintings import Painting
from scube_training.runs import Schedule
from scube_training.splits import sample
from scube_training.stylizer.network import STYLE_PARTS, Painter
from scube_training.stylizer.trainer import StylizerSettings, train_stylizer

_PHOTOS = 200


def refine_seed(
    pack: Path,
    name: str,
    painting: Path,
    photos: Sequence[Path],
    steps: int = 500,
    settings: StylizerSettings = StylizerSettings(),  # noqa: B008 (it is frozen)
) -> None:
    """Replace the seed's style vector with one trained by the built-in seeds' own recipe."""
    seed = scube.Pipeline(seeds=pack).seed(name)
    painter = painter_of(seed)
    style = torch.from_numpy(seed.array("style"))
    with TemporaryDirectory() as run:
        network = train_stylizer(
            [Painting(painting, name, {})],
            sample(photos, _PHOTOS),
            Path(run),
            Schedule(steps=steps, check_every=steps),
            settings,
            start=(painter, style[None]),
        )
    parameters = {**seed.parameters, **style_file(network.styles([0])[0].detach().numpy())}
    write_seeds(pack, [replace(seed, parameters=parameters)], overwrite=True)


def painter_of(seed: scube.Seed) -> Painter:
    """The export keeps PyTorch's parameter names, behind a prefix."""
    if seed.stylizer != "painter" or len(seed.array("style")) != sum(STYLE_PARTS):
        raise scube.InputError(f"seed {seed.name!r} can't be trained; add it from a picture first")
    model = seed.file("model").read_bytes()
    stored = {
        weight.name.rpartition("/")[2]: torch.tensor(onnx.numpy_helper.to_array(weight))
        for weight in onnx.load_from_string(model).graph.initializer
    }
    painter = Painter()
    painter.load_state_dict({name: stored[name] for name in painter.state_dict()})
    return painter
