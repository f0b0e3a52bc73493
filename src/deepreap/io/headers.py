"""Find where a sheet's table starts, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from deepreap.errors import UserError
from deepreap.io.cells import ANSWERS, answers, is_missing, is_number, plain

_SUMMARY_ROW = re.compile(r"((grand )?totals?|sum):?")


def without_titles(cells: pd.DataFrame) -> pd.DataFrame:
    """A title is much narrower than the table, or narrower than a row of names right under it."""
    top = [[cell for cell in row if cell] for row in cells.head(200).to_numpy()]
    widest = max(map(len, top))
    for first, (row, below) in enumerate(zip(top, [*top[1:], []], strict=True)):
        names_below = [cell for cell in below if not is_number(cell) and plain(cell) not in ANSWERS]
        is_data = len(row) > 1 and is_number(row[0])
        # Such as "Left eye" and "Right eye", each over the same names.
        tells_apart = len(row) > 1 and len(set(names_below)) < len(names_below) == len(below)
        is_wide = len(row) > widest / 2 and not len(row) < len(set(names_below)) == widest
        if is_data or is_wide or tells_apart:
            return cells.iloc[first:]
    return cells


def without_totals(cells: pd.DataFrame) -> pd.DataFrame:
    is_total = _SUMMARY_ROW.fullmatch(plain(next(filter(None, cells.iloc[-1]))))
    return cells.iloc[:-1] if is_total and len(cells) > 1 else cells


def _is_second_header(row: pd.Series, below: pd.DataFrame) -> bool:
    """Whether a row has only words, several of them, and some over columns of numbers or answers."""
    given = row[~is_missing(row)]
    if len(given) < 2 or answers(given).notna().any() or given.str.match(r"[<>≤≥+\-=\s]*\d").any():
        return False
    for column in given.index:
        values = below[column][~is_missing(below[column])]
        if len(values) and (values.map(is_number) | answers(values).notna()).mean() > 0.9:
            return True
    return False


def _joined_names(top: pd.Series, second: pd.Series) -> list[str]:
    """Of two header rows. A full first row of distinct names needs no more, such as a translation."""
    below = second[second != ""]
    if (top != "").all() and top.is_unique and below.is_unique:
        return list(top)
    spanning, is_repeated = top.mask(top == "").ffill().fillna(""), second.duplicated(keep=False)
    return [
        f"{over} {own}" if own and repeated and over != own else own or alone
        for alone, over, own, repeated in zip(top, spanning, second, is_repeated, strict=True)
    ]


def with_header(
    cells: pd.DataFrame, is_data: Callable[[pd.Series], bool] = lambda row: False
) -> pd.DataFrame:
    """Name the columns from the first row or two. `is_data` may know a row to be no header.

    A repeat of a header row, as in joined files, is dropped.
    """
    headers, names = cells.iloc[:1], list(cells.iloc[0])
    if len(cells) > 2 and not is_data(cells.iloc[1]):
        if _is_second_header(cells.iloc[1], cells.iloc[2:1000]):
            headers, names = cells.iloc[:2], _joined_names(cells.iloc[0], cells.iloc[1])
    names = [" ".join(name.split()) or f"unnamed {n}" for n, name in enumerate(names, 1)]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise UserError(
            f"Row {cells.index[0]} is read as the header, and has {repeated[0]!r} more than once. "
            "Give each column a name of its own."
        )
    values = cells.to_numpy()
    is_header = np.any([(values == header).all(1) for header in headers.to_numpy()], axis=0)
    return cells[~is_header].set_axis(names, axis=1)
