import numpy as np
import pytest

import scube
from scube.testing import sample_picture

PIXELS = sample_picture(48, 64)


class Tensor:
    """What the reader uses of a PyTorch tensor."""

    def __init__(self, array, attached=True):
        self.array, self.shape, self.attached = array, array.shape, attached

    def __array__(self, dtype=None, copy=None):
        assert not self.attached
        return self.array

    def detach(self):
        return Tensor(self.array, attached=False)

    def is_floating_point(self):
        return self.array.dtype.kind == "f"

    def cpu(self):
        return self

    float = cpu


@pytest.mark.parametrize(
    "source",
    [
        PIXELS / 255,
        (PIXELS / 255).astype(np.float16),
        PIXELS.astype(np.float32),
        PIXELS.transpose(2, 0, 1),
        Tensor(PIXELS),
        Tensor(PIXELS.transpose(2, 0, 1)[None] / 255),
    ],
)
def test_any_clear_layout_and_range_gives_the_same_picture(source):
    assert np.array_equal(scube.read_pixels(source), PIXELS)


@pytest.mark.parametrize("shape", [(48, 64), (48, 64, 1), (1, 48, 64)])
def test_grey(shape):
    assert np.array_equal(scube.read_pixels(PIXELS[..., 0].reshape(shape)), PIXELS[..., [0, 0, 0]])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (PIXELS / 127 - 1, "undo its normalisation.*BGR"),
        (PIXELS / 100, "floats from 0 to 1"),
        (PIXELS * np.nan, "nan"),
        (PIXELS.astype(np.uint16), "uint16"),
        (PIXELS[..., :2], r"\(48, 64, 2\).*BGR"),
        (np.stack([PIXELS] * 2), "one picture"),
        (Tensor(PIXELS[:3]), "first or last"),
        (PIXELS[:0] / 255, "no pixels"),
    ],
)
def test_what_is_unclear_is_refused(source, message):
    with pytest.raises(scube.InputError, match=message):
        scube.read_image(source)
