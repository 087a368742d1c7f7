"""The large networks that label pictures for the scorer."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import torch
from sklearn.utils.extmath import randomized_svd
from torch import Tensor

from scube.files import atomic_write
from scube_training.appeal import AppealJudge
from scube_training.backbones import CLIP
from scube_training.features import CONTENT_JUDGE, FrozenFeatures
from scube_training.scorer.lessons import Lessons
from scube_training.scorer.teacher import Teacher
from scube_training.scorer.views import as_planes

_EMBEDDING_WIDTH = 384
_HUMAN_SHARE = 0.35
"""Of a rated picture's target. The teacher's part takes out some of the observers' noise."""


@dataclass(frozen=True, kw_only=True)
class Distillation:
    teachers: tuple[str, ...] = ()
    """They score the plain photos."""
    edit_teachers: tuple[str, ...] = ()
    """They say what an edit adds to a score. By default, the teachers do."""
    crops: int = 0
    stylized: int = 0
    """How many edits get labelled. Any at all also trains the fidelity head."""
    bfloat16: bool = False


class Panel:
    """Teachers that are fitted to the `rated` lessons. `photos` are families of one, unrated.

    `appeal` holds LAION's weights, and labels are kept in `folder`.
    """

    def __init__(
        self,
        rated: Lessons,
        photos: Tensor,
        plan: Distillation,
        appeal: Path | None,
        folder: Path,
        device: str,
    ) -> None:
        frozen = partial(FrozenFeatures, cache=folder, device=device, bfloat16=plan.bfloat16)
        self._network, self._plan, self._device = cache(frozen), plan, device
        self._appeal = appeal and AppealJudge(appeal, device)
        human, sets = rated["scores"][:, 0].to(device), rated["sets"].to(device)
        pictures = torch.cat([rated["pictures"], photos])[:, 0]

        features = self._stored(plan.teachers, pictures)
        self._teacher = Teacher([layer[: len(human)] for layer in features], human, sets)
        points = self._teacher.points(features).cpu().numpy()
        components = randomized_svd(points, _EMBEDDING_WIDTH, random_state=0)[2]
        self._components = human.new_tensor(components).T
        # One network's view of an edit is largely noise, so each has an equal and separate say.
        self._edit_teachers = {
            name: Teacher(self._stored([name], pictures[: len(human)]), human, sets)
            for name in (plan.edit_teachers or plan.teachers if plan.stylized else ())
        }

        self.labels = self._plain(features)
        """Of the rated pictures, and then of the photos."""
        correction = _HUMAN_SHARE * self._teacher.surprises - self._teacher.own_pull
        self.labels["scores"][: len(human), 0] += correction
        if self._appeal:
            self.labels["appeal"] = self._appeal(self._stored([CLIP], pictures)[0])[:, None]
        known = [plan.teachers, plan.edit_teachers, plan.bfloat16, appeal, human.tolist()]
        self._folder = folder / _digest(pictures, repr(known))

    def __call__(self, families: Sequence[Tensor]) -> Lessons:
        """Lessons of pictures that come in parts."""
        pictures = torch.cat([each.to(self._device, non_blocking=True) for each in families])
        path = self._folder / f"{_digest(pictures.flatten(0, 1))}.pt"
        if not path.exists():
            with atomic_write(path, overwrite=True) as file:
                torch.save(self._labels(pictures), file)
        return {"pictures": pictures, **torch.load(path, self._device, weights_only=True)}

    def _labels(self, pictures: Tensor) -> Lessons:
        shape, pixels = pictures.shape[:2], as_planes(pictures.flatten(0, 1))

        @cache
        def layers(name: str, step: int) -> list[Tensor]:
            return self._network(name).describe(pixels[::step])

        # Only a family's first picture is a plain photo.
        labels = self._plain([each for n in self._plan.teachers for each in layers(n, shape[1])])
        if self._appeal:
            labels["appeal"] = self._appeal(layers(CLIP, 1)[0]).view(shape)
        if shape[1] > 1:
            opinions = [teacher(layers(name, 1)) for name, teacher in self._edit_teachers.items()]
            judged = torch.stack(opinions).mean(0).view(shape)
            labels["scores"] = labels["scores"] + judged - judged[:, :1]
            labels["tokens"] = layers(CONTENT_JUDGE, 1)[0].unflatten(0, shape)
        return labels

    def _plain(self, features: list[Tensor]) -> Lessons:
        embeddings = self._teacher.points(features) @ self._components
        return {"scores": self._teacher(features)[:, None], "embeddings": embeddings}

    def _stored(self, names: Sequence[str], pictures: Tensor) -> list[Tensor]:
        found = (self._network(name).layers(pictures.numpy(), len(pictures)) for name in names)
        return [torch.from_numpy(layer).to(self._device) for each in found for layer in each]


def _digest(pictures: Tensor, more: str = "") -> str:
    """Of a sample of the pixels, as all of them would take longer than a GPU takes to label."""
    sample = pictures[:, ::8, ::8].cpu().numpy().tobytes()
    return hashlib.sha1(sample + more.encode()).hexdigest()
