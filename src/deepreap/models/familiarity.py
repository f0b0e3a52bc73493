"""Tell images that are unlike any that a model was trained on."""

from typing import NamedTuple

import numpy as np

from deepreap.pairwise import landmark_rows, nearest_distances

_MOST_REFERENCES = 2000
_TYPICAL_SHARE = 0.99


class Familiarity(NamedTuple):
    references: np.ndarray
    limit: np.ndarray

    def is_unfamiliar(self, representations: np.ndarray) -> np.ndarray:
        return nearest_distances(representations, self.references.astype(np.float32)) > self.limit


def fit_familiarity(representations: np.ndarray, groups: np.ndarray) -> Familiarity:
    """The limit is the distance to another patient's nearest image that 99% of training images are within."""
    rows = landmark_rows(len(groups), _MOST_REFERENCES)
    references = representations[rows]
    distances = nearest_distances(references, references, groups[rows, None] == groups[rows])
    return Familiarity(references.astype(np.float16), np.quantile(distances, _TYPICAL_SHARE))
