"""One look for every figure and table, in the formats that a manuscript needs."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from deepreap.io.files import write_table
from deepreap.report.fonts import add_fallback_fonts

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")

_STYLE: Any = {
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
    # A dollar sign in a user's label is not mathematics.
    "text.parse_math": False,
}
_ACRONYMS = re.compile(r"\b(auroc|auc|[pn]pv|[tf][pn]|f[12]|mb|u)\b")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"\n": " "}
)


@contextmanager
def figure(width: float = 7.0, height: float = 3.2) -> Iterator[Figure]:
    """Yield a figure, sized in inches. Whatever is drawn inside the block takes the common style."""
    with mpl.rc_context(_STYLE):
        drawing = Figure((width, height), layout="constrained")
        yield drawing
        add_fallback_fonts(drawing)


def save_figure(drawing: Figure, png: str | Path) -> None:
    """Save a figure as `png` and as a PDF beside it."""
    with mpl.rc_context(_STYLE):
        drawing.savefig(png)
        drawing.savefig(Path(png).with_suffix(".pdf"), metadata={"CreationDate": None})


def as_png(drawing: Figure) -> bytes:
    with mpl.rc_context(_STYLE):
        drawing.savefig(png := BytesIO(), format="png")
    return png.getvalue()


def _text(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def _heading(column: str) -> str:
    return _ACRONYMS.sub(lambda found: found[0].upper(), column.replace("_", " "))


def for_reading(table: pd.DataFrame) -> pd.DataFrame:
    """Cells as text, with `x_low` and `x_high` folded into `x`, and without empty columns."""
    shown = {}
    for name, values in table.items():
        text = [_text(value) for value in values]
        if f"{name}_low" in table:
            bounds = zip(text, table[f"{name}_low"], table[f"{name}_high"], strict=True)
            text = [
                cell if pd.isna(low) else f"{cell} ({low:.3f} to {high:.3f})"
                for cell, low, high in bounds
            ]
        if not name.endswith(("_low", "_high")) and (any(text) or not text):
            shown[_heading(name)] = text
    return pd.DataFrame(shown, dtype=object)


def save_table(table: pd.DataFrame, csv: str | Path) -> None:
    """Save a table as `csv` and as LaTeX (booktabs) beside it."""
    write_table(table, csv)
    shown = for_reading(table)
    header, *body = (
        " & ".join(cell.translate(_LATEX) for cell in row) + r" \\"
        for row in (shown.columns, *shown.itertuples(index=False))
    )
    lines = [
        rf"\begin{{tabular}}{{{'l' * shown.shape[1]}}}",
        r"\toprule",
        header,
        r"\midrule",
        *body,
    ]
    text = "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
    Path(csv).with_suffix(".tex").write_text(text, encoding="utf-8")
