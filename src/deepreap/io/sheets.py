"""Read a CSV, TSV or xlsx file as people save it, into cells of text."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.utils.exceptions import InvalidFileException

from deepreap.errors import UserError
from deepreap.io.limits import MAX_SHEET_BYTES, MAX_SHEET_COLUMNS, MAX_SHEET_ROWS

MISSING = frozenset({"", "?", "-", "na", "n/a", "#n/a", "nan", "null", "unknown"})
PATIENT_COLUMN = re.compile(
    r"(patient|subject|participant|person|pat)[ -]?(id|no\.?|number|code)?|pid|mrn"
)
_ANSWERS = dict.fromkeys(
    ("1", "yes", "y", "true", "t", "present", "positive"), 1.0
) | dict.fromkeys(("0", "no", "n", "false", "f", "absent", "negative"), 0.0)
_SUMMARY_ROW = re.compile(r"((grand )?totals?|sum):?")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)


def plain(name: object) -> str:
    """A name without the differences that people do not mean: case, spaces and underscores."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", str(name))).strip().casefold()


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def numeric_share(cells: pd.Series) -> float:
    """The share of cells that are meant as numbers, including forms that `numbers` refuses."""
    return float(
        cells.str.fullmatch(r"[+\-−]?[\d.,][\d\s.,']*(e[+-]?\d+|%)?", case=False).sum()
        / max(len(cells), 1)
    )


def is_missing(cells: pd.Series) -> pd.Series:
    return cells.str.casefold().isin(MISSING)


def answers(cells: pd.Series) -> pd.Series:
    """Yes as 1, no as 0, and anything else as NaN."""
    return cells.str.casefold().str.replace(r"[.,]0+$", "", regex=True).map(_ANSWERS).astype(float)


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


def read_text(path: Path) -> str:
    _check_file(path)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise UserError(f"{path.name} is not UTF-8 text. Save it as 'CSV UTF-8' or as xlsx.")
    return text


def _check_file(path: Path) -> None:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    _check_size(path, path.stat().st_size, MAX_SHEET_BYTES, "bytes")


def _check_size(path: Path, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise UserError(f"{path.name} has more than the limit of {limit:,} {unit}.")


def _text_rows(path: Path) -> list[list[str]]:
    text = re.sub(r"\Asep=.\n", "\n", read_text(path), flags=re.IGNORECASE)

    def rows(separator: str) -> Iterable[list[str]]:
        # A quote that is never closed swallows the rest, and with it this last line.
        return csv.reader(io.StringIO(f"{text}\nend"), delimiter=separator, skipinitialspace=True)

    def agreement(separator: str) -> int:
        widths = Counter(len(row) for row in islice(rows(separator), 200) if len(row) > 1)
        return max(widths.values(), default=0)

    # On a tie the comma loses: it is also a decimal mark.
    *table, last = islice(rows(max("\t;,|", key=agreement)), 3 * MAX_SHEET_ROWS)
    _check_size(path, len(table) + 2, 3 * MAX_SHEET_ROWS, "lines")
    if last != ["end"]:
        raise csv.Error(f"a quote in row {len(table) + 1} is never closed")
    return table


def _cell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)


def _workbook_rows(path: Path, worksheet: str | None) -> Iterable[Sequence[str]]:
    _check_file(path)
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    _check_size(path, unpacked, 5 * MAX_SHEET_BYTES, "bytes when unpacked")
    book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()

    def holds_table(sheet: Any) -> bool:
        top = islice(sheet.iter_rows(values_only=True), 50)
        return sum(sum(cell is not None for cell in row) > 1 for row in top) > 1

    if worksheet is not None:
        chosen = [sheet for sheet in book.worksheets if plain(sheet.title) == plain(worksheet)]
    else:
        chosen = [sheet for sheet in book.worksheets if holds_table(sheet)] or book.worksheets[:1]
    if len(chosen) != 1:
        raise UserError(f"Set `worksheet` to the one to read in {path.name}: {book.sheetnames}.")
    for row in chosen[0].iter_rows(values_only=True):
        yield [_cell(value) for value in row]
    book.close()


def as_cells(path: Path, rows: Iterable[tuple[int, Sequence[str]]]) -> pd.DataFrame:
    """Numbered rows as trimmed text, without the empty ones."""
    kept = {}
    for number, row in rows:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            kept[number] = cells
            _check_size(path, len(kept), MAX_SHEET_ROWS, "rows")
            _check_size(path, len(cells), MAX_SHEET_COLUMNS, "columns")
    if not kept:
        raise UserError(f"{path.name} is empty.")
    width = max(map(len, kept.values()))
    _check_size(path, width * len(kept), MAX_SHEET_BYTES // 2, "cells")
    return pd.DataFrame(
        [row + [""] * (width - len(row)) for row in kept.values()], list(kept), dtype=str
    )


def _without_titles(cells: pd.DataFrame) -> pd.DataFrame:
    """A title is much narrower than the table, or narrower than a row of names right under it."""
    top = [[cell for cell in row if cell] for row in cells.head(200).to_numpy()]
    widest = max(map(len, top))
    for first, (row, below) in enumerate(zip(top, [*top[1:], []], strict=True)):
        names_below = {
            cell for cell in below if not is_number(cell) and cell.casefold() not in _ANSWERS
        }
        is_data = len(row) > 1 and is_number(row[0])
        if is_data or (len(row) > widest / 2 and not len(row) < len(names_below) == widest):
            return cells.iloc[first:]
    return cells


def read_cells(path: str | Path, worksheet: str | None = None) -> pd.DataFrame:
    """The sheet's table, without title rows, indexed by the row numbers that a user sees."""
    path = Path(path)
    try:
        if path.suffix.lower() in (".xlsx", ".xlsm", ".xls"):
            cells = _without_titles(as_cells(path, enumerate(_workbook_rows(path, worksheet), 1)))
        else:
            rows = _text_rows(path)
            cells = _without_titles(as_cells(path, enumerate(rows, 1)))
            beyond = (cells.iloc[:, len(rows[cells.index[0] - 1]) :] != "").any(axis=1)
            if beyond.any():
                raise UserError(
                    f"{path.name}: row {beyond.idxmax()} has more cells than row {cells.index[0]}. "
                    "Put quotes around any value that holds the separator, and name every column."
                )
    except (zipfile.BadZipFile, KeyError, csv.Error, InvalidFileException) as error:
        raise UserError(f"{path.name} can't be read ({error}). Save it as xlsx or CSV.") from None
    if _SUMMARY_ROW.fullmatch(plain(next(filter(None, cells.iloc[-1])))) and len(cells) > 1:
        cells = cells.iloc[:-1]
    return cells.loc[:, (cells != "").any()]


def with_header(cells: pd.DataFrame) -> pd.DataFrame:
    """Name the columns from the first row. A repeat of that row, as in joined files, is dropped."""
    header = cells.iloc[0]
    names = [" ".join(name.split()) or f"unnamed {n}" for n, name in enumerate(header, 1)]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise UserError(
            f"Row {cells.index[0]} is read as the header, and has {repeated[0]!r} more than once. "
            "Give each column a name of its own."
        )
    return cells[np.any(cells.to_numpy() != header.to_numpy(), axis=1)].set_axis(names, axis=1)
