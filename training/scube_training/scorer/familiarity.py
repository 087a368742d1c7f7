"""Teaches the scorer which pictures are photos, and so like those that it can score."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

import scube
from scube.progress import progress
from scube_training.scorer.graphics import draw_graphic, dress_photo
from scube_training.scorer.network import ScorerNetwork
from scube_training.scorer.views import plain_features

_PENALTY = 500


def fit_familiarity(network: ScorerNetwork, pictures: Sequence[scube.Pixels]) -> None:
    """Teach the network to tell `pictures` from drawn graphics."""
    random, count = np.random.default_rng(0), len(pictures) // 4 + 1
    chosen = random.integers(len(pictures), size=count).tolist()
    dressed = (dress_photo(pictures[number], random) for number in chosen)
    graphics = (draw_graphic(random) for _ in progress(range(count), "Drawing graphics"))
    features = plain_features(network, chain(pictures, dressed, graphics))
    points = network.standardised(features).cpu().numpy()
    model = LogisticRegression(alpha=_PENALTY, class_weight="balanced", max_iter=300)
    model.fit(points, np.arange(len(points)) < len(points) - count)
    network.familiarity.weight[:] = torch.from_numpy(model.coef_)
    network.familiarity.bias[:] = torch.from_numpy(model.intercept_)
