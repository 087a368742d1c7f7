"""Labels photos for `scube train detector`. Run it again to resume."""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from numpy.typing import NDArray
from PIL import Image

from scube.files import atomic_write
from scube.images.read import read_frame
from scube.progress import progress
from scube_training.datasets import find_photos
from scube_training.detector.labels import label_path
from scube_training.detector.teachers.faces import SURE, FaceTeacher, ovals
from scube_training.detector.teachers.limbs import LimbTeacher
from scube_training.detector.teachers.skin import Describer, SkinTeacher
from scube_training.detector.teachers.text import TextTeacher
from scube_training.splits import split_of

_LIKELY_FACE = 0.6
"""Skin is sought in photos with such a face."""
_A_PERSON = 0.78
"""In a photo without such a face, no face and no skin is marked as sure."""
_OTHERS = 10
"""One in this many of the other photos shows the skin teacher what isn't skin."""


def label(
    folders: Annotated[list[Path], typer.Argument(help="Folders of photos.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder of labels.")],
    yunet: Annotated[Path, typer.Option(help="YuNet's ONNX file.")],
    ocr: Annotated[Path, typer.Option(help="PaddleOCR's detection model, as ONNX.")],
    pose: Annotated[Path, typer.Option(help="MediaPipe's pose landmarker, a .task file.")],
) -> None:
    photos = find_photos(folders)
    if len({photo.stem for photo in photos}) < len(photos):
        raise typer.BadParameter("two photos share a name, and so would their labels; rename one")
    found, described = _ask_teachers(photos, output, yunet, ocr, pose)

    examples = {
        photo: (read_frame(photo).proxy, each["patches"], each["hints"])
        for photo, each in described.items()
    }
    for photo, (_, _, hints) in examples.items():
        if not (found[photo]["faces"][:, 4] > _LIKELY_FACE).any():
            hints[:] = 0
    torch.manual_seed(0)
    teacher = SkinTeacher()
    teacher.learn([each for photo, each in examples.items() if split_of(photo) == "train"])

    for photo in progress(photos, "Labelling"):
        faces, text = found[photo]["faces"], found[photo]["text"]
        skin = np.zeros(text.shape, np.float32)
        if photo in examples:
            skin = teacher.outline(*examples[photo][:2])
        Image.fromarray(_combine(faces, skin, text)).save(label_path(photo, output))


def _ask_teachers(
    photos: list[Path], output: Path, yunet: Path, ocr: Path, pose: Path
) -> tuple[dict[Path, dict[str, NDArray]], ...]:
    faces, text, limbs = FaceTeacher(yunet), TextTeacher(ocr), LimbTeacher(pose)
    describe = Describer()
    found, described = {}, {}
    for number, photo in enumerate(progress(photos, "Asking the teachers")):
        first, second = (output / name / f"{photo.stem}.npz" for name in ("found", "described"))
        image = read_frame(photo).proxy
        if not first.exists():
            _save(first, faces=faces(image), text=text(image))
        found[photo] = dict(np.load(first))
        wanted = (found[photo]["faces"][:, 4] > _LIKELY_FACE).any() or number % _OTHERS == 0
        if wanted and not second.exists():
            _save(second, patches=describe(image), hints=limbs(image, found[photo]["faces"]))
        if second.exists():
            described[photo] = dict(np.load(second))
    return found, described


def _save(path: Path, **arrays: NDArray) -> None:
    with atomic_write(path, overwrite=True) as file:
        np.savez(file, allow_pickle=False, **arrays)


def _combine(
    faces: NDArray[np.float32], skin: NDArray[np.float32], text: NDArray[np.uint8]
) -> NDArray[np.uint8]:
    """The skin teacher has a say in each face that YuNet doubts."""
    sure, unsure = np.zeros((2, *text.shape), bool)
    for face in faces:
        oval = ovals(face[None], text.shape, 1.05)
        skin_share = skin[oval].mean() if oval.any() else 0
        small = face[3] < 24
        if face[4] > (_LIKELY_FACE if skin_share > 0.7 else SURE if small else 0.88):
            sure |= oval
        elif skin_share > 0.15:
            unsure |= oval
    face_levels = np.where(sure, 255, np.where(unsure, 128, 0))
    skin_levels = np.maximum(np.clip(2 * skin - 0.6, 0, 1) * 255, face_levels)
    most = 255 if (faces[:, 4] >= _A_PERSON).any() else 128
    return np.dstack([face_levels.clip(0, most), skin_levels.clip(0, most), text]).astype(np.uint8)


if __name__ == "__main__":
    typer.run(label)
