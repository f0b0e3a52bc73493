"""Read a table of features from ARFF, CSV, TSV or xlsx, with or without a header."""

import csv
import re
from pathlib import Path

import pandas as pd

from deepreap.errors import UserError
from deepreap.io.cells import is_missing, is_number, numeric_share
from deepreap.io.headers import with_header
from deepreap.io.sheets import as_cells, read_cells, read_text

_ATTRIBUTE = re.compile(r"""\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)""", re.IGNORECASE)


def _read_arff(path: Path) -> pd.DataFrame:
    lines = read_text(path).split("\n")
    start = next((n for n, line in enumerate(lines, 1) if line.strip().lower() == "@data"), 0)
    names = [found[1].strip("'\"") for line in lines[:start] if (found := _ATTRIBUTE.match(line))]
    if not names:
        raise UserError(f"{path.name} is not ARFF: it needs @attribute lines and then @data.")
    rows = [(start, names)]
    for number, line in enumerate(lines[start:], start + 1):
        if not line.strip(" \t,") or line.lstrip().startswith("%"):
            continue
        quote = '"' if '"' in line and "'" not in line else "'"
        row = next(csv.reader([line], quotechar=quote, escapechar="\\", skipinitialspace=True))
        if len(row) != len(names) or row[0].startswith("{"):
            raise UserError(
                f"{path.name}, line {number}: expected {len(names)} values between commas, and "
                f"found {len(row)}. (Sparse ARFF is not read.)"
            )
        rows.append((number, row))
    return with_header(as_cells(path, rows))


def _has_header(cells: pd.DataFrame) -> bool:
    first, rest = cells.iloc[0], cells.iloc[1:1000]
    for start in (0, 1):
        if first.tolist() == [str(start + n) for n in range(len(first))] and len(first) > 2:
            return True
    for column, cell in first[~is_missing(first)].items():
        below = rest[column][~is_missing(rest[column])]
        # A word heads its column if numbers follow it, or a few values that repeat without it.
        repeats = below.nunique() <= 2 and (below == cell).mean() < 0.01
        if not is_number(cell) and (numeric_share(below) > 0.9 or repeats):
            return True
    return False


def read_feature_table(
    path: Path, header: bool | None = None, worksheet: str | None = None
) -> pd.DataFrame:
    """Cells of text. Without a header, the columns are named 1, 2, 3 and so on."""
    if path.suffix.lower() == ".arff":
        return _read_arff(path)
    cells = read_cells(path, worksheet)
    if _has_header(cells) if header is None else header:
        return with_header(cells)
    return cells.set_axis([str(n + 1) for n in range(cells.shape[1])], axis=1)
