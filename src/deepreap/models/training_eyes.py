"""What tells whether an eye was in a model's training set.

Keypoints can recognise a person, so they lie with the patient data and never in the model.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from deepreap.cache import atomic
from deepreap.cohort.groups import join_groups
from deepreap.cohort.inspection import keypoint_store
from deepreap.io.arrays import DAMAGE, read_arrays
from deepreap.io.photograph import Photograph

FILE, PATIENT_DATA = "training_eyes.npz", "patient_data"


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

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = read_arrays(path)
        return cls(*(arrays[name] for name in cls._fields))

    def save(self, path: Path, model_key: str) -> None:
        arrays: dict[str, Any] = self._asdict() | {"model": model_key}
        with atomic(path) as scratch:
            scratch.touch(0o600)
            np.savez(scratch, **arrays)

    def joined(self, other: Self) -> Self:
        return type(self)(
            np.r_[self.digests, other.digests],
            np.vstack([self.keypoints, other.keypoints]),
            np.r_[self.ends, self.ends[-1] + other.ends],
        )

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


def cached_eyes(model_key: str, cache_dir: str | Path) -> Path:
    """Their place for a model that belongs to no study's results."""
    return Path(cache_dir, "training_eyes", f"{model_key}.npz")


def find_training_eyes(model_key: str, model: Path, cache_dir: str | Path) -> TrainingEyes | None:
    for path in (model.resolve().parent / PATIENT_DATA / FILE, cached_eyes(model_key, cache_dir)):
        with suppress(*DAMAGE, KeyError), np.load(path) as stored:
            if stored["model"] == model_key:
                return TrainingEyes.load(path)
    return None
