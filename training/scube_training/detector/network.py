"""The start of a MobileNetV4, and a light decoder that marks faces, skin and text."""

from torch import Tensor, nn
from torch.nn import functional

from scube_training.backbones import create_backbone

MAPS = ("faces", "skin", "text")
STRIDE = 4
BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"

_LEVELS = (32, 64, 96, 128)
_DECODER = (16, 32, 64, 64)
_DOUBT = (0.12, 0.3, 0.15)
"""For each of MAPS, the chance up to which the map is 0."""
_RAMP = 0.35
"""A chance this much higher counts in full."""


def _mix(before: int, after: int) -> nn.Sequential:
    spread = nn.Conv2d(before, before, 3, padding=1, groups=before, bias=False)
    combine = nn.Conv2d(before, after, 1, bias=False)
    return nn.Sequential(spread, combine, nn.BatchNorm2d(after), nn.ReLU())


class DetectorNetwork(nn.Module):
    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        normalise, mobilenet = create_backbone(BACKBONE, pretrained)
        first, second, third, fourth, _ = mobilenet.get_submodule("blocks").children()
        stem = [mobilenet.get_submodule(name) for name in ("conv_stem", "bn1")]
        last = nn.Sequential(*list(fourth.children())[:3])
        self.stages = nn.ModuleList([nn.Sequential(normalise, *stem, first), second, third, last])
        self.lateral = nn.ModuleList(
            nn.Sequential(nn.Conv2d(level, width, 1, bias=False), nn.BatchNorm2d(width))
            for level, width in zip(_LEVELS, _DECODER, strict=True)
        )
        self.mix = nn.ModuleList(
            nn.Sequential(_mix(width, width), _mix(width, finer)) if level else _mix(width, width)
            for level, (width, finer) in enumerate(zip(_DECODER, (0, *_DECODER), strict=False))
        )
        self.maps = nn.Conv2d(_DECODER[0], len(MAPS), 1)
        nn.init.constant_(self.maps.get_parameter("bias"), -3)

    def logits(self, pixels: Tensor) -> Tensor:
        """One look at the picture: a plane for each of MAPS, at a quarter of its size.

        The sides must be multiples of 32.
        """
        levels = []
        for stage in self.stages:
            pixels = stage(pixels)
            levels.append(pixels)
        merged = None
        for level, lateral, mix in reversed([*zip(levels, self.lateral, self.mix, strict=True)]):
            own = lateral(level)
            if merged is not None:
                own = own + functional.interpolate(merged, scale_factor=2, mode="bilinear")
            merged = mix(own.relu())
        return self.maps(merged)

    def forward(self, pixels: Tensor, distant: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """MAPS in [0, 1]. `distant`, a small copy, shows what is too large to see from close by."""
        near, far = self.logits(pixels), self.logits(distant)
        # An opening keeps only the large finds, since the close look outlines small ones better.
        far = functional.max_pool2d(-functional.max_pool2d(-far, 5, 1, 2), 5, 1, 2)
        far = functional.interpolate(far, near.shape[2:], mode="bilinear")
        doubt = near.new_tensor(_DOUBT).view(-1, 1, 1)
        chances = _larger(near, far).sigmoid()
        faces, skin, text = ((chances - doubt) / _RAMP).clamp(0, 1).unbind(1)
        return faces, _larger(skin, faces), text


def _larger(first: Tensor, second: Tensor) -> Tensor:
    """WebGPU has no Max."""
    return first + (second - first).relu()
