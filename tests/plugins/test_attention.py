import numpy as np
import pytest
from helpers import grey
from matplotlib import cbook
from PIL import Image, ImageDraw
from sklearn.datasets import load_sample_image

import scube
from scube_plugins.attention.histograms import class_histogram, spatial_histogram
from scube_plugins.attention.itti import normalise
from scube_plugins.attention.objects import name_objects
from scube_plugins.attention.segmentation import object_saliency, segment
from scube_plugins.attention.shvf import ShvfScorer
from scube_plugins.locations import MODELS

TARGETS = {
    "colour": {"fill": (230, 30, 30)},
    "intensity": {"fill": (255, 255, 255)},
    "orientation": {"upright": False},
}


def pop_out(kind, target):
    """A grid of like bars, with one that differs."""
    image = Image.new("RGB", (640, 480), (30, 30, 30))
    plain = {"fill": (30, 140, 30) if kind == "colour" else (120, 120, 120), "upright": True}
    for x in range(40, 640, 80):
        for y in range(40, 480, 80):
            bar = plain | (TARGETS[kind] if (x, y) == target else {})
            across, down = (6, 22) if bar["upright"] else (22, 6)
            ImageDraw.Draw(image).rectangle(
                (x - across, y - down, x + across, y + down), bar["fill"]
            )
    return image


@pytest.mark.parametrize("model", ["itti", "cross-layer"])
@pytest.mark.parametrize("kind", TARGETS)
@pytest.mark.parametrize("target", [(120, 120), (520, 280), (280, 360)])
def test_the_odd_one_pops_out(model, kind, target):
    values = scube.Pipeline(saliency=model).saliency(pop_out(kind, target))
    row, column = np.unravel_index(values.argmax(), values.shape)
    assert np.hypot(column - target[0], row - target[1]) < 40


@pytest.mark.parametrize("model", ["itti", "cross-layer", "learned"])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_gives_a_flat_map(model, level):
    values = scube.Pipeline(saliency=model).saliency(grey(level, 480, 640))
    assert (values.shape, values.dtype) == ((480, 640), np.float32)
    assert np.ptp(values) == 0


def test_normalisation_favours_a_lone_peak():
    values = np.zeros((9, 9), np.float32)
    values[1, 1] = 2
    assert normalise(values).max() == 1
    values[5, 5] = 1
    assert normalise(values).max() == 0.25
    values[5, 5] = 2
    assert normalise(values).max() == 0


def test_objects_take_their_mean_saliency():
    saliency = np.array([[0, 1], [0.2, 0.4]], np.float32)
    assert object_saliency(saliency, np.array([[7, 7], [-1, -1]])) == pytest.approx(
        np.array([[0.5] * 2, [0.3] * 2])
    )


def test_histograms_by_arithmetic():
    object_map = np.array([[1, 0], [0, 0]], np.float32)
    whole, local, joint = (spatial_histogram(object_map, k) for k in ("global", "local", "joint"))
    assert (whole[0], whole[15]) == (0.75, 0.25)
    assert np.flatnonzero(local).tolist() == [15, 16, 32, 48]
    assert joint == pytest.approx(np.concatenate([whole / 5, local * 4 / 5]))


def test_class_histograms_by_arithmetic():
    classes = np.array([[0, 0], [0, 2]])[..., None]
    attention = np.array([[0, 0.1], [0, 1]], np.float32)
    assert class_histogram(classes, 3, None, "global").tolist() == [0.75, 0, 0.25]
    areas, glanced, looked = class_histogram(classes, 3, attention, "global").reshape(3, 3).tolist()
    assert (areas, glanced, looked) == ([0.75, 0, 0.25], [0.25, 0, 0.25], [0, 0, 0.25])
    assert np.flatnonzero(class_histogram(classes, 3, None, "local")).tolist() == [0, 3, 6, 11]


def test_objects_get_their_names():
    names = scube.load_model(MODELS / "objects.onnx").metadata["names"]
    portrait = scube.read_pixels(cbook.get_sample_data("grace_hopper.jpg", asfileobj=False))
    assert "suit" in [names[each] for each in name_objects(portrait)[6, 4]]
    assert "palace" in [names[each] for each in name_objects(load_sample_image("china.jpg"))[4, 2]]


def test_segmentation_separates_an_object_from_its_ground():
    picture = grey(200, 128, 128)
    picture[40:90, 40:90] = (200, 0, 0)
    labels = segment(picture)
    assert not set(labels[45:85, 45:85].ravel()) & set(labels[:30].ravel())


@pytest.mark.parametrize(
    ("labels", "message"), [(np.zeros((5, 6), int), "is 6×5"), (np.zeros((40, 60)), "whole number")]
)
def test_a_bad_label_map_is_refused(labels, message):
    with pytest.raises(scube.InputError, match=message):
        ShvfScorer().score([grey(9)], [labels])
