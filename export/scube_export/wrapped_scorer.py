"""Puts anyone's ONNX image model behind the pixel contract, as a scorer. Needs no torch."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import compose, helper, version_converter

import scube
from scube.errors import one_line
from scube.files import refuse_existing, write_bytes
from scube.testing import sample_picture
from scube_export import wrappers
from scube_export.onnx_files import IR_VERSION, OPSET, chain, parse_graph, stamped

_PREFIX = "wrapped/"
_LAYOUTS = {"nchw": [0, 1, 2, 3], "nhwc": [0, 2, 3, 1]}
_ACTIVATIONS = {"none": "Identity", "sigmoid": "Sigmoid", "softmax": "Softmax"}

_BEFORE = """
before (float[N,3,h,w] pixels) => ({type}[?,?,?,?] tensor)
{{
    channels = Gather<axis=1>(pixels, order)
    scaled = Mul(channels, scale)
    shifted = Add(scaled, shift)
    arranged = Transpose<perm={axes}>(shifted)
    tensor = Cast<to={code}>(arranged)
}}
"""
_AFTER = """
after ({type} answers) => (float[N] unclipped, float[N] scores)
<int64[2] shape = {{-1, {count}}}, float zero = {{0}}, float one = {{1}}>
{{
    values = Cast<to=1>(answers)
    rows = Reshape(values, shape)
    activated = {activation}(rows)
    combined = MatMul(activated, weights)
    raised = Sub(combined, worst)
    unclipped = Div(raised, span)
    scores = Clip(unclipped, zero, one)
}}
"""
_ONE_AT_A_TIME = """
each (uint8[N,H,W,3] images) => (float[N] scores)
<int64[1] second = {1}>
{
    singles = Unsqueeze(images, second)
    column = Scan<num_scan_inputs=1>(singles)
    scores = Squeeze(column, second)
}
"""


def wrap_scorer(
    model: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    size: int | Sequence[int] | None = None,
    layout: str | None = None,
    bgr: bool = False,
    input_range: Sequence[float] | None = None,
    mean: Sequence[float] = (0, 0, 0),
    std: Sequence[float] = (1, 1, 1),
    output_name: str | None = None,
    activation: str = "none",
    weights: Sequence[float] | None = None,
    column: int | None = None,
    output_range: Sequence[float] = (0, 1),
    licence: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Write a scorer that holds `model`, for `Pipeline(scorer=...)` and for bundles.

    A picture is squashed to `size` (a side, or width and height), scaled to `input_range` (black
    and white), and has `mean` subtracted and `std` divided out. The answer goes through
    `activation`; of several numbers, `column` picks one or `weights` adds them up; and
    `output_range` (worst and best) becomes 0 to 1. `size` and `layout` default to the model's own.
    """
    if not overwrite:
        refuse_existing(Path(output))
    source = scube.load_model(model)
    inputs = source.session.get_inputs()
    if len(inputs) != 1 or len(inputs[0].shape) != 4:
        shapes = [each.shape for each in inputs]
        raise scube.ModelError(f"{model} must take one batch of pictures, not {shapes}")
    core = _prefixed(source)
    ends = {value.name.removeprefix(_PREFIX): value for value in core.graph.output}
    answers = _chosen("output", output_name or next(iter(ends)), ends)
    before = _before(core.graph.input[0], size, layout, bgr, input_range, mean, std)
    fed = _joined(before, core, "tensor", core.graph.input[0].name, [answers.name])

    pictures = np.stack([sample_picture(120, 160, number) for number in range(3)])
    example = _run(fed, pictures[:1], source)[0]
    after = _after(answers, example, activation, weights, column, output_range)
    scorer = _joined(fed, after, answers.name, "answers", ["unclipped", "scores"])
    singly = np.concatenate([_run(scorer, each[None], source)[0] for each in pictures])
    if not ((singly > -0.25) & (singly < 1.25)).any():
        found = output_range[0] + singly * (output_range[1] - output_range[0])
        raise scube.InputError(
            f"{model} gives {', '.join(f'{each:.3g}' for each in found)} for three test pictures; "
            "set its output range or activation, or check its input range"
        )
    del scorer.graph.output[0]
    if not _takes_batches(scorer, pictures, singly.clip(0, 1), source):
        scorer = _one_at_a_time(scorer)
    metadata = {"kind": "scorer", "provenance": {"wraps": source.path.name}}
    content = stamped(scorer, metadata | ({"licence": licence} if licence else {}))
    write_bytes(Path(output), content, overwrite=overwrite, source=source.path)
    return Path(output)


def _prefixed(source: scube.OnnxModel) -> onnx.ModelProto:
    """The model at our opset or a later one, with names that can't clash with ours."""
    model = onnx.load_from_string(source.content)
    model.ir_version = max(model.ir_version, IR_VERSION)
    (picture,) = (each for each in model.graph.input if each.name in source.inputs)
    model.graph.input[0].CopyFrom(picture)
    del model.graph.input[1:], model.metadata_props[:]
    try:
        if _opset(model) < OPSET:
            model = version_converter.convert_version(model, OPSET)
    except Exception as error:
        reason = one_line(error)
        raise scube.ModelError(f"{source.path}: export it at opset {OPSET}: {reason}") from error
    del model.graph.value_info[:]  # they would pin the size of a batch
    return compose.add_prefix(model, _PREFIX, rename_functions=False)


