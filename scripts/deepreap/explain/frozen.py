"""Grad-CAM for the frozen learner, whose head has a gradient in closed form."""

from collections.abc import Sequence

import cv2
import numpy as np

from deepreap.learners.frozen import FrozenModel
from deepreap.learners.pooling import FeatureMap, channel_gradients, pool

# In patches. A transformer's single patches are noisy.
_SMOOTHING = 0.7


def frozen_cams(
    model: FrozenModel, maps: Sequence[FeatureMap], labels: Sequence[int]
) -> list[np.ndarray]:
    """Weigh each channel by its gradient, add up channels and depths, and apply a ReLU.

    Much of a ridge head's gradient only cancels noise, and would light up at random. So it is
    first multiplied by the square root of the training features' covariance. The whole covariance
    (Haufe et al., 2014) goes too far, and blurs labels that occur together.
    """
    standardised = model.gradients(pool(maps)) / model.scale
    patterns = standardised @ model.support.T @ model.inverse_root @ model.support * model.scale
    side, cams = max(each.grid for each in maps), []
    for label in labels:
        cam = np.zeros((side, side), np.float32)
        for each, weights in zip(maps, channel_gradients(maps, patterns[label]), strict=True):
            grid = np.zeros(each.grid**2, np.float32)
            grid[each.cells] = (each.values - each.values.mean(0)) @ weights
            cam += cv2.resize(grid.reshape(each.grid, each.grid), (side, side))
        cams.append(np.maximum(cv2.GaussianBlur(cam, (0, 0), _SMOOTHING), 0))
    return cams
