"""Left and right: in columns' names, in cells and in file names."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

import pandas as pd

from deepreap.io.cells import words

_WORDS = {"left": ("left", "os", "le", "l"), "right": ("right", "od", "re", "r")}
_SIDE_OF_WORD = {word: side for side, own in _WORDS.items() for word in own}
# In `DRLeft`, `drleft` or `CDR_OD`. Short words count only where they stand alone.
_IN_COLUMN = re.compile(
    r"(?:(left|right)|(?<![a-z])(os|od|le|re|l|r)(?![a-z]))([ _-]?eye)?", re.IGNORECASE
)
_IN_FILE = re.compile(r"(?<![a-z])(left|right|os|od|(?<=[ _-])[lr])(?![a-z])", re.IGNORECASE)


def side_in_cell(cell: str) -> str | None:
    return _SIDE_OF_WORD.get(words(cell).removesuffix(" eye"))


def side_in_file_name(file: str) -> str | None:
    sides = {_SIDE_OF_WORD[word.lower()] for word in _IN_FILE.findall(PurePosixPath(file).stem)}
    return sides.pop() if len(sides) == 1 else None


def _readings(column: str) -> list[tuple[str, str]]:
    """Each way to take a column's name as a side, with what is left of the name."""
    text = re.sub(r"(?<=[a-z])(?=[LR]$)|(?<=[a-zA-Z])(?=O[DS]$)", "_", column)
    return [
        (
            _SIDE_OF_WORD[(found[1] or found[2]).lower()],
            re.sub(r"([ _-])[ _-]+", r"\1", text[: found.start()] + text[found.end() :]).strip(
                " _-()."
            ),
        )
        for found in _IN_COLUMN.finditer(text)
    ]


def sided_pairs(columns: Iterable[str]) -> dict[str, dict[str, str]]:
    """Columns that come as a pair, such as `DR_left` and `DR_right`, under their common name."""
    pairs: dict[str, dict[str, str]] = {}
    names: dict[str, str] = {}
    for column in columns:
        for side, rest in _readings(column):
            name = names.setdefault(words(rest), rest or "labels")
            pairs.setdefault(name, {})[side] = column
    return {name: pair for name, pair in pairs.items() if len(set(pair.values())) == 2}


def lone_sides(columns: Iterable[str]) -> dict[str, str]:
    """The side of each column whose name has left or right as a word of its own."""
    named = {column: {"left", "right"} & set(words(column).split()) for column in columns}
    return {column: sides.pop() for column, sides in named.items() if len(sides) == 1}


def own_eye(cells: pd.DataFrame, pair: dict[str, str], sides: pd.Series) -> pd.Series:
    """Each row's cell from the column of its own side. NaN where there is no telling which that is."""
    left, right = cells[pair["left"]], cells[pair["right"]]
    the_filled_one = left.where(right == "", right.where((left == "") | (left == right)))
    return left.where(sides == "left", right.where(sides == "right", the_filled_one))
