"""Put the files, their sheets, the graded batches and the store together into a draft of a cohort."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from deepreap.cache import file_digest
from deepreap.cohort.batch_folders import batch_of
from deepreap.cohort.cohort import Cohort
from deepreap.cohort.draft import Draft, Problem
from deepreap.cohort.gradings import NO_GRADER, as_gradings, ungradable_images, with_answers
from deepreap.cohort.identifiers import one_spelling, repeats_like_patients
from deepreap.cohort.patients import joined_patients, keys_of, name_scopes
from deepreap.cohort.reading.batches import KEPT, add_batches
from deepreap.cohort.reading.facts import FACTS, read_quality
from deepreap.cohort.reading.file_finder import FileFinder
from deepreap.cohort.reading.files import describe_files
from deepreap.cohort.reading.folders import CLASS_COLUMN, class_folders, rows_of_folders
from deepreap.cohort.reading.grader_columns import give_each_grader_rows
from deepreap.cohort.reading.guessing import is_background
from deepreap.cohort.reading.joining import joined
from deepreap.cohort.reading.rows import FILLER, Rows, read_rows
from deepreap.cohort.reading.scales import settled
from deepreap.cohort.reading.stored import (
    add_declared_targets,
    answers_by_file,
    as_answers,
    keep_copies,
    keep_shown_scales,
)
from deepreap.cohort.reading.targets import Graded, read_targets, wanted_findings, wanted_grades
from deepreap.cohort.store import PAGE, Store, Stored
from deepreap.cohort.targets import UNGRADABLE, Classes, Targets
from deepreap.io.cells import find_column
from deepreap.io.listing import SHEET_ENDINGS, Listing, files_under
from deepreap.progress import announce
from deepreap.settings.reading import (
    DEFAULT_PATIENT_PATTERN,
    FOLDERS,
    NO_LABELS,
    ReadingSettings,
    Sheet,
    listed,
)
from deepreap.settings.writing import doubt

_FACTS_OF_A_FILE = ["patient_id", "side", "site", "split"]


def _own_sheets(listing: Listing, is_being_graded: bool) -> list[Sheet]:
    """The one sheet that comes with the images, if there is any."""
    names = [
        name for name in files_under(listing.folder, SHEET_ENDINGS) if "submission" not in name
    ]
    paths = [str(listing.folder / name) for name in names]
    if len(names) > 1:
        raise doubt(
            f"The images come with several sheets, {names}, so `labels` must say which to read.",
            {"For one": {"labels": paths[0]}, "For all of them": {"labels": paths}},
        )
    folders, are_classes = class_folders(listing.files)
    if not names and folders and not is_being_graded:
        question = doubt(
            f"The images have no sheet, and lie in the folders {folders[:8]}.",
            {
                f"If those are their classes (`labels={FOLDERS}`)": {"labels": FOLDERS},
                "If they have no labels yet": {"labels": NO_LABELS},
            },
        )
        if are_classes:
            raise question
        announce(str(question))
    return [Sheet(sheet=path) for path in paths]


def _rows_to_fill(settings: ReadingSettings) -> Rows:
    """With no sheet, the settings' targets are the columns of one that is still empty."""
    names = [own or source for own, source in wanted_findings(settings)]
    names += [*wanted_grades(settings), *filter(None, [settings.class_column])]
    links = pd.DataFrame(columns=["file", "image", "row", *FACTS], dtype=object)
    return Rows(pd.DataFrame(columns=names, dtype=str), links)


def _subgroups(rows: Rows, settings: ReadingSettings) -> pd.DataFrame:
    """It also gives those columns their role, and checks that each fact's column is in some sheet."""
    for key in FACTS.values():
        if name := getattr(settings, key):
            find_column(rows.cells, name, key)
    found = {}
    for name in listed(settings.subgroup_columns):
        column = find_column(rows.cells, name, "subgroup_columns")
        found[column] = one_spelling(rows.cells[column].fillna(""))
        rows.roles.setdefault(column, "a subgroup")
    if settings.quality_column:
        column = find_column(rows.cells, settings.quality_column, "quality_column")
        found[column], rows.roles[column] = (
            read_quality(rows.cells[column].fillna("")),
            "the quality",
        )
    return pd.DataFrame(found, rows.cells.index, dtype=object)


