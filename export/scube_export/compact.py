"""Image networks whose large weights are stored as int8."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from torch import nn

from scube.testing import sample_picture
from scube_export.onnx_files import chain, quarter_weights
from scube_export.tracing import ANY_LENGTH, to_onnx
from scube_export.verify import verified


@torch.no_grad()
def compact_model(
    wrapper: onnx.ModelProto,
    network: nn.Module,
    outputs: Sequence[str],
    metadata: Mapping[str, Any],
    smallest: int,
) -> bytes:
    """`wrapper` turns `images` into the network's inputs. Kernels under `smallest` stay floats."""
    # PyTorch gets the int8 weights too, so that the check compares like with like.
    for weight in network.eval().parameters():
        if weight.ndim > 1 and weight.numel() >= smallest:
            step = weight.abs().amax(tuple(range(1, weight.ndim)), keepdim=True) / 127 + 1e-12
            weight.copy_((weight / step).round() * step)

    images = np.stack([sample_picture(300, 420, number) for number in range(2)])
    session = onnxruntime.InferenceSession(wrapper.SerializeToString())
    examples = [torch.from_numpy(view) for view in session.run(None, {"images": images})]
    views = wrapper.graph.output
    free = [
        {
            axis: ANY_LENGTH
            for axis, dim in enumerate(view.type.tensor_type.shape.dim)
            if dim.dim_param
        }
        for view in views
    ]
    core = to_onnx(network, examples, free, [view.name for view in views], outputs)
    quarter_weights(core, smallest)
    expected = network(*examples)
    case = {"images": images}, expected if len(outputs) > 1 else [expected]
    return verified(chain([wrapper, core], outputs), metadata, [case], exempt=0.001)
