"""The rows of an xlsx, xls or ods workbook, as text."""

import re
import zipfile
import zlib
from functools import partial
from pathlib import Path
from typing import Any

import openpyxl
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetVisibleEnum,
    load_workbook,
)

from deepreap.errors import UserError
from deepreap.io.cells import plain
from deepreap.io.limits import MAX_SHEET_BYTES, MAX_SHEET_CELLS, require_at_most

# Stands in a cell whose formula was never worked out.
UNCALCULATED = "\0formula"
_FORMULA_WITHOUT_VALUE = re.compile(rb"(</f>|<f\b[^>]*/>)\s*(<v\s*/>|<v></v>)?\s*</c>")
_CELL_PLACE = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')
# A spreadsheet keeps 15 digits of a number, and turns any more into zeros.
_LARGEST_EXACT = 1e15


def _text(value: Any) -> str:
    if isinstance(value, int | float) and abs(value) >= _LARGEST_EXACT:
        return f"{value:.14E}"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(getattr(value, "value", value))


def _inspect_archive(path: Path) -> bool:
    """Refuse a workbook that is too large to load. Return whether any formula lacks its value."""
    if not zipfile.is_zipfile(path):
        return False
    lacks_values = False
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        require_at_most(path, unpacked, 5 * MAX_SHEET_BYTES, "bytes when unpacked")
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            content = archive.read(name)
            lacks_values |= bool(_FORMULA_WITHOUT_VALUE.search(content))
            # One stray cell in the far corner would make the reader fill memory with the empty ones.
            width = height = 0
            for place in _CELL_PLACE.finditer(content):
                width, height = max(width, len(place[1])), int(place[2])
            require_at_most(path, height * 26 ** (width - 1), MAX_SHEET_CELLS, "cells")
    return lacks_values


def _holds_a_table(sheet: CalamineSheet) -> bool:
    return sum(sum(cell != "" for cell in row) > 1 for row in sheet.to_python(nrows=50)) > 1


def _chosen_sheet(
    book: CalamineWorkbook, path: Path, worksheet: str | None, can_merge: bool
) -> CalamineSheet:
    load = partial(book.get_sheet_by_name, load_merged_cells=can_merge)
    if worksheet is not None:
        named = [name for name in book.sheet_names if plain(name) == plain(worksheet)]
        chosen = list(map(load, named))
    else:
        shown = [each for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        sheets = [load(each.name) for each in shown]
        chosen = list(filter(_holds_a_table, sheets)) or sheets[:1]
    if len(chosen) != 1:
        raise UserError(f"Set `worksheet` to the one to read in {path.name}: {book.sheet_names}.")
    return chosen[0]


def _fill_merged_cells(rows: list[list[str]], sheet: CalamineSheet) -> None:
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        # A title across the table stays one cell, so that it is still known as a title.
        if right == left or sum(map(bool, rows[top])) > 1:
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])


def _mark_uncalculated(rows: list[list[str]], path: Path, worksheet: str) -> None:
    with open(path, "rb") as file:
        formulas, values = (openpyxl.load_workbook(file, data_only=only) for only in (False, True))
    for cell in (cell for row in formulas[worksheet].iter_rows() for cell in row):
        stored = values[worksheet].cell(cell.row, cell.column)
        # A formula that gave empty text is stored as text, and is simply an empty cell.
        if cell.data_type == "f" and stored.value is None and stored.data_type == "n":
            rows += [[] for _ in range(cell.row - len(rows))]
            row = rows[cell.row - 1]
            row += [""] * (cell.column - len(row))
            row[cell.column - 1] = UNCALCULATED


def workbook_rows(path: Path, worksheet: str | None) -> list[list[str]]:
    """From the first row and column. Each of some merged cells gets their value, except in ods."""
    can_merge = path.suffix.lower() != ".ods"
    try:
        lacks_values = _inspect_archive(path)
        with open(path, "rb") as file:
            book = load_workbook(file)
        sheet = _chosen_sheet(book, path, worksheet, can_merge)
        values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        rows = [list(map(_text, row)) for row in values]
        if lacks_values:
            _mark_uncalculated(rows, path, sheet.name)
        if can_merge:
            _fill_merged_cells(rows, sheet)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise UserError(
            f"{path.name} is damaged, or is no workbook ({error}). Open it in your spreadsheet "
            "program, and save it again as xlsx or CSV."
        ) from None
    return rows
