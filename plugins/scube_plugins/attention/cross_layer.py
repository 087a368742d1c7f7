"""Cross-layer fusion: our reading of the outline in the attention paper, section 3.2."""

import cv2
import numpy as np

import scube
from scube_plugins.attention.maps import Map, blurred, favouring_centre, fitted, resized, stretched

_FEATURE_SIDE = 192
_MAP_SIDE = 64
_SAMPLES = 16
_LOCAL_SCALES = ((0.008, 0.05), (0.02, 0.12))
_KIN_DISTANCE = 0.16
_TEXTURE_WEIGHT = 0.6
_BLUR = 0.025
_CENTRE_REACH = 0.4


class CrossLayerSaliency:
    """Global contrast finds whole regions, local contrast finds their edges, and weights made
    from both feed the local layer back into the global one.
    """

    identity = "cross-layer 1"

    def saliency(self, image: scube.Pixels) -> Map:
        features = _features(image)
        global_layer, local_layer = _global_contrast(features), _local_contrast(features)
        weights = stretched(blurred(local_layer * (1 + global_layer), _BLUR))
        refined = global_layer * weights + 0.3 * local_layer * weights
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))
        for operation in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN):  # fill holes, then drop specks
            refined = np.asarray(cv2.morphologyEx(refined, operation, disc), np.float32)
        return stretched(favouring_centre(blurred(refined, _BLUR), _CENTRE_REACH))


def _features(image: scube.Pixels) -> Map:
    """Lab colour, and the strength and direction of nearby edges."""
    lab = cv2.cvtColor(fitted(image, _FEATURE_SIDE).astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    lab = np.divide(lab, [100, 80, 80], dtype=np.float32)
    x, y = (cv2.Scharr(lab[..., 0], -1, *order) / 16 for order in ((1, 0), (0, 1)))
    strength = cv2.magnitude(x, y)
    # Doubling the angle makes a bar's two sides agree.
    doubled = np.stack([x * x - y * y, 2 * x * y], -1) / (strength[..., None] + 1e-3)
    small = fitted(lab, _MAP_SIDE)
    edges = blurred(resized(np.dstack([strength, doubled]), small.shape), 0.015)
    return np.dstack([small, edges * 4 * _TEXTURE_WEIGHT])


def _global_contrast(features: Map) -> Map:
    """How rare each place's features are in the whole picture."""
    points = features.reshape(-1, features.shape[2])
    samples = points[np.random.default_rng(0).permutation(len(points))[: _SAMPLES**2]]
    squared = sum((points[:, [k]] - samples[:, k]) ** 2 for k in range(points.shape[1]))
    kin = np.exp(np.maximum(-squared / (2 * _KIN_DISTANCE**2), -20)).mean(1)
    return stretched(-np.log(kin + 0.01).reshape(features.shape[:2]))


def _local_contrast(features: Map) -> Map:
    """How far each place differs from its surround, at two scales."""
    distances = [
        np.linalg.norm(blurred(features, centre) - blurred(features, surround), axis=2)
        for centre, surround in _LOCAL_SCALES
    ]
    return stretched(np.sum(distances, axis=0))
