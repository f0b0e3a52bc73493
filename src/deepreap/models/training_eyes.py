"""What a saved model keeps so that it can tell whether an eye was in its training set."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from deepreap.cohort.groups import join_groups
from deepreap.cohort.same_eye import same_eye_pairs

FILE = "training_eyes.npz"


def save_training_eyes(
    folder: Path, digests: Sequence[str], keypoints: Sequence[np.ndarray]
) -> None:
    ends = np.cumsum([len(each) for each in keypoints])
    np.savez(
        folder / FILE, digests=np.array(digests, str), keypoints=np.vstack(keypoints), ends=ends
    )


def match_with_training(
    folder: Path, digests: Sequence[str], keypoints: Sequence[np.ndarray], threads: int
) -> tuple[np.ndarray, np.ndarray | None]:
    """Number the eyes of new photographs, and mark those in training; None if the file is gone."""
    known_digests, known = [], []
    if (folder / FILE).exists():
        with np.load(folder / FILE) as saved:
            known_digests, known = (
                list(saved["digests"]),
                np.split(saved["keypoints"], saved["ends"][:-1]),
            )
    eyes = join_groups(
        [np.array([*digests, *known_digests])], same_eye_pairs([*keypoints, *known], threads)
    )
    new = eyes[: len(digests)]
    return new, np.isin(new, eyes[len(digests) :]) if known else None