def _conflicts(table: pd.DataFrame, keys: list[pd.Series]) -> dict[str, str]:
    """By file, what its rows disagree about. Rows are compared if they share all `keys`."""
    is_repeat = pd.concat(keys, axis=1).duplicated(keep=False).to_numpy()
    repeats = table[is_repeat].groupby([key[is_repeat] for key in keys])
    differing = repeats.nunique() > 1
    return {
        key[
            0
        ]: f"rows {', '.join(repeats.groups[key])} disagree about {key[0]} in {list(own.index[own])}"
        for key, own in differing[differing.any(axis=1)].iterrows()
    }


def _photographs(
    files: pd.DataFrame, links: pd.DataFrame, settings: ReadingSettings
) -> pd.DataFrame:
    """By file. What a sheet says comes before what the file says of itself."""
    said = (
        links.groupby("file")[["image", *_FACTS_OF_A_FILE]]
        .first()
        .reindex(files.index)
        .astype(object)
    )
    table = (
        files.assign(**said[["patient_id", "site", "split"]]).reset_index().set_index(files.index)
    )
    table["side"], table["image"] = said.side.fillna(files.side), said.image.fillna(files.image)
    # A sheet's name for a file comes before another file's own. Two sheets' names give way to paths.
    for gives_way in (said.image.isna(), True):
        table["image"] = table.image.mask(
            table.image.duplicated(keep=False) & gives_way, table.file
        )
    is_default = settings.patient_pattern == DEFAULT_PATIENT_PATTERN
    table["name_scope"] = name_scopes(table) if is_default else ""
    positions = pd.Series(files.index.get_indexer(links.file), links.index)[links.row.notna()]
    together = np.column_stack([positions, positions.groupby(links.row).transform("first")]).astype(
        int
    )
    return table.assign(patient=joined_patients(table.set_index("image"), together).to_numpy())


def _require_patients(rows: Rows, graded: Graded, photographs: pd.DataFrame) -> dict[str, str]:
    """Stop at an unused column that looks like patients. Return the files whose rows lack theirs."""
    lacks_patient = rows.links.file.map(photographs.patient).isna()
    if rows.links.patient_id.notna().any():
        lacking = rows.links.file[lacks_patient]
        return {
            file: f"row {row} has no patient, though other rows have"
            for row, file in lacking.items()
        }
    for name in (name for name, role in graded.roles.items() if role == "not used"):
        cells = rows.cells[name][rows.cells[name] != FILLER].fillna("")
        if lacks_patient.any() and not is_background(name) and repeats_like_patients(cells):
            raise doubt(
                f"Each value of column {name!r} is shared by a few images, as a patient's id would be.",
                {
                    "If it holds patients": {"group_column": name},
                    "If not": {"ignore_columns": [name]},
                },
            )
    return {}


def _settle_targets(graded: Graded) -> Targets:
    for name, target in graded.targets.items():
        if isinstance(target, Classes):
            graded.targets[name], graded.values[name] = settled(target, graded.values[name])
    return Targets(graded.targets.values())


def _read_rows(
    files: pd.DataFrame, sheets: Sequence[Sheet], settings: ReadingSettings
) -> tuple[Rows, ReadingSettings]:
    """The rows, and the settings under which their targets are read."""
    changes: dict[str, object] = {}
    if sheets:
        names = [Path(each.sheet).name for each in sheets]
        names = (
            names
            if len(set(names)) == len(names)
            else [f"sheet {n + 1}" for n in range(len(names))]
        )
        suffixes = [f" of {name}" for name in names] if len(sheets) > 1 else [""]
        rows = joined(
            [
                read_rows(each, files, settings, end)
                for each, end in zip(sheets, suffixes, strict=True)
            ]
        )
        give_each_grader_rows(rows, settings)
    elif settings.labels == FOLDERS:
        rows = rows_of_folders(files)
        changes = (
            {}
            if settings.label_columns or settings.grade_columns
            else {"class_column": CLASS_COLUMN}
        )
    else:
        rows = _rows_to_fill(settings)
        changes = dict.fromkeys([*FACTS.values(), "subgroup_columns", "quality_column"])
        changes["label_columns"] = [own or source for own, source in wanted_findings(settings)]
    return rows, settings.model_copy(update=changes)


