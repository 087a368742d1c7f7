from dataclasses import replace

import onnx
import pytest
from helpers import difference, script, write_inverting_model

import scube
from scube.testing import sample_picture
from scube_export.onnx_files import parse_graph
from scube_plugins.stylizers.foreign import OnnxStylizer

PICTURE = sample_picture(100, 130)


def write_model(path, body, given="float[1,3,H,W] x", returned="float[1,3,H,W] y"):
    onnx.save(parse_graph(f"net ({given}) => ({returned}) {{ {body} }}"), path)
    return path


@pytest.mark.parametrize(
    "shape", ["1,3,H,W", "N,H,W,3", "1,3,224,224", "1,3,200,W", "3,H,W", "H,W,3"]
)
@pytest.mark.parametrize("white", [1.0, 255.0])
def test_any_image_to_image_model_is_a_seed(tmp_path, shape, white):
    seed = scube.add_seed(tmp_path / "p", write_inverting_model(tmp_path / "m.onnx", shape, white))
    assert difference(OnnxStylizer().stylize(PICTURE, seed), 255 - PICTURE).mean() < 4


@pytest.mark.parametrize("dtype", ["uint8", "float16", "double"])
def test_so_is_one_of_any_type(tmp_path, dtype):
    ends = [f'{dtype}[1,3,H,W] "{name}:0"' for name in "xy"]
    seed = scube.make_seed(write_model(tmp_path / "m.onnx", '"y:0" = Identity("x:0")', *ends))
    assert (
        difference(OnnxStylizer().stylize(PICTURE[:96, :128], seed), PICTURE[:96, :128]).max() < 1
    )


@pytest.mark.parametrize("multiple", [12, 16, 64])
def test_a_model_gets_the_multiple_that_it_needs(tmp_path, multiple):
    body = f"""
        small = AveragePool<kernel_shape={[multiple] * 2}, strides={[multiple] * 2}>(x)
        scales = Constant<value_floats=[1.0, 1.0, {multiple}.0, {multiple}.0]>()
        large = Resize(small, , scales)
        nothing = Sub(large, large)
        y = Add(x, nothing)
    """
    seed = scube.make_seed(write_model(tmp_path / "m.onnx", body))
    for picture in (PICTURE, PICTURE[:1, :1], sample_picture(336, 440)):
        assert difference(OnnxStylizer().stylize(picture, seed), picture).mean() < 4


@pytest.mark.parametrize(
    ("body", "ends", "message"),
    [
        ("z = Sub(x, x) y = Div(z, z)", {}, "returns NaN"),
        ("y = ReduceMean(x)", {"returned": "float[1,1,1,1] y"}, "not an RGB picture"),
        ("y = Add(x, z)", {"given": "float[1,3,H,W] x, float[1] z"}, "one RGB picture"),
        ("y = Cast<to=1>(x)", {"given": "int64[1,3,H,W] x"}, "not float or uint8"),
    ],
)
def test_a_model_that_makes_no_picture_is_refused(tmp_path, body, ends, message):
    with pytest.raises(scube.ModelError, match=message):
        scube.make_seed(write_model(tmp_path / "m.onnx", body, **ends))


def test_a_range_can_be_corrected_and_nan_is_never_black(tmp_path):
    seed = scube.make_seed(write_model(tmp_path / "m.onnx", "y = Sqrt(x)"))

    def with_layout(**changes):
        layout = seed.parameters["layout"] | changes
        changed = replace(seed, parameters=seed.parameters | {"layout": layout})
        return OnnxStylizer().stylize(PICTURE[:96, :128], changed)

    rooted = with_layout(input_range=[0, 4], output_range=[0, 2])
    assert difference(rooted, (PICTURE[:96, :128] / 255) ** 0.5 * 255).max() < 1
    with pytest.raises(scube.ModelError, match="returns NaN"):
        with_layout(input_range=[-9, 1])
    with pytest.raises(scube.InputError, match="layout is damaged"):
        with_layout(output_range=[1, 1])


def test_a_plain_install_can_use_one(tmp_path):
    printed = script(f"""
        import sys
        sys.modules["onnx"] = None
        import numpy, scube
        seed = scube.make_seed({str(write_inverting_model(tmp_path / "m.onnx"))!r})
        picture = scube.Pipeline(seeds=seed).stylize(numpy.zeros((9, 9, 3), "uint8"), seed)
        print(picture.getpixel((4, 4)))
    """)
    assert printed == "(255, 255, 255)"
