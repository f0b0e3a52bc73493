"""Read a sheet as people save it, into cells of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import pandas as pd

from deepreap.errors import UserError
from deepreap.io.cells import is_number
from deepreap.io.headers import without_titles, without_totals
from deepreap.io.label_studio import json_rows
from deepreap.io.limits import (
    MAX_SHEET_BYTES,
    MAX_SHEET_CELLS,
    MAX_SHEET_COLUMNS,
    MAX_SHEET_ROWS,
    require_at_most,
)
from deepreap.io.listing import IMAGE_ENDINGS, WORKBOOK_ENDINGS
from deepreap.io.workbooks import UNCALCULATED, workbook_rows

# A file's name may hold spaces itself, so it runs to its ending.
_FILE_THEN_REST = re.compile(
    rf"(.*(?:{'|'.join(map(re.escape, IMAGE_ENDINGS))}))( .*)?", re.IGNORECASE
)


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
    require_at_most(path, path.stat().st_size, MAX_SHEET_BYTES, "bytes")


def _split_at_spaces(line: str) -> list[str]:
    named = _FILE_THEN_REST.fullmatch(line.strip())
    return [named[1], *(named[2] or "").split()] if named else line.split()


def _text_rows(path: Path) -> list[list[str]]:
    text = re.sub(r"\Asep=.\n", "\n", read_text(path), flags=re.IGNORECASE)

    def rows(separator: str) -> Iterable[list[str]]:
        # A quote that is never closed swallows the rest, and with it this last line.
        return csv.reader(io.StringIO(f"{text}\nend"), delimiter=separator, skipinitialspace=True)

    def agreement(separator: str) -> int:
        widths = Counter(len(row) for row in islice(rows(separator), 200) if len(row) > 1)
        return max(widths.values(), default=0)

    top = [_split_at_spaces(line) for line in text[:20_000].splitlines() if line.strip()]
    spaced = sum(len(row) > 1 and is_number(row[-1]) for row in top)
    if spaced > max(len(top) / 2, *map(agreement, "\t;,|")):
        return [_split_at_spaces(line) for line in text.split("\n", 3 * MAX_SHEET_ROWS)]
    # On a tie the comma loses: it is also a decimal mark.
    *table, last = islice(rows(max("\t;,|", key=agreement)), 3 * MAX_SHEET_ROWS)
    require_at_most(path, len(table) + 2, 3 * MAX_SHEET_ROWS, "lines")
    if last != ["end"]:
        raise csv.Error(f"a quote in row {len(table) + 1} is never closed")
    return table


def as_cells(path: Path, rows: Iterable[tuple[int, Sequence[str]]]) -> pd.DataFrame:
    """Numbered rows as trimmed text, without the empty ones."""
    kept = {}
    for number, row in rows:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            kept[number] = cells
            require_at_most(path, len(kept), MAX_SHEET_ROWS, "rows")
            require_at_most(path, len(cells), MAX_SHEET_COLUMNS, "columns")
    if not kept:
        raise UserError(f"{path.name} is empty.")
    width = max(map(len, kept.values()))
    require_at_most(path, width * len(kept), MAX_SHEET_CELLS, "cells")
    return pd.DataFrame(
        [row + [""] * (width - len(row)) for row in kept.values()], list(kept), dtype=str
    )


def _text_cells(path: Path) -> pd.DataFrame:
    try:
        rows = _text_rows(path)
    except csv.Error as error:
        raise UserError(f"{path.name} can't be read ({error}). Save it as xlsx or CSV.") from None
    cells = without_titles(as_cells(path, enumerate(rows, 1)))
    beyond = (cells.iloc[:, len(rows[cells.index[0] - 1]) :] != "").any(axis=1)
    if beyond.any():
        raise UserError(
            f"{path.name}: row {beyond.idxmax()} has more cells than row {cells.index[0]}. "
            "Put quotes around any value that holds the separator, and name every column."
        )
    return cells


def read_cells(path: str | Path, worksheet: str | None = None) -> pd.DataFrame:
    """The sheet's table, without titles and totals, indexed by the row numbers that a user sees."""
    path = Path(path)
    _check_file(path)
    if path.suffix.lower() in WORKBOOK_ENDINGS:
        cells = without_titles(as_cells(path, enumerate(workbook_rows(path, worksheet), 1)))
    elif path.suffix.lower() == ".json":
        cells = as_cells(path, enumerate(json_rows(path, read_text(path))))
    else:
        cells = _text_cells(path)
    cells = without_totals(cells)
    if (uncalculated := (cells == UNCALCULATED).any(axis=1)).any():
        raise UserError(
            f"{path.name}, row {uncalculated.idxmax()}: a formula has no value, since the program that "
            "wrote the file did not work it out. Open the file in a spreadsheet program, and save it."
        )
    return cells.loc[:, (cells != "").any()]