def _gradings(
    graded: Graded, images: pd.Series, graders: pd.Series
) -> tuple[pd.DataFrame, pd.Index]:
    """The gradings of all sheets, and the images that any row calls ungradable."""
    values = graded.values.groupby([images, graders]).first()
    refused = graded.is_ungradable.groupby([images, graders]).any().reindex(values.index)
    values = values.astype(object)
    values[refused] = UNGRADABLE
    return (
        as_gradings(values.droplevel(1), values.index.get_level_values(1)),
        values.index.get_level_values(0)[refused],
    )


def read_draft(
    listing: Listing,
    settings: ReadingSettings,
    batches: Sequence[str] = (),
    store: Store | None = None,
    with_page: bool = True,
) -> Draft:
    """`batches` are the sheets that graders have filled in. What is new in them is copied to `store`.

    The grading page follows its own answers as they come, so it reads without them.
    """
    stored = store.read() if store else Stored()
    is_being_graded = bool(batches or stored.answers or stored.targets)
    files = describe_files(listing.folder, listing.files, settings.patient_pattern)
    sheets = settings.named_sheets() if settings.labels else _own_sheets(listing, is_being_graded)
    rows, settings = _read_rows(files, sheets, settings)
    subgroups, graded = _subgroups(rows, settings), read_targets(rows, settings)
    photographs, finder = _photographs(files, rows.links, settings), FileFinder(files)
    without_patient = _require_patients(rows, graded, photographs)
    add_declared_targets(graded, stored.targets, settings)
    links, batch_problems = add_batches(graded, rows.links, batches, finder, settings)
    keep_shown_scales(graded, stored.targets)
    targets, graders = _settle_targets(graded), links.grader.fillna(NO_GRADER)

    facts = links[_FACTS_OF_A_FILE].assign(patient_id=keys_of(links.patient_id))
    conflicts = _conflicts(facts, [links.file, graders.str[:0]]) | _conflicts(
        graded.values, [links.file, graders]
    )
    names = photographs.image
    problems = rows.problems + batch_problems
    problems += [Problem("conflicting", text, names[file]) for file, text in conflicts.items()]
    problems += [
        Problem("without a patient", text, names[file]) for file, text in without_patient.items()
    ]

    returned = {batch_of(sheet).name for sheet in batches}
    if store and returned:
        copied = links[KEPT].assign(ungradable=graded.is_ungradable).dropna(subset="source")
        keep_copies(store, as_answers(copied, graded.values), returned)
    # The store's copy of a batch stands in only if the batch's sheets are gone.
    read_already = returned if with_page else {*returned, PAGE}
    answers = [each for each in stored.answers if each.source not in read_already]
    answers.sort(key=lambda each: each.source == PAGE)
    gradings, refused = _gradings(graded, links.file.map(names), graders)
    gradings = with_answers(
        gradings, targets, ((names[f], a) for f, a in answers_by_file(answers, targets, finder))
    )
    # With no targets yet, the gradings have no cell that could say so.
    photographs["ungradable"] = names.isin(ungradable_images(gradings) if targets else refused)
    cohort = Cohort(
        photographs.set_index("image"),
        targets,
        gradings,
        subgroups.groupby(rows.links.file.map(names)).first().reindex(pd.Index(names)),
    )
    roles = (
        rows.roles
        | graded.roles
        | {column: f"one eye's {pair!r}" for column, pair in rows.paired.items() if column != pair}
    )
    return Draft(
        cohort,
        roles,
        rows.guessed | graded.guessed,
        problems,
        listing.passed_over,
        ", ".join(file_digest(each.sheet) for each in sheets) or None,
        is_being_graded,
    )
