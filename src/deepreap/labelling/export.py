"""The whole store as one table, for a spreadsheet."""

from collections.abc import Sequence
from pathlib import Path

import openpyxl
import pandas as pd
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

from deepreap.cache import atomic
from deepreap.cohort.store import Answer, standing
from deepreap.errors import UserError
from deepreap.io.files import write_table

_BEFORE = ["time", "grader", "image", "checksum", "kind", "stands"]
_AFTER = ["ungradable", "note", "seconds", "source"]


def answer_table(answers: Sequence[Answer]) -> pd.DataFrame:
    """A row for each answer, and a column for each target. `stands` is 0 once it is undone or corrected."""
    stands = {each.token for each in standing(answers)}
    facts = pd.DataFrame(
        [
            vars(each)
            | {"checksum": each.digest, "stands": int(each.token in stands)}
            | {"ungradable": int(each.ungradable)}
            for each in answers
        ],
        columns=_BEFORE + _AFTER,
    )
    said = pd.DataFrame([each.said for each in answers], facts.index, dtype=object)
    said = said.rename(columns=lambda name: f"{name} (target)" if name in facts else name)
    return pd.concat([facts[_BEFORE], said, facts[_AFTER]], axis=1)


def _write_workbook(table: pd.DataFrame, path: Path) -> None:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "gradings", "A2"
    for row, values in enumerate([list(table), *table.itertuples(index=False)], 1):
        for column, value in enumerate(values, 1):
            if isinstance(value, str):
                # As text, so that a note which starts with = is no formula.
                sheet.cell(row, column, ILLEGAL_CHARACTERS_RE.sub(" ", value)).data_type = "s"
            elif pd.notna(value):
                sheet.cell(row, column, value)
    book.save(path)


def export_answers(answers: Sequence[Answer], path: Path) -> None:
    write = {".csv": write_table, ".xlsx": _write_workbook}.get(path.suffix.lower())
    if write is None:
        raise UserError(f"{path.name} must end in .csv or .xlsx.")
    if path.exists():
        raise UserError(f"{path} is there already. Delete it, or name another file.")
    with atomic(path) as scratch:
        scratch.touch(0o600)
        write(answer_table(answers), scratch)
