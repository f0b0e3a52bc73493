"""Read the batches that a grader has filled in."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from deepreap.cohort.image_names import ImageNames
from deepreap.cohort.label_columns import read_labels
from deepreap.cohort.label_sheet import SheetTables
from deepreap.io.sheets import find_column, plain, read_cells, with_header

_NOT_LABELS = ("picture", "image", "notes")


def add_graded(reading: SheetTables, sheets: Sequence[Path]) -> None:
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
