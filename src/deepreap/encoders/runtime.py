"""Run a frozen backbone on one picture, and give its maps of features."""

from math import isqrt

import cv2
import numpy as np

from deepreap.backbones import Backbone
from deepreap.encoders.engines import Network
from deepreap.encoders.pooling import FeatureMap, View
from deepreap.io import framing


def patches_to_run(picture: np.ndarray, patch: int) -> np.ndarray:
    """The patches that are well on the retina; all of them if the picture shows none."""
    middles = (np.arange(len(picture) // patch) + 0.5) * patch
    if not (retina := framing.find_retina(picture)):
        return np.arange(len(middles) ** 2)
    # A patch whose middle is on the very rim is half black.
    inner = framing.Box(retina.top + 2, retina.left + 2, retina.height - 4, retina.width - 4)
    return np.flatnonzero(framing.in_disc(inner, middles, middles))


def _normalised(tokens: np.ndarray) -> np.ndarray:
    """A few of a transformer's tokens grow very large, and would drown the rest."""
    tokens = tokens - tokens.mean(1, keepdims=True)
    tokens /= np.sqrt(np.einsum("tc,tc->t", tokens, tokens) / tokens.shape[1])[:, None]
    return tokens


def _as_map(output: np.ndarray) -> FeatureMap:
    """From a map with its channels last, a row of tokens that ends in the patches', or one vector."""
    rows = output.reshape(-1, output.shape[-1])
    rows = _normalised(rows) if output.ndim == 2 else rows
    grid = isqrt(len(rows))
    first = len(rows) - grid**2
    return FeatureMap(rows[first:], np.arange(grid**2), grid, rows[: min(first, 1)].ravel())


class Runner:
    """Several threads may call it at once."""

    def __init__(self, backbone: Backbone, network: Network, size: int, mirror: bool) -> None:
        self._backbone, self._network, self._mirror = backbone, network, mirror
        # OpenVINO's bindings can deadlock when two threads are the first to hand them an array.
        self.maps(np.zeros((size, size, 3), np.uint8))

    def maps(self, picture: np.ndarray) -> list[FeatureMap]:
        patch, pixels = self._backbone.patch, picture[None].astype(np.float32)
        if patch is None:
            return [_as_map(output[0]) for output in self._network(pixels)]
        cells, first = patches_to_run(picture, patch), 1 + self._backbone.registers
        outputs = self._network(pixels, np.r_[:first, cells + first][None].astype(np.int32))
        depths = (_normalised(output[0]) for output in outputs)
        return [FeatureMap(each[first:], cells, len(picture) // patch, each[0]) for each in depths]

    def views(self, picture: np.ndarray) -> list[View]:
        """A left eye, mirrored, looks like a right eye. Both views' cells are the picture's own."""
        views: list[View] = [self.maps(picture)]
        if self._mirror:
            views.append([each.mirrored() for each in self.maps(cv2.flip(picture, 1))])
        return views
