"""No model is written unless it is portable and onnxruntime reproduces its source."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray

import scube
from scube_export.onnx_files import stamped
from scube_export.portability import unportable

Case = tuple[Mapping[str, NDArray[Any]], Sequence[ArrayLike]]
"""A model's inputs, and the outputs that its source gives for them."""

_FLOAT_TOLERANCE = 0.01
"""Of the largest value. Storing weights as fp16 accounts for up to about half of it."""
_LEVELS_TOLERANCE = 2


def verified(
    model: onnx.ModelProto, metadata: Mapping[str, Any], cases: Iterable[Case], exempt: float = 0
) -> bytes:
    """The model's bytes, once all but an `exempt` share of each case's values agree."""
    if faults := unportable(model):
        raise scube.ModelError(f"the {metadata['kind']} isn't portable: {'; '.join(faults)}")
    content = stamped(model, metadata)
    exported = scube.OnnxModel(content)
    for inputs, outputs in cases:
        for actual, source in zip(exported.run(**inputs), outputs, strict=True):
            expected = np.asarray(source, np.float64)
            tolerance = _FLOAT_TOLERANCE * max(1, np.abs(expected).max())
            tolerance = _LEVELS_TOLERANCE if actual.dtype == np.uint8 else tolerance
            same_shape = actual.shape == expected.shape
            error = np.quantile(np.abs(actual - expected), 1 - exempt) if same_shape else np.inf
            if not error <= tolerance:
                raise scube.ModelError(
                    f"the exported {metadata['kind']} differs from its source by {error:.3g}, "
                    f"over the tolerance of {tolerance:.3g}; nothing was written"
                )
    return content
