import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx.reference import ReferenceEvaluator

import scube
from scube.runtime.devices import onnxruntime
from scube.runtime.sessions import GRAPHS
from scube_export.onnx_files import UNSTATED_LICENCE, halve_weights, parse_graph, quarter_weights
from scube_export.pixel_graphs import shipped_graphs
from scube_export.portability import unportable
from scube_export.verify import verified
from scube_plugins.locations import MODELS

RESIZES = """
resizes (float[N,C,H,W] planes, int64[2] size)
    => (float[N,C,h,w] expected, float[N,C,h,w] shrunk, float[N,C,h,w] squashed) {
    leading = Shape<end=2>(planes)
    sizes = Concat<axis=0>(leading, size)
    expected = Resize<mode="linear", antialias=1>(planes, , , sizes)
    shrunk = scube.Shrink(planes, size)
    pictures = Transpose<perm=[0,2,3,1]>(planes)
    squashed = scube.Squash(pictures, size)
}
"""
SHIPPED = sorted([*GRAPHS.glob("*.onnx"), *MODELS.rglob("*.onnx")])
sides = st.integers(1, 90)


def session(model):
    return onnxruntime().InferenceSession(model.SerializeToString())


@pytest.fixture(scope="module")
def resizes():
    return session(parse_graph(RESIZES))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(shape=st.tuples(st.integers(1, 2), st.integers(1, 3), sides, sides), h=sides, w=sides)
def test_our_resizes_equal_the_antialiased_one(resizes, shape, h, w):
    planes = np.random.default_rng(0).random(shape, np.float32)
    expected, *ours = resizes.run(None, {"planes": planes, "size": np.array([h, w])})
    for actual in ours:
        np.testing.assert_allclose(actual, expected, atol=1e-4)


def test_the_shipped_pixel_graphs_match_their_source():
    for path, source in shipped_graphs().items():
        assert onnx.load(path).graph == parse_graph(source).graph, path.name


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("y = Min(x, x)", "Min to 'y': CUDA or WebGPU lacks it"),
        ("y = Atan(x)", "lacks it"),
        ("a = Cast<to=2>(x) y = Cast<to=1>(a)", "'a' is uint8"),
        ("a = Cast<to=11>(x) y = Cast<to=1>(a)", "'a' is double"),
        ("s = Shape(x) y = Resize<antialias=1>(x, , , s)", "can't antialias"),
        ("t = Transpose<perm=[0,2,3,1]>(x) s = Shape(t) y = Resize(t, , , s)", "last two axes"),
        ("s = Constant<value_ints=[1,6,8,8]>() y = Resize(x, , , s)", "last two axes"),
    ],
)
def test_what_is_not_portable_is_named_and_refused(body, fault):
    model = parse_graph(f"g (float[1,3,H,W] x) => (float[?,?,?,?] y) {{ {body} }}")
    assert fault in " ".join(unportable(model))
    with pytest.raises(scube.ModelError, match="isn't portable"):
        verified(model, {"kind": "scorer"}, [])


@pytest.mark.parametrize("expected", [[2.0, 4.5], [2.0, np.nan], [2.0]])
def test_an_export_that_differs_from_its_source_fails(expected):
    double = parse_graph("double (float[N] x) => (float[N] y) { y = Add(x, x) }")
    with pytest.raises(scube.ModelError, match="differs from its source"):
        verified(double, {"kind": "scorer"}, [({"x": np.float32([1, 2])}, [expected])])


def test_quartered_weights_keep_each_channels_precision():
    weights = np.random.default_rng(0).normal(size=(2, 2048)).astype(np.float32)
    weights[1] /= 1000
    model = parse_graph("add (float[2,N] x) => (float[2,N] y) { y = Add(x, w) }", w=weights)
    quarter_weights(model)
    halve_weights(model)
    assert model.ByteSize() < weights.nbytes * 0.3
    assert not unportable(model)
    (stored,) = ReferenceEvaluator(model).run(None, {"x": 0 * weights})
    assert (np.abs(stored - weights).max(1) < np.abs(weights).max(1) / 200).all()


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_every_shipped_model_is_portable_and_has_a_licence(path):
    assert unportable(onnx.load(path)) == []
    assert scube.load_model(path).metadata["licence"] != UNSTATED_LICENCE
