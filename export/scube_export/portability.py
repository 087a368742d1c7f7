"""Finds what would keep a model from running wholly on CUDA and on WebGPU, without either."""

from collections.abc import Iterator

import onnx
from onnx import TensorProto

# Those with a kernel in both onnxruntime's CUDA provider and onnxruntime-web's JSEP back end.
_ON_BOTH = """
    Abs Add ArgMax ArgMin AveragePool BatchNormalization Cast Ceil Clip Concat Constant
    ConstantOfShape Conv ConvTranspose Cos CumSum DepthToSpace Div Einsum Elu Equal Erf Exp Expand
    Flatten Floor Gather GatherElements GatherND Gemm GlobalAveragePool GlobalMaxPool Greater
    GreaterOrEqual GridSample HardSigmoid HardSwish Identity InstanceNormalization
    LayerNormalization LeakyRelu Less LessOrEqual Log MatMul MaxPool Mul Neg Not Pad Pow Range
    Reciprocal ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin
    ReduceProd ReduceSum ReduceSumSquare Relu Reshape Resize ScatterND Shape Sigmoid Sin Slice
    Softmax Split Sqrt Squeeze Sub Tan Tanh ThresholdedRelu Tile Transpose Unsqueeze Where
"""
_OPERATORS = frozenset(_ON_BOTH.split())
_TYPES = {TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64, TensorProto.BOOL}
_REMEDIES = {
    "Min": "use Clip, or a - Relu(a - b)",
    "Max": "use Clip, or a + Relu(b - a)",
    "Round": "use Floor(x + 0.5)",
    "QuantizeLinear": "use scube.Pixels",
}


def unportable(model: onnx.ModelProto) -> list[str]:
    """One line for each fault; none if the model is portable.

    What depends only on weights is folded at load time, and whole numbers that depend only on
    shapes are worked out on the CPU by design, so both may use any operator.
    """
    graph = onnx.shape_inference.infer_shapes(model, data_prop=True).graph
    tensors = {v.name: v.type.tensor_type for v in [*graph.input, *graph.value_info, *graph.output]}
    ends = {value.name for value in [*graph.input, *graph.output]}
    varying = {value.name for value in graph.input}
    from_values = set(varying)
    faults = []
    for node in graph.node:
        if varying.isdisjoint(node.input):
            continue
        varying.update(node.output)
        if node.op_type != "Shape" and not from_values.isdisjoint(node.input):
            from_values.update(node.output)
        elif tensors.get(node.output[0], _UNKNOWN).elem_type == TensorProto.INT64:
            continue
        faults += [
            f"{node.op_type} to {node.output[0]!r}: {fault}"
            for fault in _faults(node, tensors, ends)
        ]
    return faults


_UNKNOWN = onnx.TypeProto.Tensor(elem_type=TensorProto.FLOAT)


def _faults(
    node: onnx.NodeProto, tensors: dict[str, onnx.TypeProto.Tensor], ends: set[str]
) -> Iterator[str]:
    if node.domain or node.op_type not in _OPERATORS:
        yield f"CUDA or WebGPU lacks it; {_REMEDIES.get(node.op_type, 'use other operators')}"
    for name in [*node.input, *node.output]:
        kind = tensors.get(name, _UNKNOWN).elem_type
        at_an_end = kind == TensorProto.UINT8 and name in ends and node.op_type in ("Cast", "Shape")
        if kind not in _TYPES and not at_an_end:
            called = TensorProto.DataType.Name(kind).lower()
            yield f"{name!r} is {called}; Cast at the graph's ends, and use float inside"
    if node.op_type in ("Resize", "GridSample"):
        before, after = (tensors.get(names[0], _UNKNOWN) for names in (node.input, node.output))
        lengths = [[axis.dim_value for axis in each.shape.dim] for each in (before, after)]
        changed = any(a and b and a != b for a, b in zip(*(n[:2] for n in lengths), strict=False))
        # Nobody resizes planes that are always three pixels wide.
        colours_last = lengths[0][3:] == [3]
        if len(lengths[0]) not in (0, 4) or changed or colours_last:
            yield "only the last two axes of N×C×H×W can be resampled"
        if any(each.name == "antialias" and each.i for each in node.attribute):
            yield "WebGPU can't antialias; use scube.Shrink"
