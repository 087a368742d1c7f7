"""The networks that say what is where in a picture: saliency, the detector and named objects."""

from collections.abc import Sequence
from pathlib import Path

from timm.data import ImageNetInfo

from scube.files import write_bytes
from scube_export.compact import compact_model
from scube_export.onnx_files import parse_graph
from scube_export.tracing import provenance
from scube_export.wrappers import squash
from scube_training import objects
from scube_training.detector.network import MAPS, DetectorNetwork
from scube_training.runs import load_checkpoint
from scube_training.saliency.network import HEIGHT, WIDTH, SaliencyNetwork

# Every picture is seen at the working size, and again at a third of it, in whole 32-pixel cells.
_TWO_VIEWS = """
two_views (uint8[N,H,W,3] images) => (float[N,3,h,w] pixels, float[N,3,y,x] distant)
<float level = {0.003921569}, float cell = {32}, float three = {3}, float half = {0.5},
 float one = {1}, int64[2] leading = {-1, 3}>
{
    given = Shape<start=1, end=3>(images)
    lengths = Cast<to=1>(given)
    working = scube.WorkingSize(lengths)
    exact = Div(working, cell)
    raised = Add(exact, half)
    nearest = Floor(raised)
    cells = Clip(nearest, one)
    near_lengths = Mul(cells, cell)
    near_size = Cast<to=7>(near_lengths)
    levels = Cast<to=1>(images)
    squashed = scube.Squash(levels, near_size)
    shape = Concat<axis=0>(leading, near_size)
    planes = Reshape(squashed, shape)
    pixels = Mul(planes, level)

    third = Div(cells, three)
    raised_third = Add(third, half)
    nearest_third = Floor(raised_third)
    far_cells = Clip(nearest_third, one)
    far_lengths = Mul(far_cells, cell)
    far_size = Cast<to=7>(far_lengths)
    distant = scube.Shrink(pixels, far_size)
}
"""


def export_saliency(run: Path, output: Path, **terms: str) -> None:
    checkpoint = load_checkpoint(run, "saliency")
    network = SaliencyNetwork(checkpoint["settings"]["backbone"])
    network.load_state_dict(checkpoint["weights"])
    outputs, metadata = ["saliency", "subject"], provenance(checkpoint) | terms
    write_bytes(output, compact_model(squash(HEIGHT, WIDTH), network, outputs, metadata, 12000))


def export_detector(run: Path, output: Path, **terms: str) -> None:
    checkpoint = load_checkpoint(run, "detector")
    network = DetectorNetwork()
    network.load_state_dict(checkpoint["weights"])
    views = parse_graph(_TWO_VIEWS)
    write_bytes(output, compact_model(views, network, MAPS, provenance(checkpoint) | terms, 4096))


def export_objects(
    photos: Sequence[Path], output: Path, pretrained: bool = True, **terms: str
) -> None:
    network = objects.ObjectNetwork(photos, pretrained)
    metadata = {
        "kind": "objects",
        "names": [each.partition(",")[0] for each in ImageNetInfo().label_descriptions()],
        "provenance": {"backbone": objects.BACKBONE, "pictures": len(photos)},
        **terms,
    }
    wrapper = squash(objects.SIDE, objects.SIDE)
    write_bytes(output, compact_model(wrapper, network, ["classes"], metadata, 1024))
