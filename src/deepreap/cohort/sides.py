"""Sheets with a row for each patient, and columns for the left eye and for the right."""

import re
from collections.abc import Sequence

import pandas as pd

from deepreap.errors import UserError
from deepreap.io.sheets import plain

_SIDES = {
    side: re.compile(rf"(?<![a-z])({words})([ _-]?eye)?(?![a-z])", re.IGNORECASE)
    for side, words in (("left", "left|os|le|l"), ("right", "right|od|re|r"))
}


def side_of(column: str) -> str | None:
    return next((side for side, words in _SIDES.items() if words.search(column)), None)


def _without_side(column: str) -> str:
    return _SIDES[str(side_of(column))].sub("", column).strip(" _-()")


def eye_row(row: int, image_column: str) -> str:
    return f"{row} ({image_column})"


def row_for_each_eye(sheet: pd.DataFrame, image_columns: Sequence[str]) -> pd.DataFrame:
    """Stack a copy of the sheet for each image column, indexed by `eye_row`.

    A pair such as `Left DR` and `Right DR` becomes one column, `DR`, that holds each eye's own.
    """
    sided = [column for column in sheet if side_of(column) and column not in image_columns]
    by_side = {
        side: {plain(_without_side(c)): c for c in sided if side_of(c) == side} for side in _SIDES
    }
    pairs = {
        _without_side(left) or "labels": {"left": left, "right": by_side["right"][name]}
        for name, left in by_side["left"].items()
        if name in by_side["right"]
    }
    if pairs and not all(map(side_of, image_columns)):
        raise UserError(
            f"The sheet has columns for each eye, so put left and right in the names of {image_columns}."
        )
    shared = sheet.drop(columns=[column for pair in pairs.values() for column in pair.values()])
    copies = []
    for column in image_columns:
        own = {name: sheet[pair[str(side_of(column))]] for name, pair in pairs.items()}
        copies.append(
            shared.assign(**own).rename(index={row: eye_row(row, column) for row in sheet.index})
        )
    return pd.concat(copies)
