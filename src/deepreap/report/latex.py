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
_PAGE_WIDTH, _PAGE_HEIGHT = 86, 46
_GAP = 2
_WIDEST_CELL, _NARROWEST_HEADING = 24, 9

Cell = list[str]


def _lines(text: str, width: int) -> Cell:
    return [line for part in text.split("\n") for line in wrap(part, width, break_long_words=False)]


def _wrapped_column(heading: str, cells: Sequence[str]) -> list[Cell]:
    body = [_lines(cell, _WIDEST_CELL) for cell in cells]
    return [_lines(heading, max(_width(body), _NARROWEST_HEADING)), *body]


def _width(column: Sequence[Cell]) -> int:
    return max((len(line) for cell in column for line in cell), default=0)


def _pieces(sizes: Sequence[int], repeated: int, room: int) -> Iterator[list[int]]:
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


def _rows(shown: pd.DataFrame) -> list[Sequence[Cell]]:
    columns = [_wrapped_column(name, list(cells)) for name, cells in shown.items()]
    return list(zip(*columns, strict=True))


def as_latex(shown: pd.DataFrame) -> str:
    """`shown` holds text. Every piece repeats the heading, and the columns that name the rows."""
    naming, tabulars = naming_columns(shown), []
    widths = [_width(column) + _GAP for column in zip(*_rows(shown), strict=True)]
    for places in _pieces(widths, naming, _PAGE_WIDTH):
        heights = [max(1, *map(len, row)) for row in _rows(shown.iloc[:, places])]
        for _, *lines in _pieces(heights, 1, _PAGE_HEIGHT):
            piece = shown.iloc[[line - 1 for line in lines], places]
            tabulars.append(_tabular(_rows(without_repeats(piece, naming))))
    opening = r"\begingroup\footnotesize\setlength{\tabcolsep}{4pt}"
    return "\n".join([opening, "\n\\par\\bigskip\n".join(tabulars), r"\par\endgroup", ""])
