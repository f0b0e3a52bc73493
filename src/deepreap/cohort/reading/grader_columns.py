"""Sheets with a column for each grader, such as `DR grader 1` and `DR grader 2`."""

import re
from collections.abc import Sequence

import pandas as pd

from deepreap.cohort.reading.rows import FILLER, Rows
from deepreap.errors import UserError
from deepreap.io.cells import find_column, plain
from deepreap.settings.reading import ReadingSettings

_GRADER = re.compile(r"(?<![a-z])(grader|reader|rater)[ _-]?(\d+|[a-z])(?![a-z0-9])", re.IGNORECASE)

# For each target, each grader's column.
GraderColumns = dict[str, dict[str, str]]


def _guessed(columns: Sequence[str], settings: ReadingSettings) -> GraderColumns:
    """A set of columns stays apart if a setting names one, or if another column has their verdict."""
    named = plain(settings.excerpt(["label_columns", "grade_columns", "class_column"]))
    found: GraderColumns = {}
    spellings: dict[str, str] = {}
    for column in columns:
        if grader := _GRADER.search(column):
            name = re.sub(r"\(\)|(?<=[ _-])[ _-]+", "", _GRADER.sub("", column)).strip(" _-.:")
            name = spellings.setdefault(plain(name), name)
            found.setdefault(name, {})[f"{grader[1].lower()} {grader[2].upper()}"] = column
    return {
        name: own
        for name, own in found.items()
        if name
        and len(own) > 1
        and plain(name) not in map(plain, columns)
        and not any(plain(column) in named for column in own.values())
    }


def _named(rows: Rows, settings: ReadingSettings) -> GraderColumns:
    found = {}
    for name, own in (settings.grader_columns or {}).items():
        if isinstance(own, list):
            own = {f"grader {number}": column for number, column in enumerate(own, 1)}
        found[name] = {
            grader: find_column(rows.cells, column, "grader_columns")
            for grader, column in own.items()
        }
        if plain(name) in map(plain, set(rows.cells) - set(found[name].values())):
            raise UserError(
                f"`grader_columns` makes a column {name!r}, and the sheet has one already. Give the "
                "target another name."
            )
    return found


def give_each_grader_rows(rows: Rows, settings: ReadingSettings) -> None:
    """Join the graders' columns of each target into one, with rows of their own for each grader."""
    if settings.grader_columns is None:
        columns = _guessed([name for name in rows.cells if name not in rows.roles], settings)
    else:
        columns = _named(rows, settings)
    if not columns:
        return
    by_grader: dict[str, dict[str, pd.Series]] = {}
    for name, own in columns.items():
        for grader, column in own.items():
            by_grader.setdefault(grader, {})[name] = rows.cells[column]
    taken = {
        column: f"what {grader} said of {name!r}"
        for name, own in columns.items()
        for grader, column in own.items()
    }
    cells, links = [rows.cells.drop(columns=list(taken))], [rows.links]
    for grader, said in by_grader.items():
        places = rows.cells.index + f" ({grader})"
        cells.append(pd.DataFrame(said).set_axis(places))
        links.append(rows.links.assign(grader=grader).set_axis(places))
    headers = [*cells[0], *columns]
    rows.cells = pd.concat(each.reindex(columns=headers, fill_value=FILLER) for each in cells)
    rows.links = pd.concat(links)
    rows.roles |= {column: role for column, role in taken.items() if column not in columns}
    rows.guessed["grader_columns"] = columns
