"""What the cells of a table for reading hold, for every format that lays one out."""

import re

import pandas as pd

_NUMBER = re.compile(r"$|[-+<]? ?\d[\d.,]*†?($|\n| \()")
_MOST_NAMING_COLUMNS = 3


def is_numeric(cell: str) -> bool:
    """Whether a cell holds a number, with or without its interval, or nothing."""
    return bool(_NUMBER.match(cell))


def naming_columns(shown: pd.DataFrame) -> int:
    """How many columns, from the first, say what a row is of."""
    # A level of a subgroup or of a grade may be a number, and still names its row.
    of_numbers = [name != "Level" and all(map(is_numeric, cells)) for name, cells in shown.items()]
    return min(max([*of_numbers, True].index(True), 1), _MOST_NAMING_COLUMNS, shown.shape[1])


def without_repeats(shown: pd.DataFrame, naming: int) -> pd.DataFrame:
    """A name that spans several rows stands only in the first. The last of the names always stands."""
    outer = shown.iloc[:, : naming - 1]
    shown = shown.copy()
    shown.iloc[:, : naming - 1] = outer.mask(outer.eq(outer.shift()).cummin(axis=1), "")
    return shown
