"""Turn a table's cells into numeric features and a binary target, and say what was done."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from deepreap.cohort.identifiers import find_patient_column, patient_ids, repeats_like_patients
from deepreap.errors import UserError
from deepreap.io import debrecen
from deepreap.io.cells import (
    answers,
    find_column,
    is_missing,
    is_number,
    numbers,
    numeric_share,
    plain,
    words,
)
from deepreap.settings import Settings
from deepreap.settings.writing import doubt

MOST_CATEGORIES = 50
_TARGET = re.compile(r"class|target|label|outcome|diagnosis|y")
_IDENTIFIER = re.compile(
    r"(.* )?id|index|row|no\.?|#|((patient|first|last|full|given|family|sur) ?)?name"
    r"|dob|birth ?(date|day)|date of birth"
)
_FEW_VALUES = 5

# Each column that is used: its categories, or None if it holds numbers.
Encoding = dict[str, list[str] | None]


@dataclass
class Table:
    x: np.ndarray
    y: np.ndarray
    rows: np.ndarray  # Positions among the file's data rows.
    patients: np.ndarray | None
    about: dict[str, Any]


def _category(cell: str) -> str:
    return plain(cell).rstrip(".")


def encode(cells: pd.DataFrame, encoding: Encoding) -> np.ndarray:
    """Numbers as they are, with NaN for empty cells, and one 0/1 column for each category."""
    parts, marks = [], dict[str, str]()
    for name, categories in encoding.items():
        column = cells[find_column(cells, name, "the model")]
        if categories is None:
            marks |= {mark: name for mark in ".," if column.str.contains(mark, regex=False).any()}
            parts.append(numbers(column).to_numpy()[:, None])
        else:
            spelled = column.map(plain).where(
                column.map(plain).isin(categories), column.map(_category)
            )
            parts.append(spelled.to_numpy()[:, None] == np.array(categories, object))
    if len(marks) == 2:
        raise UserError(
            f"Column {marks[',']!r} has commas in its numbers and {marks['.']!r} has points, so one "
            "of them may mark thousands. Use one decimal mark, and no thousands separators."
        )
    x = np.hstack(parts).astype(float)
    if np.isinf(x).any():
        raise UserError(
            f"Row {cells.index[np.isinf(x).any(1)][0]} holds a number that is too large."
        )
    return x


def _target_column(cells: pd.DataFrame, name: Any) -> str:
    if name is not None:
        return find_column(cells, name, "target_column")
    named = [column for column in cells if _TARGET.fullmatch(plain(column))]
    if len(named) > 1:
        raise UserError(f"The target could be any of {named}. Set `target_column`.")
    return named[0] if named else cells.columns[-1]


def _target(cells: pd.Series, positive: Any) -> tuple[np.ndarray, list[str]]:
    """The target as 0 and 1, and the names of the negative and the positive class."""

    def spelled(values: pd.Series) -> pd.Series:
        return values.map(plain).str.replace(r"(?<=\d)[.,]0+$", "", regex=True)

    values = spelled(cells)
    counts = values.value_counts().sort_index()
    if len(counts) != 2:
        raise UserError(
            f"The target column {cells.name!r} must hold two classes, but holds {len(counts)}: "
            f"{list(counts.index[:6])}. Check `target_column`."
        )
    classes = counts.index.to_series()
    if positive is not None:
        wanted = spelled(pd.Series([str(positive)]))
        is_positive = (classes == wanted[0]) | (answers(classes) == answers(wanted)[0])
        if is_positive.sum() != 1:
            raise UserError(f"`positive_class` must be one of {list(classes)}, not {positive!r}.")
    elif (answers(classes) == 1).sum() == 1:
        is_positive = answers(classes) == 1
    else:
        is_positive = classes == counts.idxmin()
    names = list(is_positive.sort_values().index)
    return (values == names[1]).to_numpy(int), names


def _holds_numbers(given: pd.Series) -> bool:
    """Also if many cells are such as `<5`. They must be reported, not turn numbers into categories."""
    plain_numbers = given[given.map(is_number).astype(bool)]
    has_bounds = given.str.fullmatch(r"[<>≤≥]=? ?[\d.,]+").any()
    is_measured = plain_numbers.nunique() > _FEW_VALUES and len(plain_numbers) > 0.2 * len(given)
    return numeric_share(given) > 0.8 or is_measured or (has_bounds and plain_numbers.nunique() > 2)


def _identifies(name: str, given: pd.Series, patients: pd.Series | None) -> bool:
    """Whether a column tells rows or patients apart, rather than describing them."""
    if _IDENTIFIER.fullmatch(words(name)) or _IDENTIFIER.fullmatch(plain(name)):
        return True
    if numeric_share(given) > 0.8:
        is_whole = given.str.fullmatch(r"\d+(\.0+)?").all()
        # A table's own index has no name, and has gaps once rows were filtered out.
        is_index = is_whole and given.is_unique and re.fullmatch(r"unnamed:? \d+", plain(name))
        return bool(is_index) or (len(given) > 20 and (numbers(given).diff().iloc[1:] == 1).all())
    if patients is None or _holds_numbers(given):
        return False
    values = given.map(plain)
    is_fixed = values.groupby(patients).nunique().max() == 1
    return bool(
        is_fixed
        and patients[given.index].groupby(values).nunique().median() <= 2 < values.nunique()
    )


def _encoding(cells: pd.DataFrame, patients: pd.Series | None, notes: list[str]) -> Encoding:
    encoding: Encoding = {}
    for name, column in cells.items():
        given = column[~is_missing(column)]
        is_numeric, categories = _holds_numbers(given), sorted(set(given.map(_category)))
        is_free_text = not is_numeric and len(categories) > min(MOST_CATEGORIES, len(given) / 2)
        is_constant = not is_numeric and len(categories) == 1 and len(given) == len(column)
        if given.empty or is_constant or is_free_text or _identifies(name, given, patients):
            notes.append(
                f"Column {name!r} is left out: it is empty, constant, an identifier or free text."
            )
            continue
        if (
            not is_numeric
            and patients is None
            and len(categories) > 2 * _FEW_VALUES
            and repeats_like_patients(column)
        ):
            raise doubt(
                f"Each value of column {name!r} is shared by a few rows, as a patient's id would be. If it "
                "is not one, take it out of the table: so few rows teach nothing about a value.",
                {"If it holds patients": {"group_column": name}},
            )
        encoding[name] = None if is_numeric else categories
        if not is_numeric:
            notes.append(
                f"Column {name!r} is text: each of its {len(categories)} values is a 0/1 input."
            )
        elif len(given) < len(column):
            notes.append(
                f"Column {name!r}: {len(column) - len(given)} empty cells take the training rows' median."
            )
    if not encoding:
        raise UserError("The table has no column to learn from besides the target.")
    return encoding


def _patient_column(cells: pd.DataFrame, name: Any) -> str | None:
    if name is not None:
        return find_column(cells, name, "group_column")
    return find_patient_column(cells, list(cells))


def build_table(cells: pd.DataFrame, settings: Settings) -> Table:
    target = _target_column(cells, settings.target_column)
    rows = np.flatnonzero(~is_missing(cells[target]))
    notes = [f"{len(cells) - len(rows)} rows have no target and are left out."] * (
        len(rows) < len(cells)
    )
    cells = cells.iloc[rows]
    y, classes = _target(cells[target], settings.positive_class)
    notes.append(f"The target is column {target!r}; {classes[1]!r} is the positive class.")
    features, patients = cells.drop(columns=target), None
    if patient := _patient_column(features, settings.group_column):
        notes.append(f"Rows that share a value of {patient!r} share a fold.")
        patients = patient_ids(features.pop(patient)).reindex(cells.index)
        if patients.isna().any():
            raise UserError(
                f"Column {patient!r}, row {patients.index[patients.isna()][0]}: the patient is "
                "missing, though other rows have theirs. Fill it in."
            )
    encoding = _encoding(features, patients, notes)
    x = encode(features, encoding)
    about: dict[str, Any] = {
        "target": target,
        "classes": classes,
        "encoding": encoding,
        "notes": notes,
    }
    about |= {"is_debrecen": debrecen.is_debrecen(x, y), "feature_names": list(encoding)}
    keep = np.ones(len(x), bool)
    if about["is_debrecen"]:
        keep = x[:, 0] == 1
        about["feature_names"] = debrecen.COLUMNS
        notes.append(
            f"This is the Debrecen table. Its {(~keep).sum()} bad-quality rows are left out."
        )
    elif len(x) == debrecen.ROWS:
        notes.append(
            f"This is not the Debrecen table, though it has as many rows: that has "
            f"{len(debrecen.COLUMNS)} features and this has {x.shape[1]}, or their values differ."
        )
    about |= {"columns": list(cells), "rows": int(keep.sum()), "positives": int(y[keep].sum())}
    return Table(
        x[keep], y[keep], rows[keep], None if patients is None else patients.to_numpy()[keep], about
    )
