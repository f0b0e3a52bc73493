"""Give a cohort its eyes and its groups."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from deepreap.cache import fingerprint
from deepreap.cohort.cohort import Cohort
from deepreap.cohort.groups import join_groups
from deepreap.cohort.inspection import keypoint_store, photographs_in
from deepreap.cohort.patients import keys_of
from deepreap.cohort.same_eye import find_matches
from deepreap.io.arrays import ArrayStore
from deepreap.source_code import behaviour

# If this share of the reused names show one eye twice, the folders are visits of the same patients.
_SHARE_OF_VISITS = 0.2


def match_eyes(files: pd.DataFrame, cache_dir: str | Path, threads: int) -> np.ndarray:
    """The rows of `find_matches`, with the positions of the files in `inspect_files`."""
    # In the order of their content, so that renaming files changes nothing.
    distinct = files.dropna(subset="digest").drop_duplicates("digest").sort_values("digest")
    keypoints = keypoint_store(cache_dir)
    store = ArrayStore(cache_dir, "same_eye", keypoints.key, behaviour("cohort/same_eye"))
    matches = store.get_or_make(
        fingerprint(list(distinct.digest)),
        lambda: find_matches(list(map(keypoints.of, photographs_in(distinct))), threads),
    )
    return np.column_stack([distinct.index.to_numpy()[matches[:, :2]], matches[:, 2]])


def _folders_are_visits(photographs: pd.DataFrame) -> bool:
    table = photographs.assign(key=keys_of(photographs.patient_in_name))
    named_alike = table.groupby(["key", "side"])
    is_reused = named_alike.name_scope.nunique() > 1
    is_one_eye = named_alike.eye.nunique() < named_alike.size()
    return bool(is_reused.any() and is_one_eye[is_reused].mean() >= _SHARE_OF_VISITS)


def _known_to_differ(values: pd.Series, pairs: np.ndarray) -> np.ndarray:
    codes = pd.factorize(values)[0][pairs]
    return (codes >= 0).all(1) & (codes[:, 0] != codes[:, 1])


def _with_matched_groups(
    ungradable: pd.DataFrame, table: pd.DataFrame, matched: np.ndarray
) -> pd.DataFrame:
    """Note the groups of `table` that have the same bytes or the same eye. `matched` pairs digests."""
    if ungradable.empty:
        return ungradable
    own = ungradable.digest.to_numpy()
    pairs = np.vstack([matched, matched[:, ::-1], np.column_stack([own, own])])
    links = pd.DataFrame(pairs, columns=["own", "digest"]).merge(table[["digest", "group"]])
    groups = links[links.own.isin(own)].groupby("own").group.agg(list)
    return ungradable.assign(matched_groups=[groups.get(digest, []) for digest in own])


def with_groups(cohort: Cohort, files: pd.DataFrame, matches: np.ndarray) -> Cohort:
    """Number the eyes, and the groups that join eyes and patients. `matches` are among `files`."""
    table, digests = cohort.photographs, cohort.photographs.digest.to_numpy(str)
    first_of = pd.Series(np.arange(len(table)), digests).groupby(level=0).first()
    matched = files.digest.to_numpy()[matches[:, :2].ravel()]
    pairs = first_of.reindex(matched, fill_value=-1).to_numpy().reshape(-1, 2)
    is_kept = (pairs >= 0).all(1)
    pairs, could_be_dust = pairs[is_kept], matches[is_kept, 2] > 0
    other_side, other_patient = (
        _known_to_differ(table[fact], pairs) for fact in ("side", "patient")
    )
    # A left eye is never a right one. And once dust has shown itself, no such match is trusted.
    is_dust = could_be_dust & (could_be_dust & (other_side | other_patient)).any()
    table = table.assign(eye=join_groups([digests], pairs[~other_side & ~is_dust]))
    keys = [digests, table.patient.to_numpy()]
    if _folders_are_visits(table):
        keys.append(keys_of(table.patient_in_name).to_numpy())
    # A group that is too wide costs little, so any match counts that the patients do not rule out.
    groups = join_groups(keys, pairs[~(could_be_dust & other_patient)])
    table = table.assign(group=groups)
    ungradable = _with_matched_groups(cohort.ungradable, table, matched.reshape(-1, 2))
    return replace(cohort, photographs=table, ungradable=ungradable)
