"""A stage's training sets, as one table that holds their labels.

A fit reads its labels from this table alone, so no label outside the set can reach it.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from deepreap.io.files import read_table, write_table

# Unlike "run", no label can have this name: label names are trimmed.
_RUN = " run"


def write_sets(sets: Sequence[pd.DataFrame], path: str | Path) -> None:
    write_table(pd.concat(sets, keys=range(len(sets)), names=[_RUN, "image"]).reset_index(), path)


def read_sets(path: str | Path) -> Iterator[tuple[int, pd.DataFrame]]:
    table = read_table(path, all_text=True).set_index("image").astype(float)
    return ((int(run), labels.drop(columns=_RUN)) for run, labels in table.groupby(_RUN))


def first_set(path: str | Path) -> pd.DataFrame:
    return next(read_sets(path))[1]
