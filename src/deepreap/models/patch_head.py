"""A small network that looks for lesions patch by patch, and counts what it finds."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np


class PatchHead(NamedTuple):
    """Each unit responds to some patches. The logarithm of its summed response feeds the outputs.

    So one small lesion is not lost in a mean, and a hundred count for more than ten, but not tenfold.
    """

    # (channels, units) and (units,)
    filters: np.ndarray
    biases: np.ndarray
    # (units, outputs) and (outputs,)
    readout: np.ndarray
    offsets: np.ndarray

    @classmethod
    def mean_of(cls, heads: Sequence[Self]) -> Self:
        """One wider head, whose scores are the mean of theirs."""
        filters, biases, readouts, offsets = zip(*heads, strict=True)
        readout = np.vstack(readouts) / len(heads)
        return cls(np.hstack(filters), np.hstack(biases), readout, np.mean(offsets, 0))

    def responses(self, patches: np.ndarray) -> np.ndarray:
        """(patches, units)"""
        return np.maximum(patches.astype(np.float32) @ self.filters + self.biases, 0) ** 2

    def score(self, patches: np.ndarray) -> np.ndarray:
        """One image's score for each output."""
        return np.log1p(self.responses(patches).sum(0)) @ self.readout + self.offsets

    def evidence(self, patches: np.ndarray) -> np.ndarray:
        """(patches, outputs): each patch's part of the score. With the offsets they add up to it."""
        responses = self.responses(patches)
        totals = responses.sum(0) + 1e-9
        return responses * (np.log1p(totals) / totals) @ self.readout
