"""Write a batch for a grader: copies of the photographs, and a sheet to fill in."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from deepreap.cache import atomic, file_digest
from deepreap.cohort.batch_folders import SHEET, batch_folders, record_of
from deepreap.cohort.store import Store
from deepreap.cohort.targets import UNGRADABLE, Targets
from deepreap.io.files import write_json

_HELP = (
    "Open the pictures in the folder `images`, in order, and fill in one row for each.",
    "Under each finding write 1 if it is present and 0 if it is absent. If unsure, leave it empty.",
    "Under a grade or a class, write its value.",
    "If there is one column, `labels`, write the findings' names with semicolons between them, or `normal`.",
    "Write `ungradable` in any of a row's cells if the picture can't be judged.",
    "Save this file in the batch's folder, under any name.",
)


def _write_sheet(rows: Sequence[Sequence[str]], targets: Targets, path: Path) -> None:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "labels", "C2"
    for row in [["picture", "image", *(targets.names or ["labels"]), "notes"], *rows]:
        sheet.append(row)
    for cells in sheet.iter_cols():
        sheet.column_dimensions[cells[0].column_letter].width = 3 + max(
            len(c.value or "") for c in cells
        )
        for cell in cells:
            cell.data_type = "s"  # Otherwise a name that starts with = is stored as a formula.
    for column, target in enumerate(targets, 3):
        offered = ",".join([*target.values, UNGRADABLE])
        # A spreadsheet's list of choices is one short string, with commas between them.
        if len(offered) < 255 and offered.count(",") == len(target.values) and '"' not in offered:
            choices, letter = (
                DataValidation("list", f'"{offered}"', allow_blank=True),
                get_column_letter(column),
            )
            choices.add(f"{letter}2:{letter}{len(rows) + 1}")
            sheet.add_data_validation(choices)
    instructions = book.create_sheet("how to")
    for line in _HELP:
        instructions.append([line])
    book.save(path)


def export_batch(
    folder: Path,
    photographs: pd.DataFrame,
    targets: Targets,
    purpose: str,
    rng: np.random.Generator,
) -> Path:
    """Copy the full-size files in a shuffled order, with a sheet that holds no opinion of the model."""
    # The store may hold the gradings of a batch whose folder is gone. Its name is not used again.
    names = {path.name for path in batch_folders(folder)}
    names |= {answer.source for answer in Store(folder).answers()}
    number = 1 + max((int(name[6:]) for name in names if name[6:].isdigit()), default=0)
    batch = folder / f"batch_{number:03d}"
    shuffled = photographs.iloc[rng.permutation(len(photographs))]
    rows = []
    with atomic(batch) as scratch:
        (scratch / "images").mkdir(parents=True)
        for place, (image, source) in enumerate(shuffled.source.items(), 1):
            rows.append([f"{place:04d}_{Path(source).name}", image])
            shutil.copyfile(source, scratch / "images" / rows[-1][0])
        _write_sheet(rows, targets, scratch / SHEET)
        record = {
            "purpose": purpose,
            "blank_sheet": file_digest(scratch / SHEET),
            "digests": list(shuffled.digest),
        }
        write_json(record, record_of(batch))
    return batch
