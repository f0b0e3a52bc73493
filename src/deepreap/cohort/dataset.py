"""Images in the form that learners take: arrays with a row for each."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from deepreap.cohort.targets import Targets
from deepreap.errors import UserError

LEAST_GROUPS = 20
_PER_IMAGE = ("names", "inputs", "labels", "groups", "eyes")


@dataclass(frozen=True)
class Dataset:
    """`inputs` are what an encoder gave: a row of features, or a prepared picture's path.

    Images with one number in `eyes` show one eye. Those with one number in `groups` are of one
    patient, as far as is known, and stay on one side of every split.
    """

    names: np.ndarray
    inputs: np.ndarray
    labels: np.ndarray
    groups: np.ndarray
    eyes: np.ndarray
    targets: Targets

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: Any) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in _PER_IMAGE})

    def __add__(self, other: Self) -> Self:
        joined: dict[str, Any] = {
            name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in _PER_IMAGE
        }
        return replace(self, **joined)

    @property
    def is_labelled(self) -> np.ndarray:
        return ~np.isnan(self.labels).all(1)

    def with_labels(self, labels: np.ndarray) -> Self:
        return replace(self, labels=labels)

    def label_table(self) -> pd.DataFrame:
        return pd.DataFrame(self.labels, pd.Index(self.names, name="image"), self.targets.labels)


def require_enough(
    groups: np.ndarray | pd.Series, subject: str = "The training part", least: int = LEAST_GROUPS
) -> None:
    """Folds, fractions and thresholds all need some patients to work with."""
    if (count := len(set(groups))) < least:
        raise UserError(
            f"{subject} has {count} labelled eyes or patients, and needs "
            f"{least}. Check how the sheet was read, above. If you have no labels yet, run "
            "the target `label_plan`."
        )


def require_both_outcomes(labels: pd.DataFrame, targets: Targets) -> None:
    """A label that every image has would be scored as perfect, by a model that learned nothing."""
    for target in targets:
        if constant := [label for label in target.labels if labels[label].min() == 1]:
            raise UserError(
                f"Every labelled image has {constant[0]!r}, so nothing can be learned of it. Add images "
                "without it, or name the other targets in `label_columns`. If an empty cell means "
                "absent, set `blank_means_absent: true`; in a grader's batch, write 0."
            )
