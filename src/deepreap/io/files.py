"""The CSV and JSON files that the workflow writes and reads back."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. Text that
# already has apostrophes there gains one too, so that reading can always take one off.
_FORMULA = r"^(?='*[=+\-@\t\r])"
_GUARD = r"^'(?='*[=+\-@\t\r])"
_TEXT_COLUMNS: tuple[str, ...] = (
    "image",
    "file",
    "source",
    "digest",
    "label",
    "patient",
    "site",
    "split",
    "reason",
    "target",
    "true",
    "called",
)
_TEXT_COLUMNS += ("patient_in_name", "problem", "subgroup", "level")


def _rewrite_text(table: pd.DataFrame, pattern: str, replacement: str) -> pd.DataFrame:
    table = table.copy()
    for column in table.select_dtypes(["object", "string"]):
        table[column] = table[column].replace(pattern, replacement, regex=True)
    table.columns = table.columns.astype(str).str.replace(pattern, replacement, regex=True)
    return table


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Write a CSV in which users' text stays text when a spreadsheet opens it."""
    _rewrite_text(table, _FORMULA, "'").to_csv(path, index=False, float_format="%.7g")


def read_table(path: str | Path, *, all_text: bool = False) -> pd.DataFrame:
    """Read what `write_table` wrote. Only an empty cell is missing, and `007` stays a name."""
    types = str if all_text else dict.fromkeys(_TEXT_COLUMNS, str)
    table = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])
    return _rewrite_text(table, _GUARD, "")


def write_json(content: Any, path: str | Path, indent: int | None = 2) -> None:
    text = json.dumps(content, indent=indent, default=lambda value: value.tolist())
    Path(path).write_text(text + "\n", encoding="utf-8")


def read_json(path: str | Path) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))


def read_labels(path: str | Path) -> pd.DataFrame:
    """A table of labels by image: 1, 0, or NaN for unknown."""
    return read_table(path, all_text=True).set_index("image").astype(float)
