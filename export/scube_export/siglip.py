"""The `siglip` scorer's file: SigLIP's graph with no weights, and our head on it.

Each weight is an input, named as in the hub's file. The plugin fills them in on first use.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx

from scube.files import write_bytes
from scube.testing import sample_picture
from scube_export import wrappers
from scube_export.heads import small_head_graph
from scube_export.onnx_files import chain, parse_graph, stamped
from scube_export.verify import verified
from scube_plugins.siglip import with_weights
from scube_training.features import FrozenFeatures
from scube_training.fit.kernel_head import KernelHead
from scube_training.scorer.siglip import SIDE

_WIDTH, _HEADS, _LAYERS = 768, 12, 12
_SUMMARISED = (5, 7, 9)


class _Graph:
    """Writes ONNX text one node at a time."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.weights: list[str] = []

    def node(self, operator: str, *inputs: str) -> str:
        self.lines.append(f"v{len(self.lines)} = {operator}({', '.join(inputs)})")
        return f"v{len(self.lines) - 1}"

    def weight(self, name: str, axes: int = 1) -> str:
        self.weights.append(f'float[{",".join("?" * axes)}] "vision_model.{name}"')
        return f'"vision_model.{name}"'

    def norm(self, name: str, tokens: str) -> str:
        scale, shift = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.node("LayerNormalization<epsilon=1e-6>", tokens, scale, shift)

    def affine(self, tokens: str, matrix: str, bias: str) -> str:
        return self.node("Add", self.node("MatMul", tokens, self.node("Transpose", matrix)), bias)

    def linear(self, name: str, tokens: str) -> str:
        return self.affine(tokens, self.weight(f"{name}.weight", 2), self.weight(f"{name}.bias"))

    def attend(self, queries: str, keys: str, values: str) -> str:
        queries, keys, values = (
            self.node(f"Transpose<perm={order}>", self.node("Reshape", each, "by_head"))
            for each, order in zip(
                (queries, keys, values), ([0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]), strict=True
            )
        )
        affinity = self.node("MatMul", self.node("Mul", queries, "temper"), keys)
        mixed = self.node("MatMul", self.node("Softmax", affinity), values)
        return self.node("Reshape", self.node("Transpose<perm=[0,2,1,3]>", mixed), "joined")

    def feed_forward(self, name: str, norm: str, tokens: str) -> str:
        """The tokens plus their MLP, whose activation is GELU's tanh form."""
        x = self.linear(f"{name}.mlp.fc1", self.norm(f"{name}.{norm}", tokens))
        factor = self.node("Add", self.node("Mul", self.node("Mul", x, x), "cubic"), "linear")
        active = self.node("Mul", x, self.node("Sigmoid", self.node("Mul", x, factor)))
        return self.node("Add", tokens, self.linear(f"{name}.mlp.fc2", active))


def backbone_graph() -> onnx.ModelProto:
    """From `pixels` to the `features` that `FrozenFeatures.layers` gives for SigLIP."""
    graph = _Graph()
    node, weight = graph.node, graph.weight
    signed = node("Sub", node("Add", "pixels", "pixels"), "one")
    patching = (
        weight("embeddings.patch_embedding.weight", 4),
        weight("embeddings.patch_embedding.bias"),
    )
    patches = node("Reshape", node("Conv<strides=[16,16]>", signed, *patching), "joined")
    places = weight("embeddings.position_embedding.weight", 2)
    tokens, summaries = node("Add", node("Transpose<perm=[0,2,1]>", patches), places), []
    for depth in range(_LAYERS):
        layer = f"encoder.layers.{depth}"
        normed = graph.norm(f"{layer}.layer_norm1", tokens)
        mixed = graph.attend(*(graph.linear(f"{layer}.self_attn.{p}_proj", normed) for p in "qkv"))
        tokens = node("Add", tokens, graph.linear(f"{layer}.self_attn.out_proj", mixed))
        tokens = graph.feed_forward(layer, "layer_norm2", tokens)
        if depth in _SUMMARISED:
            plain = node("LayerNormalization", tokens, "ones")
            summaries.append(node("ReduceMean<keepdims=0>", plain, "second"))

    tokens = graph.norm("post_layernorm", tokens)
    stacked = weight("head.attention.in_proj_weight", 2), weight("head.attention.in_proj_bias")
    parts = [
        graph.affine(source, *(node("Gather", each, third) for each in stacked))
        for source, third in ((weight("head.probe", 3), "q"), (tokens, "k"), (tokens, "v"))
    ]
    pooled = graph.linear("head.attention.out_proj", graph.attend(*parts))
    pooled = node("Squeeze", graph.feed_forward("head", "layernorm", pooled), "second")
    graph.lines.append(f"features = Concat<axis=1>({', '.join([pooled, *summaries])})")

    inputs = ", ".join([f"float[N,3,{SIDE},{SIDE}] pixels", *graph.weights])
    body = "\n".join(graph.lines)
    slope = 2 * np.sqrt(2 / np.pi)
    numbers = {"one": 1, "temper": (_HEADS / _WIDTH) ** 0.5, "ones": np.ones(_WIDTH)}
    numbers |= {"linear": slope, "cubic": 0.044715 * slope}
    lists = {"by_head": [0, 0, _HEADS, -1], "joined": [0, 0, -1], "second": [1]}
    lists |= dict(zip("qkv", np.arange(3 * _WIDTH).reshape(3, -1), strict=True))
    return parse_graph(
        f"siglip ({inputs}) => (float[N,D] features) {{ {body} }}",
        **{name: np.asarray(each, np.float32) for name, each in numbers.items()},
        **{name: np.asarray(each, np.int64) for name, each in lists.items()},
    )


def write_siglip(
    head: KernelHead, source: FrozenFeatures, metadata: dict[str, Any], output: Path
) -> None:
    """Written only if, with the hub's weights in it, it scores as PyTorch does."""
    parts = [wrappers.squash(SIDE, SIDE), backbone_graph(), small_head_graph(head, "scorer")]
    model = chain(parts, ["scores", "features"])
    content = stamped(model, metadata)
    images = np.stack([sample_picture(SIDE, SIDE, number) for number in range(3)])
    features = np.hstack(source.layers(images, len(images)))
    verified(
        with_weights(model), metadata, [({"images": images}, [head.scores(features), features])]
    )
    write_bytes(output, content)
