"""Contact sheets of a photo's candidates, and of all seeds."""

from PIL import Image

from scube.images.read import ImageSource, read_image
from scube.pipeline import Pipeline
from scube.render.drawing import contact_sheet
from scube.result import Result

_PREVIEW_SIDE = 340


def candidates_sheet(result: Result) -> Image.Image:
    """The original beside the winner and the runners-up, with their seeds and scores."""
    verdict = "" if result.seed else ", best left alone"
    tiles = [
        (result.original.image, f"Original{verdict}\npredicted score {result.score_before:.3f}")
    ]
    for each in [result, *result.alternatives]:
        if each.seed:
            title = f"{each.seed}{' (chosen)' if each is result else ''}"
            figures = (
                f"{each.score_after:.3f}, strength {each.strength:.2f}, kept {each.fidelity:.2f}"
            )
            tiles.append((each.image, f"{title}\n{figures}"))
    return contact_sheet(tiles)


def seeds_sheet(pipeline: Pipeline, image: ImageSource) -> Image.Image:
    """Every seed of the pipeline on this photo, at full strength."""
    photo = read_image(image).reduced(_PREVIEW_SIDE)
    tiles = [
        (pipeline.stylize(photo, seed), f"{seed.name}\n{seed.credit.get('artist', '')}")
        for seed in pipeline.seeds
    ]
    return contact_sheet([(photo.image, "Original"), *tiles], _PREVIEW_SIDE)
