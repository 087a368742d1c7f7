"""A whole Stylizer plugin: it blurs and tints all but the subject."""

from pathlib import Path
from typing import IO, ClassVar

import onnx

import scube

# The blur is made at 256×256, so a preview and the full photo get the same look.
GRAPH = """
<ir_version: 9, opset_import: ["" : 18]>
soft (uint8[H,W,3] image, float[H,W] subject, float[3,1,1] tint) => (uint8[H,W,3] styled)
<int64[1] first = {0}, int64[4] small = {1, 3, 256, 256}, float half = {0.5}>
{
    levels = Cast<to=1>(image)
    planes = Transpose<perm=[2,0,1]>(levels)
    photo = Unsqueeze(planes, first)
    reduced = Resize<mode="linear">(photo, , , small)
    blurred = AveragePool<kernel_shape=[BLUR, BLUR], auto_pad="SAME_UPPER">(reduced)
    tinted = Mul(blurred, tint)
    size = Shape(photo)
    background = Resize<mode="linear">(tinted, , , size)
    detail = Sub(photo, background)
    kept = Mul(detail, subject)
    mixed = Sum(background, kept, half)
    single = Squeeze(mixed, first)
    colours = Transpose<perm=[1,2,0]>(single)
    styled = Cast<to=2>(colours)
}
"""


class SoftBackground(scube.GraphStylizer):
    identity = "soft-background 1"
    full_size = True
    parameters: ClassVar = {
        "blur": scube.Parameter(7, low=1, high=30),
        "tint": scube.Parameter((1, 1, 1), low=0, high=1),
    }

    def graphs(self, seed: scube.Seed) -> scube.Graphs:
        model = onnx.parser.parse_model(GRAPH.replace("BLUR", f"{seed.parameters['blur']:.0f}"))
        tint = [[[share]] for share in seed.parameters["tint"]]
        return scube.Graphs([model.SerializeToString()], {"tint": tint})

    def make_seed(self, source: Path | IO[bytes], name: str) -> scube.Seed:
        colour = scube.read_pixels(source).mean(axis=(0, 1)) + 255
        return scube.Seed(name, "soft-background", {"tint": (colour / colour.max()).tolist()})


@scube.hookimpl
def register_stylizers(register: scube.Register) -> None:
    register("soft-background", SoftBackground)
