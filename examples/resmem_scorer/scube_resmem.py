"""ResMem (Needell and Bainbridge) as a scorer. Choose it with `--scorer resmem`.

ResMem is licensed for NON-COMMERCIAL use only: read the licence in its package first. scube's
MIT licence covers this wrapper, not ResMem, and none of scube's models learned from it.
"""

from collections.abc import Callable, Sequence

from PIL import Image

import scube


class ResMemScorer:
    def __init__(self) -> None:
        import resmem  # here, so that listing plugins doesn't import torch

        self._model = resmem.ResMem(pretrained=True).eval()
        self._prepare = resmem.transformer

    def score(self, images: Sequence[scube.Pixels]) -> list[float]:
        import torch

        batch = torch.stack([self._prepare(Image.fromarray(image)) for image in images])
        with torch.inference_mode():
            return self._model(batch).flatten().tolist()


@scube.hookimpl
def register_scorers(register: Callable[[str, Callable[[], object]], None]) -> None:
    register("resmem", ResMemScorer)
