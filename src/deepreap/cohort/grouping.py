"""Give a cohort its eyes and its groups."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from deepreap.cache import fingerprint
from deepreap.cohort.cohort import Cohort
from deepreap.cohort.groups import join_groups
from deepreap.cohort.inspection import keypoint_store, photographs_in
from deepreap.cohort.same_eye import same_eye_pairs
from deepreap.io.arrays import ArrayStore
from deepreap.source_code import behaviour


def match_eyes(files: pd.DataFrame, cache_dir: str | Path, threads: int) -> np.ndarray:
    """Number the rows of `inspect_files`, so that photographs of one eye share a number."""
    # In the order of their content, so that renaming files changes nothing.
    distinct = files.dropna(subset="digest").drop_duplicates("digest").sort_values("digest")
    keypoints = keypoint_store(cache_dir)
    store = ArrayStore(cache_dir, "same_eye", keypoints.key, behaviour("cohort/same_eye"))
    pairs = store.get_or_make(
        fingerprint(list(distinct.digest)),
        lambda: same_eye_pairs(list(map(keypoints.of, photographs_in(distinct))), threads),
    )
    return join_groups([files.digest.to_numpy()], distinct.index.to_numpy()[pairs])


def with_groups(cohort: Cohort, eyes: np.ndarray) -> Cohort:
    """Join the photographs of one eye, one patient or one row of the sheet."""
    table = cohort.photographs.assign(eye=eyes[cohort.photographs.position])
    keys = [table[key].to_numpy() for key in ("eye", "patient", "patient_in_name", "row")]
    return replace(cohort, photographs=table.assign(group=join_groups(keys)))
