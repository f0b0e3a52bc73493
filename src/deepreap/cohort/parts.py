"""Part the images into `train`, `test`, `open`, `reserved` and `excluded`.

`open` images have no label, and may be learned from or proposed. `reserved` ones have no label, and
are on the test side. `excluded` ones could only be trained on, but their patient is in the test part.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from deepreap.cohort.ledger import Ledger, declared_patients, recorded_as
from deepreap.cohort.patients import keys_of
from deepreap.cohort.splits import draw_groups
from deepreap.progress import announce
from deepreap.seeds import generator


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
    test_patients = keys_of(ledger.own.patient[ledger.own.part == "test"].dropna())
    is_test = pd.Series(pd.NA, photographs.index, "boolean")
    # The first of these that holds for any image of a group settles the group's side.
    for mask, side in (
        (was["test"] | keys_of(declared_patients(photographs)).isin(test_patients), True),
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


def grouped_split(
    photographs: pd.DataFrame,
    labels: pd.DataFrame,
    test_fraction: float,
    seed: int,
    ledger_folder: str | Path | None,
) -> pd.Series:
    """Each image's part: the user's own split if there is one, or else by whole groups."""
    table, is_given = photographs.reset_index(), (photographs.split == "test").any()
    if is_given:
        parts = given_parts(table, labels.to_numpy())
    else:
        ledger = Ledger(Path(ledger_folder) if ledger_folder else None, seed)
        if len(ledger.own):
            announce(f"Images in {ledger.path} keep their part, whatever `test_fraction` now is.")
        rng = generator(seed, "grouped split")
        parts = grouped_parts(table, labels.to_numpy(), ledger, test_fraction, rng)
        ledger.record(table.assign(part=parts)[parts != "excluded"])
    if excluded := (parts == "excluded").sum():
        announce(
            f"{excluded} training images are left out: their patient or eye is in the test part."
        )
        if not is_given:
            announce(
                "If the patients were read wrongly before, draw a new split with another `seed`."
            )
    return parts.set_axis(photographs.index).rename("part")


def random_split(
    photographs: pd.DataFrame, labels: pd.DataFrame, test_fraction: float, seed: int
) -> pd.Series:
    rng = generator(seed, "random split")
    return random_parts(photographs, labels.to_numpy(), test_fraction, rng).rename("part")


def part_tables(parts: pd.Series, labels: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The split as users see it, and each part's labels apart, so that a job can be given just one."""
    shown = parts[parts != "excluded"].replace({"open": "unlabelled", "reserved": "unlabelled"})
    names = {"train": "train", "test": "test", "unlabelled": "open"}
    tables = {name: labels[parts == part].reset_index() for name, part in names.items()}
    return tables | {"split": shown.reset_index(), "parts": parts.reset_index()}
