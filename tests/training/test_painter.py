from functools import partial

import numpy as np
import pytest
import torch
from helpers import EXAMPLE, difference, grey
from PIL import Image

import scube
from scube.testing import sample_picture
from scube_plugins.locations import MODELS
from scube_training.evaluation.s_cube_data import at_each_alpha
from scube_training.paintings import read_paintings
from scube_training.runs import Schedule
from scube_training.stylizer import tuning
from scube_training.stylizer.brushwork import lay_brushwork, offset_table, read_brushwork
from scube_training.stylizer.colours import colour_groups, colour_shifts, snapped
from scube_training.stylizer.photos import sketch_inputs
from scube_training.stylizer.planes import smooth, to_rgb, to_ycc
from scube_training.stylizer.trainer import StylizerSettings, train_stylizer

ONE = torch.tensor(1.0)
SMALL = {"loss_network": "vgg11", "pretrained": False, "device": "cpu"}


@pytest.fixture
def paintings(tmp_path):
    (folder := tmp_path / "paintings").mkdir()
    grain = np.random.default_rng(0).uniform(0.4, 1, (90, 90, 1))
    for name, colour in [("red", (1, 0.2, 0.2)), ("blue", (0.2, 0.2, 1))]:
        pixels = sample_picture(90, 90) * grain * colour
        Image.fromarray(pixels.astype("uint8")).save(folder / f"{name}.png")
    return folder


def test_colours_come_back_and_a_blur_wraps():
    picture = torch.rand(1, 3, 8, 12, generator=torch.Generator().manual_seed(0))
    assert torch.allclose(to_rgb(to_ycc(picture)), picture, atol=1e-5)
    rolled = smooth(picture.roll(5, 3), 2.0, wrap=True)
    assert torch.allclose(rolled, smooth(picture, 2.0, wrap=True).roll(5, 3), atol=1e-5)


def test_a_rough_outline_snaps_to_the_photos_edge():
    photo, rough = torch.zeros(1, 3, 64, 128), torch.zeros(1, 1, 64, 128)
    photo[:, 0, :, :30], rough[..., :33] = 0.8, 1
    outline = snapped(rough, colour_groups(photo), 2 * ONE)[0, 0, 32]
    assert outline.diff().argmin() == 29
    assert outline[29] - outline[30] > 0.6


def test_grey_takes_a_paintings_red_but_a_vivid_blue_stays_blue():
    neutral, blue, red = to_ycc(
        torch.tensor([[0.5, 0.1, 0.9], [0.5, 0.3, 0.1], [0.5, 0.9, 0.1]])[None, :, None]
    )[0, :, 0].T
    centres = torch.stack([neutral, blue])
    moved = centres + colour_shifts(centres, torch.tensor([0.5, 0.5]), red.repeat(9, 1))
    assert to_rgb(moved.T[None, :, None])[0, :, 0].argmax(0).tolist() == [0, 2]


@pytest.mark.parametrize(("direction", "axis"), [(1, 3), (-1, 2)])
def test_strokes_are_turned_to_follow_the_photo(direction, axis):
    tile = torch.zeros(1, 3, 192, 192)
    tile[:, 0] = 0.5 + 0.1 * (torch.arange(192) * torch.pi / 4).sin()
    wanted = torch.tensor([0.5, 0, 0, direction, 0]).view(1, 5, 1, 1).expand(1, 5, 6, 8)
    offsets = offset_table(wanted, 12 * ONE)
    brushwork = read_brushwork(tile, ONE / 2, ONE, torch.ones(3))
    marks, _ = lay_brushwork(brushwork, wanted[:, :3], wanted[:, 3:], offsets, ONE / 2)
    assert marks.diff(dim=axis).abs().mean() > 10 * marks.diff(dim=5 - axis).abs().mean()


def test_alpha_sets_the_amount_of_style(paintings, rated, tmp_path, pipeline):
    photos, inputs = sorted(rated.glob("*.png"))[:4], sketch_inputs(pipeline.analyse(EXAMPLE))

    def colour_taken(alpha):
        settings, schedule = (
            StylizerSettings(alpha=alpha, **SMALL),
            Schedule(steps=12, check_every=12),
        )
        run = tmp_path / str(alpha)
        sketch = train_stylizer(read_paintings(paintings), photos, run, schedule, settings)(*inputs)
        return sketch.recolouring.mean().item()

    assert colour_taken(10) > 1.25 * colour_taken(0)


def test_a_trained_painter_exports_as_a_pack(cli, paintings, rated, tmp_path):
    (tmp_path / "only.txt").write_text("red.png\n\nblue.png  #by-name #cool\n")
    small = ["--steps", 1, "--loss-network", "vgg11", "--no-pretrained", "--only", "only.txt"]
    cli("train", "stylizer", paintings, "--photos", rated, *small, "--alpha", 10, "-o", "run")
    cli("export", "stylizer", "run", "-o", "pack")
    pipeline = scube.Pipeline(seeds="pack")
    red, blue = (np.asarray(pipeline.stylize(grey(128), n)).mean((0, 1)) for n in ("red", "blue"))
    assert (red.argmax(), blue.argmax()) == (0, 2)
    assert pipeline.seed("blue").tags == ("by-name", "cool", "pack")

    levels = at_each_alpha([pipeline.seed("klimt-the-kiss")], [tmp_path / "pack"])
    (shipped,), (other,) = levels[2], levels[10]
    assert (other.file("tile"), other.file("sketch")) == (
        shipped.file("tile"),
        pipeline.seed("red").file("sketch"),
    )


def test_a_pack_without_a_painter_has_no_alpha(pipeline):
    with pytest.raises(scube.InputError, match="not a pack that `scube export stylizer` wrote"):
        at_each_alpha([pipeline.seed("klimt-the-kiss")], [MODELS / "photographic"])


def test_refining_a_seed_changes_only_its_amounts(tmp_path, rated, pipeline, monkeypatch):
    quick = partial(tuning.refine_seed, steps=6, settings=StylizerSettings(**SMALL))
    monkeypatch.setattr(tuning, "refine_seed", quick)
    before = scube.add_seed(tmp_path, EXAMPLE, tags=["ours"])
    scube.add_seed(tmp_path, EXAMPLE, tags=["ours"], refine=rated / "0.png", overwrite=True)
    (after,) = scube.load_pack(tmp_path)
    assert after.tags == before.tags
    assert after.parameters.keys() - before.parameters.keys() == {"colour", "strokes", "motifs"}
    assert all(after.file(name) == before.file(name) for name in before.parameters)
    assert (
        0 < difference(*(pipeline.stylize(EXAMPLE, each) for each in (before, after))).mean() < 15
    )
