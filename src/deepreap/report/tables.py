"""Tables as people read them: in a page, a terminal or a manuscript."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deepreap.io.files import write_table
from deepreap.report.latex import as_latex
from deepreap.report.wording import p_value_text

Readable = Callable[[str], str]

_ACRONYMS = re.compile(r"\b(auroc|auc|[pn]pv|[tf][pn]|f[12]|mb|u)\b")
_FOLDED = ("_low", "_high", "_chance")
# The columns whose cells are names from the user's sheet.
_NAMED = ("label", "target", "subgroup")
_OF_STAGES = ("stage", "against", "choice")


def in_words(name: str) -> str:
    """A column's or a measure's name, as a heading."""
    words = _ACRONYMS.sub(lambda found: found[0].upper(), name.replace("_", " "))
    return words[:1].upper() + words[1:]


def _text(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    # Adding zero turns a rounded -0.0 into 0.0.
    return (
        f"{round(value, 3) + 0.0:.3f}" if isinstance(value, float) else " ".join(str(value).split())
    )


def _cells(table: pd.DataFrame, name: str, readable: Readable) -> list[str]:
    wordings: dict[str, Callable[[Any], str]] = dict.fromkeys(_NAMED, readable)
    wordings |= {"measure": in_words, "p_value": p_value_text}
    wordings |= dict.fromkeys(_OF_STAGES, lambda stage: stage.replace("_", " "))
    wordings["combination"] = lambda text: " + ".join(map(readable, text.split(" + ")))
    # A file gives a measure back as whole numbers if it is 0 or 1 in every row.
    is_measure = f"{name}_low" in table
    values = table[name].astype(float if is_measure else object)
    if name in wordings:
        values = values.map(wordings[name], na_action="ignore")
    cells = list(map(_text, values))
    if is_measure:
        bounds = zip(cells, table[f"{name}_low"], table[f"{name}_high"], strict=True)
        cells = [
            cell if pd.isna(low) else f"{cell}\n({_text(float(low))} to {_text(float(high))})"
            for cell, low, high in bounds
        ]
    if f"{name}_chance" in table:
        chances = zip(cells, table[f"{name}_chance"], strict=True)
        cells = [cell and f"{cell}\nchance {_text(float(chance))}" for cell, chance in chances]
    return cells


def for_reading(table: pd.DataFrame, readable: Readable = str) -> pd.DataFrame:
    """Cells as text, without empty columns. `x_low`, `x_high` and `x_chance` become lines of `x`."""
    folded = {name + ending for name in table for ending in _FOLDED}
    columns = {
        in_words(name): _cells(table, name, readable) for name in table if name not in folded
    }
    shown = {name: cells for name, cells in columns.items() if any(cells) or not cells}
    return pd.DataFrame(shown, dtype=object)


def for_a_terminal(table: pd.DataFrame, readable: Readable = str) -> str:
    shown = for_reading(table.filter(regex="(?<!_chance)$"), readable)
    return shown.map(lambda cell: cell.replace("\n", " ")).to_string(index=False)


def save_table(table: pd.DataFrame, csv: str | Path, readable: Readable = str) -> None:
    """Save a table as `csv`, and for reading as LaTeX beside it."""
    write_table(table, csv)
    text = as_latex(for_reading(table, readable))
    Path(csv).with_suffix(".tex").write_text(text, encoding="utf-8")
