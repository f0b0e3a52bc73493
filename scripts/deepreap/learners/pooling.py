"""Pool a backbone's maps into one row of features, and carry gradients back to the maps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# The macula lies near the middle of most photographs. This is a share of the picture's side.
_CENTRE_WIDTH = 0.2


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


def pool(maps: Sequence[FeatureMap]) -> np.ndarray:
    """The mean, centre-weighted mean, maximum and spread of each channel, and the class token.

    A small lesion vanishes in a mean, but not in a maximum or a spread.
    """
    parts = []
    for each in maps:
        values = each.values
        parts += [
            values.mean(0),
            each.centre_weights() @ values,
            values.max(0),
            values.std(0),
            each.class_token,
        ]
    return np.concatenate(parts)


def channel_gradients(maps: Sequence[FeatureMap], gradient: np.ndarray) -> list[np.ndarray]:
    """From a gradient by the pooled features to one by each map's channels, summed over places."""
    found = []
    for each in maps:
        channels = each.values.shape[1]
        # Raising a channel everywhere leaves its spread, and the class token, as they were.
        found.append(gradient[: 3 * channels].reshape(3, channels).sum(0))
        gradient = gradient[4 * channels + len(each.class_token) :]
    return found
