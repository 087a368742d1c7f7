"""VGG as a loss network: cut at relu4_1, average-pooled, and with half of its channels.

Halving the channels quarters the cost of a training step. The dropped channels are predicted
from the kept ones by least squares, and that prediction is folded into the next layer.
"""

import timm
import torch
from scipy.linalg import qr
from torch import Tensor, nn

_STAGES = 4


class LossNetwork(nn.Module):
    def __init__(self, backbone: str, calibration: Tensor, pretrained: bool = True) -> None:
        """`calibration`: N×3×H×W pictures in [0, 1], like those that the loss will see."""
        super().__init__()
        vgg = timm.create_model(backbone, pretrained).get_submodule("features")
        self.stages = nn.ModuleList()
        with torch.no_grad():
            self._slim(vgg, self._centre(calibration))
        self.requires_grad_(False).to(memory_format=torch.channels_last)

    def forward(self, pictures: Tensor) -> list[Tensor]:
        """relu1_1, relu2_1, relu3_1 and relu4_1."""
        features = [self._centre(pictures).contiguous(memory_format=torch.channels_last)]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]

    @staticmethod
    def _centre(pictures: Tensor) -> Tensor:
        return (pictures - 0.45) / 0.225

    def _slim(self, vgg: nn.Module, activations: Tensor) -> None:
        restore = torch.eye(3)
        layers: list[nn.Module] = []
        ends_stage = True
        for layer in vgg.children():
            if isinstance(layer, nn.MaxPool2d):
                layers.append(nn.AvgPool2d(2))
                activations, ends_stage = layers[-1](activations), True
            elif isinstance(layer, nn.Conv2d):
                layer.padding_mode = "replicate"
                activations = layer(activations).relu()
                conv, restore = _keep_half(layer, restore, activations)
                layers += [conv, nn.ReLU(inplace=True)]
                if ends_stage:
                    self.stages.append(nn.Sequential(*layers))
                    layers, ends_stage = [], False
                if len(self.stages) == _STAGES:
                    return


def _keep_half(layer: nn.Conv2d, restore: Tensor, activations: Tensor) -> tuple[nn.Conv2d, Tensor]:
    """The slim layer, and the matrix that restores all of its channels from the kept ones."""
    samples = activations.transpose(0, 1).flatten(1)
    gram = (samples @ samples.T / samples.shape[1]).double()
    gram += torch.eye(len(gram)) * gram.diag().mean() * 1e-4
    pivots = qr(torch.linalg.cholesky(gram).T.numpy(), mode="r", pivoting=True)[1]
    kept = pivots[: len(gram) // 2].tolist()
    conv = nn.Conv2d(restore.shape[1], len(kept), 3, padding=1)
    assert layer.bias is not None
    conv.weight = nn.Parameter(torch.einsum("oihw,ik->okhw", layer.weight[kept], restore))
    conv.bias = nn.Parameter(layer.bias[kept])
    return conv, torch.linalg.solve(gram[kept][:, kept], gram[kept]).T.float()
