"""The benchmarks' photos: everyday scenes, general subjects and landscapes, 2:2:1."""

from pathlib import Path

from scube_training.datasets import find_photos
from scube_training.splits import sample

COUNTS = {
    "fixations/osie/images": 87,
    "photos/duts": 44,
    "photos/flickr_ccby": 43,
    "memorability/lnsim/images": 44,
}


def mixed_photos(data: Path, split: str, share: float = 1) -> list[Path]:
    return [
        path
        for folder, count in COUNTS.items()
        for path in sample(find_photos([data / folder], split), round(count * share))
    ]
