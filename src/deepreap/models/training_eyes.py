"""What a model keeps so that it can tell whether an eye was in its training set."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from deepreap.cohort.groups import join_groups
from deepreap.cohort.inspection import keypoint_store
from deepreap.io.photograph import Photograph


class TrainingEyes(NamedTuple):
    """The keypoints of all images in one array, and the row at which each image's end."""

    digests: np.ndarray
    keypoints: np.ndarray
    ends: np.ndarray

    @classmethod
    def of(cls, photographs: Sequence[Photograph], cache_dir: str | Path) -> Self:
        photographs = sorted(photographs, key=lambda photograph: photograph.digest)
        keypoints = list(map(keypoint_store(cache_dir).of, photographs))
        digests = np.array([photograph.digest for photograph in photographs], str)
        return cls(digests, np.vstack(keypoints), np.cumsum(list(map(len, keypoints))))

    def include(
        self, photographs: Sequence[Photograph], cache_dir: str | Path, threads: int
    ) -> np.ndarray:
        """For each photograph, whether it shows an eye that was in training."""
        # The matcher needs scikit-learn, which plain scoring should not wait for.
        from deepreap.cohort.same_eye import find_matches

        keypoints = list(map(keypoint_store(cache_dir).of, photographs))
        matches = find_matches(keypoints + np.split(self.keypoints, self.ends[:-1]), threads)
        pairs = matches[matches[:, 2] == 0, :2]
        digests = np.array([*(photograph.digest for photograph in photographs), *self.digests])
        new, trained = np.split(join_groups([digests], pairs), [len(photographs)])
        return np.isin(new, trained)
