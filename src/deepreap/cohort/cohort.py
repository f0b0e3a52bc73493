"""The one form in which every source of photographs and labels ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from deepreap.cohort.dataset import Dataset
from deepreap.cohort.gradings import consensus
from deepreap.cohort.parts import grouped_split
from deepreap.cohort.targets import Targets
from deepreap.errors import UserError
from deepreap.io.files import read_json, write_json

_TABLES = ("photographs", "gradings", "subgroups", "ungradable")


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """Photographs with their patients, the targets that are graded on them, and the gradings.

    `deepreap.read_cohort` makes one. Its tables are indexed by the images' names.

    `photographs` has these columns, among others:
        source   the file's path, or the array
        patient  from all that sheets, file names and DICOM tags say
        side     left or right
        site     the clinic
        split    train or test, if the user gave a split
        digest   the sha256 of the file
        eye      one number for all photographs that show one eye
        group    one number for all photographs of one patient or one eye
    `gradings` has a row for each image and grader, and a column for each target.
    `subgroups` has a column for each fact, such as age, by which results are also given.
    `ungradable` has the photographs that graders could not judge. They are in no other table.
    """

    photographs: pd.DataFrame
    targets: Targets
    gradings: pd.DataFrame
    subgroups: pd.DataFrame
    # Where the ledger lies, if the cohort grows through the labelling loop.
    labelling_folder: str | None = None
    ungradable: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __len__(self) -> int:
        return len(self.photographs)

    def __repr__(self) -> str:
        counts = f"{len(self)} photographs, {len(self.labelled)} with labels"
        return f"<Cohort of {counts}; targets: {', '.join(self.targets.names) or 'none yet'}>"

    @cached_property
    def values(self) -> pd.DataFrame:
        """Each image's value of each target, after consensus."""
        return consensus(self.gradings).reindex(self.photographs.index, columns=self.targets.names)

    @cached_property
    def labels(self) -> pd.DataFrame:
        """1, 0 or NaN for unknown. A class or a grade has a column for each of its values."""
        return self.targets.to_labels(self.values)

    @property
    def labelled(self) -> pd.DataFrame:
        """The labels of the images that have any."""
        return self.labels.dropna(how="all")

    def subset(self, names: Sequence[str] | pd.Index) -> Self:
        photographs = self.photographs.loc[names]
        is_kept = self.gradings.index.get_level_values("image").isin(photographs.index)
        return replace(
            self,
            photographs=photographs,
            gradings=self.gradings[is_kept],
            subgroups=self.subgroups.loc[names],
            ungradable=self.ungradable.iloc[:0],
        )

    def training_part(self, parts: pd.Series) -> Self:
        """The `train` and `open` images of `parts`, with the ungradable ones that no test patient has."""
        training = self.subset(parts.index[parts.isin(["train", "open"])])
        if self.ungradable.empty:
            return training
        others, table = self.photographs.drop(training.photographs.index), self.ungradable
        other_groups = set(others.group)
        is_tested = (
            (table.split == "test")
            | table.patient.isin(others.patient.dropna())
            | table.matched_groups.map(lambda groups: not other_groups.isdisjoint(groups))
        )
        return replace(training, ungradable=table[~is_tested])

    def without_gradings(self) -> Self:
        return replace(self, gradings=self.gradings.iloc[:0])

    def split(self, test_fraction: float = 0.2, seed: int = 0) -> tuple[Self, Self]:
        """The training part and the test part, with no patient in both.

        It is the workflow's `grouped` split, or the user's own if `split_column` gave one. The
        training part also holds the unlabelled images that a model may learn from.
        """
        if not 0 < test_fraction < 1:
            raise UserError(f"`test_fraction` must lie between 0 and 1, not {test_fraction}.")
        parts = grouped_split(
            self.photographs, self.labels, test_fraction, seed, self.labelling_folder
        )
        return self.training_part(parts), self.subset(parts.index[parts == "test"])

    def dataset(self, inputs: np.ndarray, labels: pd.DataFrame | None = None) -> Dataset:
        """The images of `labels`, or else all, with their `inputs` in the same order."""
        labels = self.labels if labels is None else labels
        rows = self.photographs.loc[labels.index]
        return Dataset(
            labels.index.to_numpy(object),
            inputs,
            labels.reindex(columns=self.targets.labels).to_numpy(float),
            rows.group.to_numpy(),
            rows.eye.to_numpy(),
            self.targets,
        )


def write_cohort(cohort: Cohort, path: str | Path) -> None:
    """For the next step of a workflow. It is not a format to keep."""
    tables: dict[str, Any] = {name: getattr(cohort, name).to_dict("tight") for name in _TABLES}
    write_json(tables | {"targets": cohort.targets.records()}, path, indent=None)


def load_cohort(path: str | Path) -> Cohort:
    stored = read_json(path)
    tables: dict[str, Any] = {
        name: pd.DataFrame.from_dict(stored[name], "tight") for name in _TABLES
    }
    return Cohort(targets=Targets.from_records(stored["targets"]), **tables)
