"""The scorer with the parts that only training needs, and what it is trained to minimise."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from scube_training.scorer.examples import Examples
from scube_training.scorer.fidelity import FidelityHead
from scube_training.scorer.network import ScorerNetwork
from scube_training.splits import balanced_odds

_SCORE_SPREAD = 0.1
_APPEAL_SPREAD = 1.2
_EMBEDDING_WEIGHT = 3
_CHANGE_WEIGHTS = (5, 4)
"""For scores and for appeal. A search compares one photo's edits, which differ less than photos."""

Describe = Callable[[list[Tensor]], Tensor]
"""The features of groups of examples, in order. A group's pictures are all cropped alike."""


class Batch(NamedTuple):
    rated: int
    photos: int
    families: int


class Student(nn.Module):
    def __init__(self, scorer: ScorerNetwork, examples: Examples) -> None:
        super().__init__()
        embedding_width, token_width = (
            1 if each is None else each.shape[-1] for each in (examples.embeddings, examples.tokens)
        )
        self.scorer, self.examples = scorer, examples
        self.fidelity = FidelityHead(scorer.width, token_width)
        self.embed = nn.Linear(scorer.width, embedding_width)
        self.offsets = nn.Parameter(torch.zeros(len(examples.sets.unique())))
        appeal = torch.zeros(1) if examples.appeal is None else examples.appeal
        scorer.judge.bias.data[:] = torch.stack([examples.scores.mean().logit(), appeal.mean()])
        self._odds = torch.from_numpy(balanced_odds(examples.sets.numpy()))

    def head_parameters(self) -> list[nn.Parameter]:
        return [each for name, each in self.named_parameters() if "scorer.backbone." not in name]

    def loss(self, describe: Describe, batch: Batch) -> Tensor:
        examples, device = self.examples, self.offsets.device
        rated = torch.multinomial(self._odds, batch.rated, replacement=True)
        groups = list(rated[:, None])
        if examples.photos > len(examples.sets):
            groups += list(torch.randint(len(examples.sets), examples.photos, (batch.photos, 1)))
        if examples.families is not None:
            families = torch.randint(len(examples.families), (batch.families,))
            groups += list(examples.families[families])
        indices = torch.cat(groups)
        points = self.scorer.standardised(describe(groups))
        scores, appeal = self.scorer.judged(points)

        offsets = (self.offsets - self.offsets.mean())[examples.sets[rated]]
        scores = scores + functional.pad(offsets, (0, len(scores) - len(rated)))
        errors = [(scores - examples.scores[indices].to(device)) / _SCORE_SPREAD]
        if examples.appeal is not None:
            errors.append((appeal - examples.appeal[indices].to(device)) / _APPEAL_SPREAD)
        loss = torch.stack(errors).square().mean(1).sum()
        if examples.embeddings is not None:
            # Matching the teachers' features teaches far more from each picture than one score.
            plain = indices < examples.photos
            targets = examples.embeddings[indices[plain]].to(device)
            similarity = functional.cosine_similarity(self.embed(points[plain]), targets)
            loss = loss + _EMBEDDING_WEIGHT * (1 - similarity).mean()
        if examples.tokens is not None:
            tokens = examples.tokens[families].to(device)
            shape = tokens.shape[:2]
            last = slice(-shape.numel(), None)
            loss = loss + self.fidelity.loss(points[last].unflatten(0, shape), tokens)
            for weight, each in zip(_CHANGE_WEIGHTS, errors, strict=False):
                loss = loss + weight * each[last].view(shape).var(1).mean()
        return loss
