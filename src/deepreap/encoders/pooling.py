"""Pool a backbone's maps into one row of features."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import fft

# The macula lies near the middle of most photographs. This is a share of the picture's side.
_CENTRE_WIDTH = 0.2
_COVARIANCE_BLOCKS, _WIDEST_BLOCK = 4, 64


class FeatureMap(NamedTuple):
    """One depth of a backbone: a row of `values` for each of the `cells` of a square grid."""

    values: np.ndarray
    cells: np.ndarray
    grid: int
    class_token: np.ndarray

    def centre_weights(self) -> np.ndarray:
        offsets = (np.stack(np.divmod(self.cells, self.grid)) + 0.5) / self.grid - 0.5
        weights = np.exp(-(offsets**2).sum(0) / (2 * _CENTRE_WIDTH**2))
        return (weights / weights.sum()).astype(np.float32)

    def mirrored(self) -> Self:
        return self._replace(cells=self.cells + self.grid - 1 - 2 * (self.cells % self.grid))


# The maps of one picture, or of its mirror image, from shallow to deep.
View = Sequence[FeatureMap]


class Covariance:
    """Some blocks of one depth's covariance over places.

    The whole of it would be too wide. A cosine transform mixes the channels, so that each block
    sees them all, and each of the `depths` takes frequencies of its own.
    """

    def __init__(self, values: np.ndarray, depth: int, depths: int) -> None:
        side = min((values.shape[1] - 1) // depths // _COVARIANCE_BLOCKS, _WIDEST_BLOCK)
        # A single place has no covariance.
        side *= len(values) > 1
        mixed = fft.dct(values - values.mean(0), norm="ortho")[:, 1 + depth :: depths]
        blocks = mixed.T[: _COVARIANCE_BLOCKS * side].reshape(_COVARIANCE_BLOCKS, side, len(values))
        # The root of a small eigenvalue would magnify float32's rounding.
        self.blocks = blocks.astype(np.float64)
        variances, self.axes = np.linalg.eigh(self.blocks @ self.blocks.mT / len(values))
        self.spreads, self.upper = np.sqrt(variances.clip(0)), np.triu_indices(side)
        self.feature_count = _COVARIANCE_BLOCKS * len(self.upper[0])

    def roots(self) -> np.ndarray:
        """The upper half of each block's matrix square root (Li et al., 2017)."""
        return (self.axes * self.spreads[:, None] @ self.axes.mT)[:, *self.upper].ravel()


def _pool_view(view: View) -> np.ndarray:
    parts = []
    for each in view:
        parts += [each.centre_weights() @ each.values, each.values.max(0), each.class_token]
    parts += [Covariance(each.values, depth, len(view)).roots() for depth, each in enumerate(view)]
    return np.concatenate(parts, dtype=view[0].values.dtype)


def pool(views: Sequence[View]) -> np.ndarray:
    """Each depth's centre-weighted mean, maximum and class token, and then its covariance.

    A small lesion vanishes in a mean, but not in a maximum or a covariance. Views are averaged.
    """
    return np.mean([_pool_view(view) for view in views], 0)
