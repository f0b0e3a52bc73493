"""Find which image files each row of a sheet is about."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from deepreap.cohort.draft import Problem
from deepreap.cohort.identifiers import find_patient_column, id_key
from deepreap.cohort.reading.image_names import ImageNames
from deepreap.cohort.reading.sides import sided_pairs
from deepreap.errors import UserError
from deepreap.io.cells import find_column, words
from deepreap.io.listing import IMAGE_ENDINGS
from deepreap.settings.reading import Columns, listed
from deepreap.settings.writing import doubt

Finder = Callable[[str], list[str]]
_NAMED_FOR_IMAGES = re.compile(r"(image|img|file|photo|picture) ?(id|name|no|number|#)?")
_SAMPLED_ROWS = 300


class ImageColumns(NamedTuple):
    columns: list[str]
    # Whether they hold patients' ids, each of which stands for all of that patient's files.
    are_patients: bool = False


def is_path(cell: str) -> bool:
    return cell.lower().endswith(IMAGE_ENDINGS)


def files_of_patients(files: pd.DataFrame) -> Finder:
    own: dict[str, dict[str, None]] = defaultdict(dict)
    for source in ("patient_in_tags", "patient_in_name"):
        for file, patient in files[source].dropna().items():
            own[id_key(patient)][file] = None
    return lambda cell: list(own.get(id_key(cell), ()))


def _guess(sheet: pd.DataFrame, names: ImageNames) -> list[str]:
    sample = sheet.iloc[:: len(sheet) // _SAMPLED_ROWS + 1]
    # A counter or an id can match numbered files by chance. It never beats a column of paths, nor
    # one that is named for the images.
    has_paths = any(sample[column].map(is_path).mean() > 0.5 for column in sheet)
    bare = {column for column in sheet if sample[column].str.fullmatch(r"[\d.]*").all()}
    named = [column for column in sheet if _NAMED_FOR_IMAGES.fullmatch(words(column))]
    barred = bare if has_paths else bare - set(named) if named else set()
    candidates = [column for column in sheet if column not in barred]
    found = {c: [names.matches(cell) for cell in sample[c] if cell] for c in candidates}
    distinct = {c: len({tuple(files) for files in found[c] if files}) for c in candidates}
    if (most := max(distinct.values())) == 0:
        return []
    likely = [column for column in candidates if distinct[column] > 0.6 * most]
    likely = [column for column in likely if column not in bare] or likely
    for pair in sided_pairs(c for c in candidates if distinct[c] > 0.2 * most).values():
        if set(likely) <= set(pair.values()):
            return [pair["left"], pair["right"]]
    best = [
        column for column in likely if distinct[column] == max(map(distinct.__getitem__, likely))
    ]
    have_rivals = any(found[column] != found[best[0]] for column in best)
    if len(likely) > 1 and (have_rivals or sheet[best[0]].duplicated().any()):
        raise doubt(
            f"The images could be named by any of the columns {likely}, so `image_column` must say.",
            {f"For {column!r}": {"image_column": column} for column in likely}
            | {"If each row has several photographs": {"image_column": likely}},
        )
    return [min(best, key=lambda column: sheet[column].str.len().sum())]


def find_image_columns(
    sheet: pd.DataFrame,
    names: ImageNames,
    of_patient: Finder,
    setting: Columns,
    patients: str | None,
) -> ImageColumns:
    """`setting` is `image_column`, and `patients` is `group_column`."""
    named = [find_column(sheet, name, "image_column") for name in listed(setting)]
    if named and any(map(names.matches, sheet[named].to_numpy().ravel())):
        return ImageColumns(named)
    if not named and (guessed := _guess(sheet, names)):
        return ImageColumns(guessed)
    ids = named or [c for c in sheet if words(c) in ("id", words(patients or "id"))]
    for column in filter(None, [*ids, None if named else find_patient_column(sheet, list(sheet))]):
        if any(map(of_patient, sheet[column])) and not sheet.map(is_path).any(axis=None):
            return ImageColumns([column], are_patients=True)
    raise UserError(
        f"No column of the sheet names any of the image files. Its columns are {list(sheet)}. Check "
        "`images` and `labels`. If the sheet has patients' ids only, set `patient_pattern` to find "
        "them in the file names."
    )


def link_rows(
    sheet: pd.DataFrame, columns: Sequence[str], find: Finder, takes_all: bool
) -> tuple[pd.DataFrame, list[Problem]]:
    """A line for each file that a row names: its `row`, the `column`, the `image` name and the `file`.

    With `takes_all`, a cell stands for all the files that it matches. Otherwise several are a problem.
    """
    links, problems = [], []
    for row, *cells in sheet[list(columns)].itertuples():
        found = [
            (column, cell, find(cell)) for column, cell in zip(columns, cells, strict=True) if cell
        ]
        if not found:
            problems.append(Problem("missing", f"row {row} names no image"))
        for column, name, files in found:
            if len(files) == 1 or (files and takes_all):
                links += [(row, column, None if takes_all else name, file) for file in files]
            elif files:
                text = f"row {row}: {name!r} could be any of {files}; add its folder or ending"
                problems.append(Problem("ambiguous", text))
            else:
                # A patient may well have a photograph of one eye only.
                kind = "no fellow eye" if any(files for _, _, files in found) else "missing"
                problems.append(Problem(kind, f"row {row}: there is no file for {name!r}"))
    return pd.DataFrame(links, columns=["row", "column", "image", "file"], dtype=object), problems
