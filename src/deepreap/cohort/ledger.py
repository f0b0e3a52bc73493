"""The split of patients into training and test, and the ledger that keeps it as a study grows.

A ledger only ever gains rows. It records a labelled image as `train` or `test`, and an unlabelled
one as `open`, which the model may propose, or as `reserved` for the test part. The reserve is
drawn before the model sees anything, so the test part stays a random sample of the patients.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from deepreap.cache import atomic
from deepreap.cohort.splits import draw_groups
from deepreap.io.files import read_table, write_table

COLUMNS = ["image", "digest", "patient", "part"]


class Ledger:
    def __init__(self, folder: Path, seed: int) -> None:
        self.path = folder / f"ledger_seed_{seed}.csv"
        empty = pd.DataFrame(columns=COLUMNS)
        self.own = read_table(self.path) if self.path.exists() else empty
        self.of_all_seeds = pd.concat([empty, *map(read_table, folder.glob("ledger_seed_*.csv"))])

    def record(self, rows: pd.DataFrame) -> None:
        joined = pd.concat([self.own, rows[COLUMNS]]).drop_duplicates(["image", "digest", "part"])
        if len(joined) > len(self.own):
            with atomic(self.path) as scratch:
                write_table(joined, scratch)


def recorded_as(photographs: pd.DataFrame, ledger: pd.DataFrame, part: str) -> pd.Series:
    """A renamed image is known by its bytes, and one that was saved anew by its name."""
    rows = ledger[ledger.part == part]
    rewritten = rows.image[~rows.digest.isin(photographs.digest)]
    return photographs.digest.isin(rows.digest) | photographs.image.isin(rewritten)


def _parts(labelled: pd.Series, on_test_side: pd.Series, training_only: pd.Series) -> pd.Series:
    """An image that may only be trained on, of a patient in the test part, is left out."""
    cases = [~labelled & on_test_side, ~labelled, ~on_test_side, ~training_only]
    return pd.Series(
        np.select(cases, ["reserved", "open", "train", "test"], "excluded"), labelled.index
    )


def _whole_group(photographs: pd.DataFrame, mask: pd.Series) -> pd.Series:
    return photographs.group.isin(photographs.group[mask])


def grouped_parts(
    photographs: pd.DataFrame,
    labels: np.ndarray,
    ledger: Ledger,
    test_fraction: float,
    rng: np.random.Generator,
) -> pd.Series:
    labelled = pd.Series(~np.isnan(labels).all(1), photographs.index)
    was = {
        part: recorded_as(photographs, ledger.own, part)
        for part in ("train", "test", "open", "reserved")
    }
    chosen = labelled & recorded_as(photographs, ledger.of_all_seeds, "open") & ~was["test"]
    test_patients = ledger.own.patient[ledger.own.part == "test"].dropna()
    is_test = pd.Series(pd.NA, photographs.index, "boolean")
    # The first of these that holds for any image of a group settles the group's side.
    for mask, side in (
        (was["test"] | photographs.patient.isin(test_patients), True),
        (was["train"] | chosen | was["open"], False),
        (was["reserved"], True),
    ):
        is_test[is_test.isna() & _whole_group(photographs, mask)] = side

    new = (is_test.isna() & labelled).to_numpy(bool)
    drawn = pd.Series(False, photographs.index)
    drawn[new] = draw_groups(
        labels[new], photographs.group[new].to_numpy(), round(test_fraction * new.sum()), rng
    )
    # A digest is a uniform draw that every seed agrees on.
    lot = (
        photographs.groupby("group").digest.transform("first").map(lambda d: int(d[:8], 16) / 16**8)
    )
    by_chance = _whole_group(photographs, drawn).where(
        _whole_group(photographs, labelled), lot < test_fraction
    )
    return _parts(labelled, is_test.fillna(by_chance).astype(bool), was["train"] | chosen)


def given_parts(photographs: pd.DataFrame, labels: np.ndarray) -> pd.Series:
    """The user's own split. A labelled image with no part follows its patient, or else trains."""
    labelled = pd.Series(~np.isnan(labels).all(1), photographs.index)
    on_test_side = _whole_group(photographs, photographs.split == "test")
    return _parts(labelled, on_test_side, photographs.split != "test")


def random_parts(
    photographs: pd.DataFrame, labels: np.ndarray, test_fraction: float, rng: np.random.Generator
) -> pd.Series:
    """The paper's protocol, which takes no notice of repeated eyes."""
    labelled = pd.Series(~np.isnan(labels).all(1), photographs.index)
    count, is_test = labelled.sum(), pd.Series(False, photographs.index)
    is_test[labelled] = draw_groups(
        labels[labelled], np.arange(count), round(test_fraction * count), rng
    )
    return _parts(labelled, is_test.where(labelled, _whole_group(photographs, is_test)), ~is_test)
