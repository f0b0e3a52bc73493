"""Export a batch for a grader, and read the filled-in sheets back."""

import shutil
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from deepreap.cache import atomic, file_digest
from deepreap.cohort.batch_folders import SHEET, batch_folders, record_of
from deepreap.cohort.image_names import ImageNames
from deepreap.cohort.label_columns import read_labels
from deepreap.cohort.label_sheet import Reading
from deepreap.io.files import write_json
from deepreap.io.sheets import find_column, plain, read_cells, with_header

_HELP = (
    "Open the pictures in the folder `images`, in order, and fill in one row for each.",
    "Under each finding write 1 if it is present and 0 if it is absent. If unsure, leave it empty.",
    "If there is one column, `labels`, write the findings' names with semicolons between them, or `normal`.",
    "Write `ungradable` in any of a row's cells if the picture can't be judged.",
    "Save this file under the same name, in the same place.",
)
_NOT_LABELS = ("picture", "image", "notes")


def _write_sheet(rows: Sequence[Sequence[str]], categories: Sequence[str], path: Path) -> None:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "labels", "C2"
    for row in [["picture", "image", *(categories or ["labels"]), "notes"], *rows]:
        sheet.append(row)
    for cells in sheet.iter_cols():
        sheet.column_dimensions[cells[0].column_letter].width = 3 + max(
            len(c.value or "") for c in cells
        )
        for cell in cells:
            cell.data_type = "s"  # Otherwise a name that starts with = is stored as a formula.
    if categories:
        choices = DataValidation("list", '"0,1,ungradable"', allow_blank=True)
        choices.add(f"C2:{get_column_letter(2 + len(categories))}{len(rows) + 1}")
        sheet.add_data_validation(choices)
    instructions = book.create_sheet("how to")
    for line in _HELP:
        instructions.append([line])
    book.save(path)


def export_batch(
    folder: Path,
    source: Path,
    photographs: pd.DataFrame,
    categories: Sequence[str],
    purpose: str,
    rng: np.random.Generator,
) -> Path:
    """Copy the full-size files in a shuffled order, with a sheet that holds no opinion of the model."""
    number = 1 + max(
        (int(path.name[6:]) for path in batch_folders(folder) if path.name[6:].isdigit()), default=0
    )
    batch = folder / f"batch_{number:03d}"
    shuffled = photographs.iloc[rng.permutation(len(photographs))]
    rows = []
    with atomic(batch) as scratch:
        (scratch / "images").mkdir(parents=True)
        for place, (image, file) in enumerate(zip(shuffled.image, shuffled.file, strict=True), 1):
            rows.append([f"{place:04d}_{PurePosixPath(file).name}", image])
            shutil.copyfile(source / file, scratch / "images" / rows[-1][0])
        _write_sheet(rows, categories, scratch / SHEET)
        record = {
            "purpose": purpose,
            "blank_sheet": file_digest(scratch / SHEET),
            "digests": list(shuffled.digest),
        }
        write_json(record, record_of(batch))
    return batch


def add_graded(reading: Reading, sheets: Sequence[Path]) -> None:
    """Add the labels of filled-in batches. Where one contradicts an earlier label, that is a problem."""
    names = ImageNames(list(reading.photographs.index))
    by_name = dict(zip(reading.photographs.image, reading.photographs.index, strict=True))
    listed = pd.Series(False, reading.labels.index)
    for path in sheets:
        sheet = with_header(read_cells(path, "labels"))
        where, files = f"{path.parent.name}/{path.name}", {}
        for row, name in sheet[find_column(sheet, "image", where)].items():
            found = [by_name[name]] if name in by_name else names.matches(name)
            if len(found) == 1:
                files[row] = found[0]
            else:
                reading.problems.append(
                    {"kind": "missing", "text": f"{where}, row {row}: no one file is {name!r}"}
                )
        columns = [column for column in sheet if plain(column) not in _NOT_LABELS]
        labels, ungradable, _ = read_labels(sheet.loc[list(files)], columns, [])
        labels = labels.rename(index=files).groupby(level=0).first()
        spellings = {plain(name): name for name in reading.labels}
        labels = labels.rename(columns=lambda name, known=spellings: known.get(plain(name), name))
        if list(map(plain, columns)) == ["labels"]:
            listed[labels.dropna(how="all").index] = True
        earlier = reading.labels.reindex(labels.index, columns=labels.columns)
        for file in labels.index[((earlier - labels).abs() > 0).any(axis=1)]:
            text = f"{where} contradicts an earlier label of {file}"
            reading.problems.append({"kind": "conflicting", "file": file, "text": text})
        order = list(dict.fromkeys([*reading.labels, *labels]))
        reading.labels = reading.labels.combine_first(labels).reindex(listed.index, columns=order)
        reading.photographs.loc[
            [files[row] for row in ungradable.index[ungradable]], "ungradable"
        ] = True
    # A list of names denies every finding that it leaves out, even one first named in another batch.
    reading.labels[listed] = reading.labels[listed].fillna(0)
