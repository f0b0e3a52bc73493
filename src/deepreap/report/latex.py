"""A table as LaTeX, in pieces that each fit an article's page. It needs only booktabs."""

import re
from collections.abc import Iterator, Sequence
from textwrap import wrap

import pandas as pd

from deepreap.report.layout import naming_columns, without_repeats

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"≥": r"$\geq$", "≤": r"$\leq$", "γ": r"$\gamma$"}
)
# What the class `article` has room for in its small type, in letters and in lines.
_PAGE_WIDTH, _PAGE_HEIGHT = 92, 46
_GAP = 1.5
_WIDEST_CELL, _NARROWEST_HEADING = 36, 9
# Beside intervals, which need several lines anyway, the names of a row share this many letters.
_ROOM_FOR_NAMES, _NARROWEST_NAME = 18, 12

Cell = list[str]


def _lines(text: str, width: int) -> Cell:
    return [line for part in text.split("\n") for line in wrap(part, width, break_long_words=False)]


def _wrapped_column(heading: str, cells: Sequence[str], width: int) -> list[Cell]:
    body = [_lines(cell, width) for cell in cells]
    return [_lines(heading, max(_width(body), _NARROWEST_HEADING)), *body]


def _width(column: Sequence[Cell]) -> int:
    return max((len(line) for cell in column for line in cell), default=0)


def _pieces(sizes: Sequence[float], repeated: int, room: int) -> Iterator[list[int]]:
    """Places, in runs that fit `room`. Each run starts with the first `repeated` ones."""
    piece = list(range(repeated))
    for place in range(repeated, len(sizes)):
        if len(piece) > repeated and sum(sizes[n] for n in [*piece, place]) > room:
            yield piece
            piece = list(range(repeated))
        piece.append(place)
    yield piece


def _stacked(cell: Cell, anchor: str) -> str:
    lines = [re.sub(r"(?<![^\s(])-(?=\d)", "$-$", line.translate(_ESCAPES)) for line in cell]
    text = r"\\".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}l@{{}}}}{text}\end{{tabular}}" if cell[1:] else text


def _tabular(rows: Sequence[Sequence[Cell]]) -> str:
    header = " & ".join(_stacked(cell, "b") for cell in rows[0])
    body = [" & ".join(_stacked(cell, "t") for cell in row) + r" \\" for row in rows[1:]]
    has_tall_rows = any(cell[1:] for row in rows[1:] for cell in row)
    lines = [rf"\noindent\begin{{tabular}}{{@{{}}{'l' * len(rows[0])}@{{}}}}", r"\toprule"]
    lines += [
        header + r" \\",
        r"\midrule",
        ("\n\\addlinespace[2pt]\n" if has_tall_rows else "\n").join(body),
    ]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _has_intervals(shown: pd.DataFrame) -> list[bool]:
    return [any("\n" in cell for cell in cells) for _, cells in shown.items()]


def _rows(shown: pd.DataFrame, names: Sequence[int]) -> list[Sequence[Cell]]:
    """`names` are the widths of the columns that name the rows."""
    widths = [*names, *[_WIDEST_CELL] * (shown.shape[1] - len(names))]
    columns = map(_wrapped_column, shown.columns, shown.to_numpy().T, widths, strict=True)
    return list(zip(*columns, strict=True))


def _side_by_side(shown: pd.DataFrame, names: Sequence[int]) -> Iterator[pd.DataFrame]:
    """All columns if they fit. Otherwise the measures with intervals come first, and then the rest."""
    naming = len(names)

    def fitted(table: pd.DataFrame) -> list[pd.DataFrame]:
        widths = [_width(column) + _GAP for column in zip(*_rows(table, names), strict=True)]
        return [table.iloc[:, places] for places in _pieces(widths, naming, _PAGE_WIDTH)]

    if len(fitted(shown)) == 1:
        yield shown
        return
    has_intervals = _has_intervals(shown)
    for kind in (True, False):
        if places := [n for n in range(naming, shown.shape[1]) if has_intervals[n] == kind]:
            yield from fitted(shown.iloc[:, [*range(naming), *places]])


def as_latex(shown: pd.DataFrame) -> str:
    """`shown` holds text. Every piece repeats the heading, and the columns that name the rows."""
    naming, tabulars = naming_columns(shown), []
    narrow = max(_ROOM_FOR_NAMES // max(naming, 1), _NARROWEST_NAME)
    names = [narrow if any(_has_intervals(shown)) else _WIDEST_CELL] * naming
    for columns in _side_by_side(shown, names):
        heights = [max(1, *map(len, row)) for row in _rows(columns, names)]
        for _, *lines in _pieces(heights, 1, _PAGE_HEIGHT):
            piece = without_repeats(columns.iloc[[line - 1 for line in lines]], naming)
            tabulars.append(_tabular(_rows(piece, names)))
    opening = r"\begingroup\footnotesize\setlength{\tabcolsep}{3pt}"
    return "\n".join([opening, "\n\\par\\bigskip\n".join(tabulars), r"\par\endgroup", ""])
