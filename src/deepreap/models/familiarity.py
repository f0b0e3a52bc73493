"""What a model of format 1 has in place of a quality gate."""

from typing import NamedTuple

import numpy as np

from deepreap.models.quality import Looks
from deepreap.pairwise import nearest_distances


class Familiarity(NamedTuple):
    """`limit` is the distance to another patient's nearest image that 99% of training images are within."""

    references: np.ndarray
    limit: np.ndarray

    def quality(self, looks: Looks) -> np.ndarray:
        distances = nearest_distances(looks.appearance, self.references.astype(np.float32))
        return self.limit / (self.limit + distances + 1e-12)

    def method(self) -> str:
        return "A photograph is not usable if it lies far from all training photographs."
