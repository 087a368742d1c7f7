"""The scorer with the parts that only training needs, and what it is trained to minimise."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from scube_training.scorer.fidelity import FidelityHead
from scube_training.scorer.lessons import Lessons
from scube_training.scorer.network import ScorerNetwork

_SPREADS = {"scores": 0.1, "appeal": 1.2}
_CHANGE_WEIGHTS = {"scores": 10, "appeal": 12}
"""A search compares one photo's edits, which differ less than photos do."""
_EMBEDDING_WEIGHT = 4
_FIDELITY_WEIGHT = 2.5


class Student(nn.Module):
    def __init__(self, scorer: ScorerNetwork, lessons: Iterable[Lessons]) -> None:
        super().__init__()
        known = {name: each for some in lessons for name, each in some.items()}
        embedding_width, token_width = (
            known[name].shape[-1] if name in known else 1 for name in ("embeddings", "tokens")
        )
        self.scorer = scorer
        self.fidelity = FidelityHead(scorer.width, token_width)
        self.embed = nn.Linear(scorer.width, embedding_width)
        self.offsets = nn.Parameter(torch.zeros(len(known["sets"].unique())))
        means = [known["scores"].mean().logit(), known.get("appeal", torch.zeros(1)).mean()]
        scorer.judge.bias.data[:] = torch.tensor(means)

    def head_parameters(self) -> list[nn.Parameter]:
        return [each for name, each in self.named_parameters() if "scorer.backbone." not in name]

    def loss(self, features: Tensor, batch: Sequence[Lessons]) -> Tensor:
        """`features` has a row for each picture of the batch's parts, in order."""
        counts = [lessons["scores"].numel() for lessons in batch]
        parts = self.scorer.standardised(features).split(counts)
        losses = [
            self._loss(points.unflatten(0, lessons["scores"].shape), lessons) * len(points)
            for points, lessons in zip(parts, batch, strict=True)
        ]
        return torch.stack(losses).sum() / len(features)

    def _loss(self, points: Tensor, lessons: Lessons) -> Tensor:
        answers = dict(zip(_SPREADS, self.scorer.judged(points), strict=True))
        if "sets" in lessons:
            offsets = self.offsets - self.offsets.mean()
            answers["scores"] = answers["scores"] + offsets[lessons["sets"], None]
        terms = []
        for name in (name for name in answers if name in lessons):
            errors = (answers[name] - lessons[name]) / _SPREADS[name]
            terms.append(errors.square().mean())
            if errors.shape[1] > 1:
                terms.append(_CHANGE_WEIGHTS[name] * errors.var(1).mean())
        if "embeddings" in lessons:
            # Matching the teachers' features teaches far more from each picture than one score.
            alike = functional.cosine_similarity(self.embed(points[:, 0]), lessons["embeddings"])
            terms.append(_EMBEDDING_WEIGHT * (1 - alike).mean())
        if "tokens" in lessons:
            terms.append(_FIDELITY_WEIGHT * self.fidelity.loss(points, lessons["tokens"]))
        return torch.stack(terms).sum()
