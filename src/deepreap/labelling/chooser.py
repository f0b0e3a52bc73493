"""Pick the rows whose labels would teach most, from a kernel alone."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg


@dataclass
class Chooser:
    """Greedily picks the image whose label would most cut the error on the unsure images.

    The frozen learner is the mean of a Gaussian process. Labelling image i cuts the variance at
    image j by cov(i, j)² / (var(i) + penalty), whatever the label turns out to be.
    """

    kernel: np.ndarray
    eyes: np.ndarray
    penalty: float

    def choose(self, labelled: np.ndarray, doubt: np.ndarray, count: int) -> list[int]:
        """Up to `count` rows outside the mask `labelled`, at most one for each eye."""
        free = np.flatnonzero(~labelled)
        covariance = self.kernel[free][:, free]
        if labelled.any():
            known = self.kernel[labelled]
            root = linalg.cholesky(
                known[:, labelled] + self.penalty * np.eye(len(known), dtype=np.float32), lower=True
            )
            explained = linalg.solve_triangular(root, known[:, free], lower=True)
            covariance -= explained.T @ explained
        weights, variance = doubt[free].astype(np.float32), covariance.diagonal().copy()
        reach = weights @ covariance**2
        allowed, chosen = np.ones(len(free), bool), list[int]()
        # The covariance after the picks so far is `covariance` - updatesᵀ updates.
        updates = np.zeros((min(count, len(free)), len(free)), np.float32)
        while len(chosen) < count and allowed.any():
            best = np.argmax(np.where(allowed, reach / (variance + self.penalty), -np.inf))
            past = updates[: len(chosen)]
            update = (covariance[best] - past[:, best] @ past) / np.sqrt(
                variance[best] + self.penalty
            )
            weighted = weights * update
            reach += update * (
                update * (weighted @ update)
                - 2 * (covariance @ weighted - (past @ weighted) @ past)
            )
            variance -= update**2
            updates[len(chosen)] = update
            chosen.append(int(free[best]))
            allowed &= self.eyes[free] != self.eyes[free[best]]
        return chosen
