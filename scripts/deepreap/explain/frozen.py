"""Grad-CAM for the frozen learner, whose head has a gradient in closed form."""

from collections.abc import Sequence

import cv2
import numpy as np

from deepreap.learners.frozen import FrozenModel
from deepreap.learners.pooling import FeatureMap, map_gradients, pool


def frozen_cams(
    model: FrozenModel, maps: Sequence[FeatureMap], labels: Sequence[int]
) -> list[np.ndarray]:
    """Gradient times activation, summed over channels and depths, and then a ReLU.

    Grad-CAM averages the gradient over places, which is exact for a pooled mean only. This head
    also pools maxima and spreads, so each place keeps its own gradient, as in HiResCAM.
    """
    gradients, side = model.gradients(pool(maps)), max(each.grid for each in maps)
    cams = []
    for label in labels:
        cam = np.zeros((side, side), np.float32)
        for each, gradient in zip(maps, map_gradients(maps, gradients[label]), strict=True):
            grid = np.zeros(each.grid**2, np.float32)
            grid[each.cells] = (gradient * (each.values - each.values.mean(0))).sum(1) * len(
                each.cells
            )
            cam += cv2.resize(grid.reshape(each.grid, each.grid), (side, side))
        cams.append(np.maximum(cam, 0))
    return cams
