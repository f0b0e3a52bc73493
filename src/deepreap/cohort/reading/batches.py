"""Read the batches that graders have filled in."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from deepreap.cache import file_digest
from deepreap.cohort.batch_folders import batch_of, read_record
from deepreap.cohort.draft import Problem
from deepreap.cohort.gradings import NO_GRADER, finding_values
from deepreap.cohort.reading import values
from deepreap.cohort.reading.file_finder import FileFinder
from deepreap.cohort.reading.targets import Graded, codes_of
from deepreap.cohort.targets import Classes, Finding
from deepreap.io.cells import find_column, plain
from deepreap.io.headers import with_header
from deepreap.io.sheets import read_cells
from deepreap.progress import announce
from deepreap.settings.reading import ReadingSettings

NOT_LABELS = ("picture", "image", "notes")
# What the store keeps of a row, beside its values.
KEPT = ["grader", "digest", "image", "note", "source"]


def _graded_digest(batch: Path, digests: Sequence[str], picture: str, image: str) -> str | None:
    """Of the picture that the grader was shown."""
    copy = batch / "images" / Path(picture).name
    place = re.match(r"(\d{4,})_", picture)
    if digests and place and 0 < int(place[1]) <= len(digests):
        # Another batch's sheet has the same places, and other pictures.
        is_own = copy.is_file() or not any((batch / "images").glob(f"{place[0]}*"))
        return digests[int(place[1]) - 1] if is_own else None
    copies = (
        [copy]
        if copy.is_file()
        else [p for p in (batch / "images").glob("*") if p.name[5:] == Path(image).name]
    )
    return file_digest(copies[0]) if len(copies) == 1 else None


def _read_answers(
    sheet: pd.DataFrame, graded: Graded, settings: ReadingSettings
) -> tuple[pd.DataFrame, pd.Series, pd.Index]:
    """The values, which rows are ungradable, and the rows that list names. New findings join `graded`."""
    found, is_ungradable, listing = {}, pd.Series(False, sheet.index), sheet.index[:0]
    known = {plain(name): name for name in graded.targets}
    for header in (each for each in sheet if plain(each) not in NOT_LABELS):
        name = known.get(plain(header))
        column = values.sort_cells(sheet[header], codes_of(header, settings, {}))
        is_ungradable |= column.is_ungradable
        if name and isinstance(graded.targets[name], Classes):
            found[name] = values.single_values(column)
            continue
        if name is None and plain(header) == "labels":
            table, listing = values.named_findings(column), column.stated.index
        elif name is None and not values.is_yes_no(column.stated):
            announce(f"A batch's column {header!r} is not used: the study has no such target.")
            continue
        else:
            table = values.yes_no(column).to_frame(header)
        for label, own in finding_values(table).items():
            label = known.setdefault(plain(label), label)
            graded.targets.setdefault(label, Finding(label))
            found[label] = own
    return pd.DataFrame(found, sheet.index, dtype=object), is_ungradable, listing


def _graders(sheet: pd.DataFrame, otherwise: str, settings: ReadingSettings) -> pd.Series:
    """Take the column of graders out of `sheet`, if it has one."""
    names = ("grader", plain(settings.grader_column or "grader"))
    for header in sheet:
        if plain(header) in names:
            return sheet.pop(header).replace("", otherwise)
    return pd.Series(otherwise, sheet.index)


def add_batches(
    graded: Graded,
    links: pd.DataFrame,
    sheets: Sequence[str],
    finder: FileFinder,
    settings: ReadingSettings,
) -> tuple[pd.DataFrame, list[Problem]]:
    """Add the rows of filled-in `sheets` to `graded`. Return `links` with theirs, and any problems.

    The new links have the columns `KEPT`.
    """
    problems, listing, returned = [], [], Counter(map(batch_of, sheets))
    links = links.reindex(columns=list(dict.fromkeys([*links, *KEPT]))).astype(object)
    for path in map(Path, sheets):
        batch = batch_of(path)
        is_workbook = path.suffix.lower() not in (".csv", ".tsv")
        sheet = with_header(read_cells(path, "labels" if is_workbook else None), lambda row: True)
        sheet.index = sheet.index.astype(str) + f" of {batch.name}/{path.name}"
        # Several sheets of one batch are the work of several graders.
        sheet_name = path.relative_to(batch).as_posix() if returned[batch] > 1 else NO_GRADER
        graders = _graders(sheet, sheet_name, settings)
        images = sheet[find_column(sheet, "image", f"{batch.name}/{path.name}")]
        pictures = sheet.get("picture", images.str[:0])
        digest_of = partial(_graded_digest, batch, read_record(batch).get("digests", []))
        digests = pd.Series(
            list(map(digest_of, pictures, images, strict=True)), sheet.index, object
        )
        problems += [
            Problem("missing", f"row {row}: its picture is not of that batch")
            for row in sheet.index[digests.isna()]
        ]
        own = pd.Series(
            {row: finder.find(each, images[row]) for row, each in digests.dropna().items()},
            dtype=object,
        )
        if lost := own.isna().sum():
            announce(
                f"{lost} gradings in {path} are not used: no photograph here has the bytes of the one that "
                "was graded. If those files were edited, put the originals back."
            )
        found, is_ungradable, lists = _read_answers(sheet.loc[own.dropna().index], graded, settings)
        graded.values = pd.concat([graded.values, found])
        graded.is_ungradable = pd.concat([graded.is_ungradable, is_ungradable])
        kept = graders, digests, images, sheet.get("notes", ""), batch.name
        facts = pd.DataFrame(dict(zip(KEPT, kept, strict=True)))
        links = pd.concat([links, own.dropna().to_frame("file").join(facts)])
        listing += list(lists)
    # A list of names denies every finding that it leaves out, even one first named in another batch.
    findings = [name for name, target in graded.targets.items() if isinstance(target, Finding)]
    graded.values = graded.values.reindex(columns=list(graded.targets)).astype(object)
    graded.values.loc[listing, findings] = graded.values.loc[listing, findings].fillna("0")
    return links, problems
