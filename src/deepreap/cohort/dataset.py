"""Images with their labels and groups, in the form that learners take."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from deepreap.errors import UserError
from deepreap.io.files import read_table

LEAST_GROUPS = 20
_PER_IMAGE = ("names", "inputs", "labels", "groups")


@dataclass(frozen=True)
class Images:
    """`inputs` are what the learner needs: a row of features, or a prepared picture's path."""

    names: np.ndarray
    inputs: np.ndarray
    labels: np.ndarray
    groups: np.ndarray
    categories: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: Any) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in _PER_IMAGE})

    def __add__(self, other: Self) -> Self:
        joined: dict[str, Any] = {
            name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in _PER_IMAGE
        }
        return replace(self, **joined)

    def with_labels(self, labels: np.ndarray) -> Self:
        return replace(self, labels=labels)

    def label_table(self) -> pd.DataFrame:
        return pd.DataFrame(self.labels, pd.Index(self.names, name="image"), list(self.categories))


def read_labels(path: str | Path) -> pd.DataFrame:
    """Labels by image: 1, 0, or NaN for unknown."""
    return read_table(path, all_text=True).set_index("image").astype(float)


class Collection:
    """Every image of the study, without labels. A job picks only the images that it may use."""

    def __init__(self, photographs: str, groups: str, inputs: str) -> None:
        self._rows = read_table(photographs).set_index("image").position
        self._groups = read_groups(groups)
        self._inputs = inputs

    def pick(self, labels: pd.DataFrame) -> Images:
        names = labels.index
        # Mapped anew each time, so that the file's pages don't count against the job's memory.
        inputs = np.asarray(np.load(self._inputs, mmap_mode="r")[self._rows[names].to_numpy()])
        return Images(
            names.to_numpy(),
            inputs,
            labels.to_numpy(float),
            self._groups[names].to_numpy(),
            tuple(labels),
        )

    def read(self, labels: str) -> Images:
        return self.pick(read_labels(labels))


def require_enough(training: Images, subject: str = "The training part") -> Images:
    """Folds, fractions and thresholds all need some patients to work with."""
    if (groups := len(set(training.groups))) < LEAST_GROUPS:
        raise UserError(
            f"{subject} has {groups} labelled eyes or patients, and needs "
            f"{LEAST_GROUPS}. Check how the sheet was read, above. If you have no labels yet, run "
            "the target `label_plan`."
        )
    return training


def read_part(split: str, part: str) -> pd.DataFrame:
    """The images of one part of `split.csv`, with no labels."""
    table = read_table(split)
    return table[table.part == part].set_index("image")[[]]


def read_groups(path: str) -> pd.Series:
    return read_table(path).set_index("image").group


def read_eyes(path: str) -> pd.Series:
    return read_table(path).set_index("image").eye
