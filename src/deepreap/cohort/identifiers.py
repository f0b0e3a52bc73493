"""Columns that say which patient a row is of, in label sheets and in tables."""

import re
from collections.abc import Sequence
from functools import lru_cache

import pandas as pd

from deepreap.errors import UserError
from deepreap.io.cells import answers, is_missing, plain, words
from deepreap.io.limits import MAX_IMAGES
from deepreap.settings.writing import doubt

_NUMBER = r" ?(id|identifier|no|nr|num|number|code|key|#)"
_PERSON = r"(patient|subject|participant|person|pat|pt)"
_PATIENT_ID = re.compile(rf"{_PERSON}({_NUMBER})?|(id|no) {_PERSON}|p ?id|(mrn|nhs)({_NUMBER})?")
# These may as well count rows or visits, so their values must repeat.
_SOME_ID = re.compile(rf"id|(case|record|medical record|chart|hospital|study){_NUMBER}|case")
_PATIENT_NAME = re.compile(rf"({_PERSON}( s)? |full )?name")
_ROUNDED = r"\d([.,]\d+e\+?|e\+)\d+"
# What such an id becomes when it is shown as a plain number again.
_ROUNDED_IN_FULL = r"\d{3,}0{6}(\.0)?"
# More photographs than this under one value suggest a clinic or a camera, not a patient.
_MOST_OF_ONE_PATIENT = 12
_LEAST_PATIENTS = 5


@lru_cache(maxsize=MAX_IMAGES)
def id_key(identifier: str) -> str:
    """The same for spellings of one id that differ in case, spacing, padding with zeros or `.0`."""
    text = re.sub(r"^(\d+)[.,]0+$", r"\1", plain(identifier).lstrip("#' "))
    return re.sub(r"(?<![\d.])0+(?=\d)", "", text)


def one_spelling(cells: pd.Series) -> pd.Series:
    """Give values with one `id_key` the spelling that comes first. Missing ones are dropped."""
    cells = cells[~is_missing(cells)].str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
    return cells.groupby(cells.map(id_key)).transform("first")


def patient_ids(cells: pd.Series) -> pd.Series:
    is_round = cells.str.fullmatch(_ROUNDED_IN_FULL)
    if len(
        rounded := cells[
            cells.str.fullmatch(_ROUNDED, case=False) | (is_round & (is_round.mean() > 0.5))
        ]
    ):
        raise UserError(
            f"Column {cells.name!r}, row {rounded.index[0]}: a spreadsheet has rounded this id to "
            f"{rounded.iloc[0]}, which would merge patients. Export the ids again as text, or name "
            "another column in `group_column`."
        )
    return one_spelling(cells)


def is_named_as_id(name: str) -> bool:
    return any(pattern.fullmatch(words(name)) for pattern in (_PATIENT_ID, _SOME_ID, _PATIENT_NAME))


def repeats_like_patients(cells: pd.Series) -> bool:
    """Whether most rows share their value with a few others, and not by chance, as heights would."""
    given = cells[~is_missing(cells)]
    keys = given.map(id_key)
    sizes = keys.value_counts()
    if len(sizes) < _LEAST_PATIENTS or sizes[sizes > 1].sum() < 0.6 * len(cells):
        return False
    is_date_or_measure = given.str.match(r"-?\d+[.,]\d*[1-9]|\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}").any()
    if is_date_or_measure or sizes.quantile(0.95) > _MOST_OF_ONE_PATIENT:
        return False
    stand_together = (keys == keys.shift()).sum() > 0.8 * keys.duplicated().sum()
    are_of_one_size = (sizes == sizes.median()).mean() > 0.7
    look_like_ids = given.str.fullmatch(r"[a-zA-Z]+[ _-]?\d+|\d{4,}").all()
    return bool(stand_together or are_of_one_size or look_like_ids)


def find_patient_column(sheet: pd.DataFrame, free: Sequence[str]) -> str | None:
    """The column among `free` whose name and cells both say that it holds patients."""

    def named(pattern: re.Pattern[str], must_repeat: bool) -> list[str]:
        found = []
        for column in (each for each in free if pattern.fullmatch(words(each))):
            given = sheet[column][~is_missing(sheet[column])]
            # Such as `patient: yes`, beside the controls.
            is_a_flag = len(given) > _MOST_OF_ONE_PATIENT and answers(given).notna().all()
            repeats = given.map(id_key).duplicated().any()
            if len(given) and not is_a_flag and (repeats or not must_repeat):
                found.append(column)
        return found

    rivals = named(_PATIENT_ID, False) or named(_SOME_ID, True) or named(_PATIENT_NAME, True)
    rivals = rivals or [each for each in named(_PATIENT_NAME, False) if words(each) != "name"]
    groupings = {tuple(pd.factorize(sheet[column].map(id_key))[0]) for column in rivals}
    if len(groupings) > 1:
        raise doubt(
            f"The patients could be those of any of the columns {rivals}, which group the rows differently.",
            {f"For {column!r}": {"group_column": column} for column in rivals},
        )
    return rivals[0] if rivals else None
