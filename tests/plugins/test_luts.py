import numpy as np
import pytest
from helpers import EXAMPLE, difference
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter

import scube
from scube_plugins.stylizers.lut import LutStylizer

PICTURE = np.random.default_rng(0).integers(0, 256, (16, 48, 3), np.uint8)
PICTURE[0, :2] = [[0], [255]]
VALUES = PICTURE / 255


def grid(size):
    return np.indices((size,) * 3)[::-1].transpose(1, 2, 3, 0) / (size - 1)


def rows(values, gap=" "):
    return "".join(gap.join(f"{x:.6f}" for x in row) + "\n" for row in values.reshape(-1, 3))


def applied(path):
    return LutStylizer().stylize(PICTURE, scube.make_seed(path))


SWAP = rows(grid(3)[..., ::-1] * 0.9)
SWAPPED = VALUES[..., ::-1] * 0.9
PLAIN = f"LUT_3D_SIZE 2\n{rows(grid(2))}"
ROOTS = rows(np.linspace(0, 1, 1021)[:, None] ** [0.5, 1, 2])


@given(st.integers(2, 9))
def test_any_table_agrees_with_pillow(size):
    table = np.random.default_rng(size).random((size, size, size, 3), np.float32)
    seed = scube.Seed("s", "lut", {"table": scube.npy_bytes(table)})
    expected = Image.fromarray(PICTURE).filter(ImageFilter.Color3DLUT(size, table))
    assert difference(LutStylizer().stylize(PICTURE, seed), expected).max() <= 1


def test_a_lut_is_exact_at_full_size(tmp_path, pipeline):
    (path := tmp_path / "swap.CUBE").write_text(f"LUT_3D_SIZE 2\n{rows(grid(2)[..., ::-1])}")
    picture = np.tile(PICTURE, (32, 15, 1))
    assert (
        np.asarray(pipeline.stylize(picture, scube.make_seed(path))) == picture[..., ::-1]
    ).all()


CUBES = {
    "tabs": (f"LUT_3D_SIZE\t3\n{SWAP}".replace(" ", "\t"), SWAPPED),
    "typed": (f"\ufefftitle Warm #2\r\n\r\n lut_3d_size 3 # c\r{SWAP}\n\n# end", SWAPPED),
    "decimal commas": (f"DOMAIN_MIN 0,0 0,0 0,0\nLUT_3D_SIZE 3\n{SWAP.replace('.', ',')}", SWAPPED),
    "odd letters": (f"# a\x85b\u2028c\x0cd\nLUT_3D_SIZE 3\n{SWAP}\x1a\0", SWAPPED),
    "commas": (f"LUT_3D_SIZE 3\n{SWAP.replace(' ', ',')}", SWAPPED),
    "commas and spaces": (f"LUT_3D_SIZE 3\n{SWAP.replace(' ', ', ')}", SWAPPED),
    "semicolons": (f"LUT_3D_SIZE 3\n{SWAP.replace(' ', ';').replace('.', ',')}", SWAPPED),
    "domain": (
        f"DOMAIN_MIN 0 -1 .5\nDOMAIN_MAX 2 1 1\n{PLAIN}",
        (VALUES - [0, -1, 0.5]) / [2, 2, 0.5],
    ),
    "range": (f"LUT_3D_INPUT_RANGE -1 3\n{PLAIN}", (VALUES + 1) / 4),
    "beyond white": (f"LUT_3D_SIZE 2\n{rows(grid(2) * 2 - 0.5)}", VALUES * 2 - 0.5),
    "1D": (f"LUT_1D_SIZE 1021\n{ROOTS}", VALUES ** [0.5, 1, 2]),
    "1D domain": ("LUT_1D_SIZE 2\nDOMAIN_MAX 2 2 2\n1 1 1\n0 0 0", 1 - VALUES / 2),
    "shaper": (
        f"LUT_1D_SIZE 1021\nLUT_3D_SIZE 3\nLUT_3D_INPUT_RANGE 0 2\n{ROOTS}{SWAP}",
        (VALUES ** [0.5, 1, 2] / 2)[..., ::-1] * 0.9,
    ),
    "video in": (f"LUT_IN_VIDEO_RANGE\n{PLAIN}", (64 + 876 * VALUES) / 1023),
    "video in and out": (f"LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n{PLAIN}", VALUES),
}


