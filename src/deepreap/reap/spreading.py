"""Label spreading (Zhou et al., 2004), with each combination of labels as one class."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy import sparse

from deepreap.cohort.dataset import Dataset
from deepreap.cohort.splits import combinations, group_folds
from deepreap.metrics import micro_f2
from deepreap.pairwise import Diffusion, Graph
from deepreap.seeds import generator
from deepreap.settings.images import Spreading

_GAMMA_FOLDS = 5


def normalised(representations: np.ndarray) -> np.ndarray:
    """Rows of length 1. On raw activations the kernel would underflow to zero."""
    lengths = np.linalg.norm(representations, axis=1, keepdims=True)
    return representations / np.where(lengths > 0, lengths, 1)


class Spreader:
    """Spreads one table of labels from any subset of its rows."""

    def __init__(self, diffusion: Diffusion, labels: np.ndarray) -> None:
        self._diffusion = diffusion
        self._classes, self._codes = combinations(labels)
        self._by_class = np.argsort(self._codes, kind="stable")

    def __call__(self, given: np.ndarray) -> np.ndarray:
        """Labels for every row, from those in the mask `given`. NaN where no label arrives."""
        return next(self.growing([given]))

    def growing(self, masks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """The same for masks that each hold the one before. Only the new rows are spread."""
        shape = len(self._classes), len(self._codes)
        weights: np.ndarray | int = 0
        before, everyone = np.zeros(shape[1], bool), np.arange(shape[1])
        for given in masks:
            new, before = self._by_class[(given & ~before)[self._by_class]], given
            starts = np.searchsorted(self._codes[new], np.arange(shape[0] + 1))
            seeds = sparse.csr_array((np.ones(len(new), np.float32), new, starts), shape)
            weights = self._diffusion(seeds) + weights
            best = weights.argmax(0)
            spread = self._classes.take(best, 0)
            spread[weights[best, everyone] <= 0] = np.nan
            yield spread


def best_gamma(
    graph: Graph, labels: np.ndarray, groups: np.ndarray, settings: Spreading, seed: int
) -> float:
    """The γ that best recovers each fold's labels from the other folds, by micro F2."""
    gammas = np.atleast_1d(settings.gamma).tolist()
    folds = group_folds(labels, groups, _GAMMA_FOLDS, generator(seed, "gamma folds"))

    def recovered(gamma: float) -> float:
        spread, found = (
            Spreader(graph.diffusion(gamma, settings.alpha), labels),
            np.empty_like(labels),
        )
        for fold in np.unique(folds):
            found[folds == fold] = spread(folds != fold)[folds == fold]
        return micro_f2(labels, found)

    return gammas[0] if len(gammas) == 1 else max(gammas, key=recovered)


def spread_from(images: Dataset, is_given: np.ndarray, gamma: float, alpha: float) -> np.ndarray:
    """Labels for all `images`, from those in the mask. No other label is read."""
    given = np.where(is_given[:, None], images.labels, np.nan)
    return Spreader(Graph(images.inputs).diffusion(gamma, alpha), given)(is_given)
