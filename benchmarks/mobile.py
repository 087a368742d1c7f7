"""What onnxruntime's mobile checker says of each graph in the default bundle.

python benchmarks/mobile.py

A cell gives the share of nodes that the provider can take, the pieces that they form, and the
checker's verdict once input sizes are fixed. The networks' sizes really are fixed here, which
removes their sums about sizes; the other graphs keep theirs.
"""

import tempfile
from functools import partial
from pathlib import Path

import onnx
from onnxruntime.tools.mobile_helpers import usability_checker as checker
from onnxruntime.tools.onnx_model_utils import (
    ModelProtoWithShapeInfo,
    make_input_shape_fixed,
    optimize_model,
)

import scube
from scube_export.bundle import export_bundle
from scube_training.evaluation.reporting import table

PROVIDERS = {
    "NNAPI": checker.check_nnapi_partitions,
    "CoreML (ML Program)": partial(
        checker.check_coreml_partitions, config_filename="coreml_supported_mlprogram_ops.md"
    ),
}


def row(path: Path) -> list[str]:
    graph = (given := onnx.load(path)).graph
    if graph.input[0].name == "images":
        make_input_shape_fixed(graph, "images", [1, 288, 512, 3])
        onnx.save(given, path)
    optimize_model(path, optimised := path.with_suffix(".optimised"))
    model = ModelProtoWithShapeInfo(optimised).model_with_shape_info
    cells = [path.name.rsplit("-", 1)[0]]
    for check in PROVIDERS.values():
        found = check(model, require_fixed_input_sizes=False)
        share, verdict = found.num_supported_nodes / found.num_nodes, found.suitability().name
        lacks = ", ".join(sorted(each.split(":")[-1] for each in found.unsupported_ops))
        cells += [f"{share:.0%} in {found.num_partitions}: {verdict.lower()}", lacks]
    return cells


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        export_bundle(scube.Pipeline(), folder, fixtures=False)
        rows = sorted(map(row, list(Path(folder).glob("*.onnx"))))
    headings = ["Graph", *(each for name in PROVIDERS for each in (name, "It lacks"))]
    print(table("onnxruntime's mobile checker", headings, rows))
