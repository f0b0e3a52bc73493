"""The columns that hold facts about a photograph rather than labels: patient, eye, site and so on."""

import re
from collections.abc import Sequence

import pandas as pd

from deepreap.cohort.identifiers import find_patient_column, one_spelling, patient_ids
from deepreap.cohort.reading.sides import side_in_cell
from deepreap.cohort.targets import QUALITY_LEVELS
from deepreap.errors import UserError
from deepreap.io import label_studio
from deepreap.io.cells import answers, is_missing, plain, words
from deepreap.settings.reading import ReadingSettings

# Each fact, and the setting that names its column.
FACTS = {
    "patient_id": "group_column",
    "side": "eye_column",
    "grader": "grader_column",
    "site": "site_column",
    "split": "split_column",
}
PARTS = dict.fromkeys(("train", "training", "val", "valid", "validation", "dev"), "train")
PARTS |= dict.fromkeys(("test", "testing", "holdout"), "test")
PARTS |= dict.fromkeys(("unlabelled", "unlabeled"), "")
_QUALITY_WORDS = {"good": 1, "adequate": 1, "poor": 0, "bad": 0, "inadequate": 0}
_EYE_COLUMN = re.compile(r"((exam|image) )?(eye|side|eye side|laterality)")


def fact_columns(
    sheet: pd.DataFrame, taken: Sequence[str], settings: ReadingSettings
) -> dict[str, str]:
    """The column of each fact that this sheet has. `taken` columns have another role."""
    by_name = {plain(column): column for column in sheet}
    named = {fact: getattr(settings, key) for fact, key in FACTS.items()}
    found = {
        fact: by_name[plain(name)]
        for fact, name in named.items()
        if name and plain(name) in by_name
    }
    free = [column for column in sheet if column not in (*taken, *found.values())]
    if not named["patient_id"] and (column := find_patient_column(sheet, free)):
        found["patient_id"] = column
    if not named["grader"] and label_studio.GRADER in free and label_studio.is_export(sheet):
        found["grader"] = label_studio.GRADER
    for column in free if not named["side"] else []:
        if _EYE_COLUMN.fullmatch(words(column)):
            given = sheet[column][~is_missing(sheet[column])]
            if len(given) and given.map(side_in_cell).notna().all():
                found["side"] = column
    return found


def _translated(cells: pd.Series, meanings: pd.Series, setting: str, allowed: str) -> pd.Series:
    if len(wrong := cells[meanings.isna() & ~is_missing(cells)]):
        raise UserError(f"`{setting}`, row {wrong.index[0]}: {wrong.iloc[0]!r} is not {allowed}.")
    return meanings


def read_facts(sheet: pd.DataFrame, columns: dict[str, str]) -> pd.DataFrame:
    facts = pd.DataFrame(index=sheet.index, columns=list(FACTS), dtype=object)
    for fact, column in columns.items():
        cells = sheet[column]
        if fact == "side":
            values = _translated(cells, cells.map(side_in_cell), "eye_column", "left or right")
        elif fact == "split":
            values = _translated(
                cells, cells.map(plain).map(PARTS), "split_column", "train or test"
            )
            values = values[values != ""]
        else:
            values = patient_ids(cells) if fact == "patient_id" else one_spelling(cells)
        facts[fact] = values.astype(object)
    return facts


def read_quality(cells: pd.Series) -> pd.Series:
    """As words, for the report's subgroups."""
    said = answers(cells).fillna(cells.map(plain).map(_QUALITY_WORDS))
    is_good = _translated(cells, said, "quality_column", "1 or 0")
    return is_good.map(QUALITY_LEVELS)
