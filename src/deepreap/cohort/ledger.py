"""The ledger that keeps each image in its part as a study grows.

A ledger only ever gains rows. It records a labelled image as `train` or `test`, and an unlabelled
one as `open`, which the model may propose, or as `reserved` for the test part. The reserve is
drawn before the model sees anything, so the test part stays a random sample of the patients.
"""

from pathlib import Path

import pandas as pd

from deepreap.cache import atomic
from deepreap.cohort.batch_folders import make_labelling_folder
from deepreap.errors import UserError
from deepreap.io.files import read_table, write_table

COLUMNS = ["image", "digest", "patient", "part"]


def declared_patients(photographs: pd.DataFrame) -> pd.Series:
    """The ids from a sheet or from tags. Unlike a name that we gave, they stay as the study grows."""
    return photographs.patient_id.astype(object).fillna(photographs.patient_in_tags)


def _read_ledger(path: Path) -> pd.DataFrame:
    try:
        return read_table(path)[COLUMNS]
    except KeyError, ValueError:
        raise UserError(
            f"The ledger {path} is damaged. Restore it from a backup: without it, test patients could "
            "move into training."
        ) from None


class Ledger:
    """Without a folder, it is empty and keeps nothing."""

    def __init__(self, folder: Path | None, seed: int) -> None:
        self.path = folder / f"ledger_seed_{seed}.csv" if folder else None
        empty, files = (
            pd.DataFrame(columns=COLUMNS),
            folder.glob("ledger_seed_*.csv") if folder else [],
        )
        self.own = _read_ledger(self.path) if self.path and self.path.exists() else empty
        self.of_all_seeds = pd.concat([empty, *map(_read_ledger, files)])

    def record(self, rows: pd.DataFrame) -> None:
        rows = rows.assign(patient=declared_patients(rows))
        joined = pd.concat([self.own, rows[COLUMNS]]).drop_duplicates(["image", "digest", "part"])
        if self.path and len(joined) > len(self.own):
            make_labelling_folder(self.path.parent)
            with atomic(self.path) as scratch:
                write_table(joined, scratch)


def recorded_as(photographs: pd.DataFrame, ledger: pd.DataFrame, part: str) -> pd.Series:
    """A renamed image is known by its bytes, and one that was saved anew by its name."""
    rows = ledger[ledger.part == part]
    rewritten = rows.image[~rows.digest.isin(photographs.digest)]
    return photographs.digest.isin(rows.digest) | photographs.image.isin(rewritten)
