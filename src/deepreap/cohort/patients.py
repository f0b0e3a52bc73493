"""Who each photograph is of, from all that sheets, file names and tags say."""

from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from deepreap.cohort.groups import join_groups
from deepreap.cohort.identifiers import id_key

_SOURCES = ("patient_id", "patient_in_tags", "patient_in_name")


def keys_of(ids: pd.Series) -> pd.Series:
    return ids.astype(object).map(id_key, na_action="ignore")


def name_scopes(photographs: pd.DataFrame) -> pd.Series:
    """The folder within which the id in each file's name counts: all of them, unless ids are reused.

    One patient's two eyes may lie in different classes' folders. But `north/1_left.jpg` and
    `south/1_left.jpg`, or two patients by the sheet, show that each folder counts from 1.
    """
    named = photographs[photographs.patient_in_name.notna()]
    paths = [PurePosixPath(file) for file in named.file]
    table = pd.DataFrame(
        {
            "folders": [path.parent.parts for path in paths],
            "stem": [p.stem.casefold() for p in paths],
        }
    )
    table = table.assign(
        key=keys_of(named.patient_in_name).to_numpy(), declared=keys_of(named.patient_id).to_numpy()
    )
    is_reused = table.groupby(["key", "stem"]).folders.transform("nunique") > 1
    is_reused |= table.groupby("key").declared.transform("nunique") > 1
    depths = [
        next(
            depth
            for depth in range(1, 1 + max(map(len, own)))
            if len({each[:depth] for each in own}) > 1
        )
        for own in table[is_reused].groupby("key").folders.agg(frozenset)
        if len(own) > 1
    ]
    depth = min(depths, default=0)
    return photographs.file.map(lambda file: "/".join(PurePosixPath(file).parent.parts[:depth]))


def joined_patients(photographs: pd.DataFrame, shared_rows: np.ndarray) -> pd.Series:
    """One name for each patient, or none where nothing says who it is.

    `shared_rows` has the pairs of positions that one row of a sheet names together.
    """
    scope = photographs.name_scope.where(photographs.name_scope == "", photographs.name_scope + "/")
    shown = photographs[list(_SOURCES)].astype(object)
    keys = shown.apply(keys_of)
    for table in (shown, keys):
        table["patient_in_name"] = scope.astype(object) + table.patient_in_name.astype(object)
    numbers = pd.Series(
        join_groups([keys[source].to_numpy() for source in _SOURCES], shared_rows),
        photographs.index,
    )
    shown["together"] = ("with " + photographs.index.to_series()).where(
        numbers.duplicated(keep=False)
    )
    names = shown.groupby(numbers).first().bfill(axis=1).iloc[:, 0].dropna()
    # Two sources may use one id for two people.
    repeat = names.groupby(names).cumcount()
    names = names.where(repeat == 0, names + " (" + (repeat + 1).astype(str).astype(object) + ")")
    return numbers.map(names).astype(object)
