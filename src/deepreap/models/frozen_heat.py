"""Grad-CAM for the frozen learner, whose head and pooling have gradients in closed form."""

from collections.abc import Sequence

import cv2
import numpy as np

from deepreap.encoders.pooling import Covariance, View

# In patches. A transformer's single patches are noisy.
_SMOOTHING = 0.7


def _through_root(covariance: Covariance, gradient: np.ndarray) -> np.ndarray:
    """In the covariance's own axes, its root's gradient divides by sums of two spreads."""
    axes, spreads = covariance.axes, covariance.spreads
    by_root = np.zeros_like(axes)
    by_root[:, *covariance.upper] = gradient.reshape(len(axes), -1)
    by_covariance = axes.mT @ by_root @ axes / (spreads[:, None] + spreads[:, :, None] + 1e-9)
    places = axes.mT @ covariance.blocks
    return 2 * (places * (by_covariance @ places)).sum((0, 1)) / places.shape[-1]


def covariances_of(view: View) -> list[Covariance]:
    return [Covariance(each.values, depth, len(view)) for depth, each in enumerate(view)]


def place_effects(
    view: View, covariances: Sequence[Covariance], gradient: np.ndarray
) -> list[np.ndarray]:
    """From a gradient by the pooled features: at each place, gradient times centred activation."""
    effects = []
    for each in view:
        centred, channels = each.values - each.values.mean(0), each.values.shape[1]
        by_mean, by_maximum = gradient[: 2 * channels].reshape(2, channels)
        effect = each.centre_weights() * (centred @ by_mean)
        np.add.at(effect, centred.argmax(0), centred.max(0) * by_maximum)
        effects.append(effect)
        gradient = gradient[2 * channels + len(each.class_token) :]
    for depth, covariance in enumerate(covariances):
        own, gradient = np.split(gradient, [covariance.feature_count])
        effects[depth] += _through_root(covariance, own)
    return effects


def frozen_cams(patterns: np.ndarray, views: Sequence[View]) -> list[np.ndarray]:
    """For each of `patterns`, add up each place's effect above the mean, and apply a ReLU."""
    side = max(each.grid for each in views[0])
    cams = np.zeros((len(patterns), side, side), np.float32)
    for view in views:
        covariances = covariances_of(view)
        for cam, pattern in zip(cams, patterns, strict=True):
            effects = place_effects(view, covariances, pattern)
            for each, effect in zip(view, effects, strict=True):
                grid = np.zeros(each.grid**2, np.float32)
                # A finer map shares its effect among more places.
                grid[each.cells] = (effect - effect.mean()) * len(effect)
                cam += cv2.resize(grid.reshape(each.grid, each.grid), (side, side))
    return [np.maximum(cv2.GaussianBlur(cam, (0, 0), _SMOOTHING), 0) for cam in cams]