@pytest.mark.parametrize("form", CUBES)
def test_every_form_of_cube_file_is_read(tmp_path, form):
    text, expected = CUBES[form]
    (path := tmp_path / "look.cube").write_bytes(text.encode())
    assert difference(applied(path), expected.clip(0, 1) * 255).max() <= 0.55


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no LUT_3D_SIZE"),
        ("LUT_3D_SIZE 2\n0 0 0", "calls for 8 rows, but it has 1"),
        ("LUT_3D_SIZE 9999", "from 2 to 256"),
        ("LUT_3D_SIZE", "line 1 .* expected 1 number"),
        (f"LUT_3D_SIZE 3\n{PLAIN}", "a second LUT_3D_SIZE"),
        (f"GAMMA 2.2\n{PLAIN}", "line 1 is 'GAMMA 2.2'"),
        (f"DOMAIN_MAX 0 1 1\n{PLAIN}", "lower number to a higher"),
        ("LUT_1D_SIZE 2\n0 0 0\n1 nan 1", "line 3"),
        ("LUT_1D_SIZE 2\n0,0,0,0,0,0\n1,0,1,0,1,0", "line 2"),
        ("LUT_1D_SIZE 2\n0 0 0\n1023 1023 1023", "white must be 1"),
    ],
)
def test_a_bad_cube_file_is_refused(tmp_path, text, message):
    (path := tmp_path / "bad.cube").write_text(text)
    with pytest.raises(scube.InputError, match=rf"bad\.cube: .*{message}"):
        scube.add_seed(tmp_path / "pack", path)
    assert not (tmp_path / "pack").exists()


LOOKS = {
    "same": lambda rgb: rgb,
    "swap": lambda rgb: rgb[..., ::-1] ** 1.5,
    "grey": lambda rgb: (rgb @ [0.3, 0.6, 0.1])[..., None].repeat(3, -1),
}


@pytest.mark.parametrize("look", LOOKS)
@pytest.mark.parametrize(("level", "tiled"), [(4, False), (4, True), (9, False)])
def test_a_picture_of_a_table_is_a_lut(tmp_path, look, level, tiled):
    table = (LOOKS[look](grid(size := level**2)) * 255).round().astype(np.uint8)
    table = table.reshape(level, level, size, size, 3).swapaxes(1, 2) if tiled else table
    Image.fromarray(table.reshape(level**3, -1, 3)).save(path := tmp_path / "film.tif")
    assert difference(applied(path), LOOKS[look](VALUES) * 255).max() <= 1.5


def test_a_painting_of_that_size_is_no_lut(tmp_path):
    y, x = np.indices((512, 512))
    pictures = [
        Image.open(EXAMPLE).resize((512, 512)),
        Image.fromarray(np.uint8(np.dstack([x, y, x]) // 2)),
        Image.fromarray(np.uint8((x // 32 + y // 32) % 2 * 255)),
        Image.new("RGB", (512, 512), "red"),
    ]
    for picture in pictures:
        picture.save(path := tmp_path / "clutter.bmp")
        with path.open("rb") as file:
            assert (LutStylizer().accepts(file), file.tell()) == (False, 0)


def test_a_table_of_the_wrong_shape_is_refused():
    seed = scube.Seed("s", "lut", {"table": scube.npy_bytes(np.zeros((2, 3)))})
    with pytest.raises(scube.InputError, match="N×N×N×3"):
        LutStylizer().stylize(PICTURE, seed)
