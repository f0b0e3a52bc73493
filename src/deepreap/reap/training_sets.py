"""A stage's training sets, as one table that holds their labels.

A fit reads its labels from this table alone, so no label outside the set can reach it.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from deepreap.io.files import read_labels, write_table

# Unlike "run", no label can have this name: label names are trimmed.
_RUN = " run"


def write_sets(sets: Sequence[pd.DataFrame], path: str | Path) -> None:
    write_table(pd.concat(sets, keys=range(len(sets)), names=[_RUN, "image"]).reset_index(), path)


def read_sets(path: str | Path) -> dict[int, pd.DataFrame]:
    """The labels of each run."""
    return {int(run): labels.drop(columns=_RUN) for run, labels in read_labels(path).groupby(_RUN)}


def set_members(stages: Mapping[str, Mapping[int, pd.DataFrame]]) -> pd.DataFrame:
    """`stage`, `run` and `image`, from each stage's sets."""
    return pd.concat(
        pd.DataFrame({"stage": stage, "run": run, "image": labels.index})
        for stage, sets in stages.items()
        for run, labels in sets.items()
    )
