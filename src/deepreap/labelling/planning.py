"""Decide what goes into the next batch for a grader."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from deepreap.cohort.batch_folders import (
    batch_folders,
    blank_batches,
    make_private,
    read_record,
    with_a_grader,
)
from deepreap.cohort.cohort import Cohort
from deepreap.labelling.batches import export_batch
from deepreap.seeds import generator
from deepreap.settings import Settings


def export_next_batch(
    folder: Path,
    cohort: Cohort,
    parts: pd.Series,
    ranked: Sequence[str] | None,
    settings: Settings,
) -> str:
    """Export `ranked` images for training, or without them random ones for the test part.

    `parts` gives each image's part. Returns what to tell the user.
    """
    make_private(folder)
    purpose = "test_batch" if ranked is None else "label_plan"
    recorded = [batch for batch in batch_folders(folder) if read_record(batch)]
    for batch, record in blank_batches(folder).items():
        if record["purpose"] == purpose:
            return f"{batch} still waits for its grader. Fill in its labels.xlsx, and run again."
    free = cohort.photographs[~cohort.photographs.digest.isin(with_a_grader(folder))]

    for_test = size = settings.labelling.batch_size
    if ranked is not None:
        # A batch also tops the test part up to its share, so that a study can be scored.
        test_size = round(settings.test_fraction * (parts.isin(["train", "test"]).sum() + size))
        for_test = min(max(0, test_size - (parts == "test").sum()), size // 2)
    chosen = free.loc[[name for name in ranked or [] if name in free.index][: size - for_test]]
    reserved = free[parts[free.index] == "reserved"]
    rng = generator(settings.seed, "batch", len(recorded))
    drawn = reserved.iloc[rng.permutation(len(reserved))].drop_duplicates("group").head(for_test)
    if chosen.empty and drawn.empty:
        return "No unlabelled image is left for such a batch."
    batch = export_batch(folder, pd.concat([chosen, drawn]), cohort.targets, purpose, rng)
    return (
        f"Give {batch} to the grader: {len(chosen)} chosen images for training and {len(drawn)} random "
        "ones for the test part. Once its labels.xlsx is filled in, run again."
    )
