"""What the text in a sheet's cells means: names, numbers, answers and gaps."""

import re
import unicodedata
from collections.abc import Callable, Iterable

import pandas as pd

from deepreap.errors import UserError

MISSING = frozenset({"", "?", "-", "na", "n/a", "#n/a", "nan", "null", "unknown"})
_YES = ("1", "yes", "y", "true", "t", "present", "positive", "pos")
_NO = ("0", "no", "n", "false", "f", "absent", "negative", "neg")
ANSWERS = dict.fromkeys(_YES, 1.0) | dict.fromkeys(_NO, 0.0)
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_MEANT_AS_NUMBER = re.compile(r"[+\-−]?[\d.,][\d\s.,']*(e[+-]?\d+|%)?", re.IGNORECASE)


def plain(name: object) -> str:
    """A name without the differences that people do not mean: case, spaces and underscores."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", str(name))).strip().casefold()


def words(name: str) -> str:
    """A column's name as plain words: `PatientID` and `Patient-ID` both give `patient id`."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return plain(re.sub(r"[^\w#]+", " ", parted).replace("#", " # "))


def for_each(cells: pd.Series, meaning: Callable[[str], object]) -> pd.Series:
    """As `map`, but once for each different cell: a column may have very many cells, and few values."""
    return cells.map({cell: meaning(cell) for cell in cells.dropna().unique()})


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def numeric_share(cells: pd.Series) -> float:
    """The share of cells that are meant as numbers, including forms that `numbers` refuses."""
    return float(
        for_each(cells, lambda cell: bool(_MEANT_AS_NUMBER.fullmatch(cell))).sum()
        / max(len(cells), 1)
    )


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.str.casefold().isin(MISSING)


def answers(cells: pd.Series) -> pd.Series:
    """Yes as 1, no as 0, and anything else as NaN."""
    return for_each(
        cells, lambda cell: ANSWERS.get(re.sub(r"[.,]0+$", "", cell.casefold()))
    ).astype(float)


def find_column(columns: Iterable[str], name: object, setting: str) -> str:
    columns = list(columns)
    for matches in (
        [c for c in columns if c == str(name)],
        [c for c in columns if plain(c) == plain(name)],
    ):
        if len(matches) == 1:
            return matches[0]
    raise UserError(
        f"`{setting}` names the column {str(name)!r}, but the sheet's columns are "
        f"{', '.join(map(repr, columns))}."
    )


def numbers(cells: pd.Series) -> pd.Series:
    """A column's numbers, with NaN for what is missing. A decimal comma is read as a point."""
    given = cells[~is_missing(cells)]
    wrong = given[~given.map(is_number).astype(bool)]
    if len(wrong):
        raise UserError(
            f"Column {cells.name!r} should hold numbers, but row {wrong.index[0]} holds "
            f"{wrong.iloc[0]!r}. Write a plain number there, or leave the cell empty."
        )
    commas = given[given.str.contains(",")]
    if len(commas) and (
        commas.str.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}").all() or given.str.contains(r"\.").any()
    ):
        raise UserError(
            f"Column {cells.name!r}, row {commas.index[0]}: the comma in {commas.iloc[0]!r} could "
            "mark decimals or thousands. Use decimal points, and no thousands separators."
        )
    return given.str.replace(",", ".").astype(float).reindex(cells.index)