def _before(
    tensor: onnx.ValueInfoProto,
    size: int | Sequence[int] | None,
    layout: str | None,
    bgr: bool,
    input_range: Sequence[float] | None,
    mean: Sequence[float],
    std: Sequence[float],
) -> onnx.ModelProto:
    code = tensor.type.tensor_type.elem_type
    lengths = [max(axis.dim_value, 0) for axis in tensor.type.tensor_type.shape.dim]
    fitting = [name for name in _LAYOUTS if lengths[name.index("c")] == 3]
    if layout is None and len(fitting) != 1:
        raise scube.InputError(f"the model's axes are {lengths}; set its layout, nchw or nhwc")
    axes = _chosen("layout", layout := (layout or fitting[0]).lower(), _LAYOUTS)
    declared = [lengths[layout.index(side)] for side in "wh"]
    width, height = _numbers("size", declared if size is None else size, 2).astype(int)
    if min(width, height) < 1:
        raise scube.InputError("the model takes any size; set the size that it was trained at")
    if any(own not in (0, asked) for own, asked in zip(declared, (width, height), strict=True)):
        raise scube.InputError("the model takes {}×{} pixels; leave the size out".format(*declared))
    is_whole = code == onnx.TensorProto.UINT8
    white_level = 255 if is_whole else 1
    black, white = _numbers("input range", input_range or (0, white_level), 2, distinct=True)
    centre, spread = (_numbers(*each, 3)[:, None, None] for each in (("mean", mean), ("std", std)))
    if not spread.all():
        raise scube.InputError("std can't be 0")
    graph = parse_graph(
        _BEFORE.format(type=_type(tensor), axes=axes, code=code),
        order=np.array([2, 1, 0] if bgr else [0, 1, 2]),
        scale=(white - black) / spread,
        shift=(black - centre) / spread + np.float32(is_whole / 2),
    )
    return chain([wrappers.squash(height, width), graph], ["tensor"])


def _after(
    answers: onnx.ValueInfoProto,
    example: NDArray[Any],
    activation: str,
    weights: Sequence[float] | None,
    column: int | None,
    output_range: Sequence[float],
) -> onnx.ModelProto:
    count = example.size
    if weights is None:
        column = 0 if column is None and count == 1 else column
        if column is None or not 0 <= column < count:
            raise scube.InputError(
                f"the model gives {count} numbers for a picture; "
                f"set weights, or a column from 0 to {count - 1}"
            )
        weights = np.eye(1, count, column)[0].tolist()
    if activation == "softmax" and count == 1:
        raise scube.InputError("the softmax of one number is always 1; use sigmoid")
    worst, best = _numbers("output range", output_range, 2, distinct=True)
    operator = _chosen("activation", activation, _ACTIVATIONS)
    shape = f"[{','.join('?' * example.ndim)}]" if example.ndim else ""
    text = _AFTER.format(type=_type(answers) + shape, count=count, activation=operator)
    constants = {"weights": _numbers("weights", weights, count), "worst": worst}
    return parse_graph(text, **constants, span=best - worst)


def _joined(
    first: onnx.ModelProto, second: onnx.ModelProto, given: str, taken: str, outputs: list[str]
) -> onnx.ModelProto:
    """Our graphs mean the same at every later opset, so they take on the model's."""
    ir_version, opset = max(first.ir_version, second.ir_version), max(map(_opset, (first, second)))
    for model in (first, second):
        model.ir_version = ir_version
        _standard(model).version = opset
    return compose.merge_models(first, second, [(given, taken)], outputs=outputs)


def _takes_batches(
    scorer: onnx.ModelProto, pictures: NDArray[Any], singly: NDArray[Any], source: scube.OnnxModel
) -> bool:
    with suppress(scube.ModelError):
        (together,) = _run(scorer, pictures, source)
        return together.shape == singly.shape and np.allclose(together, singly, atol=1e-3)
    return False


def _one_at_a_time(scorer: onnx.ModelProto) -> onnx.ModelProto:
    outer = parse_graph(_ONE_AT_A_TIME).graph
    (scan,) = (node for node in outer.node if node.op_type == "Scan")
    scan.attribute.append(
        helper.make_attribute("body", compose.add_prefix_graph(scorer.graph, "1/"))
    )
    scorer.graph.CopyFrom(outer)
    return scorer


def _run(model: onnx.ModelProto, images: NDArray[Any], source: scube.OnnxModel) -> list[Any]:
    try:
        return scube.OnnxModel(model.SerializeToString()).run(images=images)
    except scube.ModelError as error:
        reason = one_line(error.__cause__ or error)
        raise scube.ModelError(f"{source.path} fails at that size and layout: {reason}") from error


def _numbers(name: str, given: Any, count: int, distinct: bool = False) -> NDArray[np.float32]:
    with suppress(ValueError, TypeError):
        values = np.broadcast_to(np.array(given, np.float32), count)
        if np.isfinite(values).all() and (not distinct or np.ptp(values)):
            return values
    kind = "different numbers" if distinct else "numbers"
    raise scube.InputError(f"{name} must be {count} {kind}, not {given!r}")


def _chosen(kind: str, name: str, known: dict[str, Any]) -> Any:
    if name not in known:
        raise scube.unknown_name(kind, name, known)
    return known[name]


def _type(value: onnx.ValueInfoProto) -> str:
    return onnx.TensorProto.DataType.Name(value.type.tensor_type.elem_type).lower()


def _standard(model: onnx.ModelProto) -> onnx.OperatorSetIdProto:
    return next(each for each in model.opset_import if each.domain in ("", "ai.onnx"))


def _opset(model: onnx.ModelProto) -> int:
    return _standard(model).version
