"""Bring sheets of any layout into one form: a row for each time that an image is named."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from deepreap.cohort.draft import Problem
from deepreap.cohort.reading.facts import FACTS, PARTS, fact_columns, read_facts
from deepreap.cohort.reading.image_names import ImageNames
from deepreap.cohort.reading.linking import (
    ImageColumns,
    files_of_patients,
    find_image_columns,
    is_path,
    link_rows,
)
from deepreap.cohort.reading.sides import lone_sides, own_eye, sided_pairs
from deepreap.errors import UserError
from deepreap.io import label_studio
from deepreap.io.cells import answers, is_number, plain, words
from deepreap.io.headers import with_header
from deepreap.io.sheets import read_cells
from deepreap.settings.reading import ReadingSettings, Sheet, listed
from deepreap.settings.writing import doubt

_ROLES = {"patient_id": "the patient", "side": "the eye", "split": "the split"}
# Stands in a column of which a row says nothing. Unlike a blank, it never means absent.
FILLER = "unknown"


@dataclass
class Rows:
    """Both tables have the same index, which tells a user where in the sheets to look."""

    # Text. A pair of columns for the two eyes is one, with NaN where the row's eye is not known.
    cells: pd.DataFrame
    # The `file`, its `image` name, its `row` of the sheet, and the row's facts.
    links: pd.DataFrame
    # The columns that have a role already, and that role in words.
    roles: dict[str, str] = field(default_factory=dict)
    # For each column that was one of a pair, the name of the pair.
    paired: dict[str, str] = field(default_factory=dict)
    # The settings that would have given what was guessed.
    guessed: dict[str, Any] = field(default_factory=dict)
    names_both_eyes: bool = False
    problems: list[Problem] = field(default_factory=list)


def _named_columns(cells: pd.DataFrame, names: ImageNames) -> pd.DataFrame:
    """A list that starts right away with an image has no header."""
    first = cells.iloc[0]
    is_image = first.map(lambda cell: bool(cell) and (is_path(cell) or bool(names.matches(cell))))
    rest_are_values = (first.map(is_number) | answers(first).notna())[~is_image].all()
    counts_up = list(first) == list(map(str, range(len(first)))) and len(first) > 2
    if first.map(is_path).any() or (is_image.any() and rest_are_values and not counts_up):
        header = [f"column {number}" for number in range(1, len(first) + 1)]
        if len(first) == 2:
            header = ["image", "label"] if is_image.iloc[0] else ["label", "image"]
        return cells.set_axis(header, axis=1)
    return with_header(cells, lambda row: any(is_path(c) or names.matches(c) for c in row if c))


def _files_in(files: pd.DataFrame, folder: str | None, images: str | None) -> pd.DataFrame:
    """`folder` may be given from `images`, with it, or by its last parts alone."""
    if folder is None:
        return files
    inner = Path(folder)
    if images and inner.resolve().is_relative_to(Path(images).resolve()):
        inner = inner.resolve().relative_to(Path(images).resolve())
    wanted = "".join(f"/{part}" for part in inner.parts).casefold() + "/"
    paths = "/" + files.index.str.casefold()
    is_inside = paths.str.startswith(wanted)
    inside = files[is_inside if is_inside.any() else paths.str.contains(wanted, regex=False)]
    if inside.empty:
        raise UserError(
            f"`labels` names the folder {folder!r}, and no image lies in such a folder."
        )
    return inside


def _require_one_folder(
    problems: list[Problem], files: pd.Index, settings: ReadingSettings
) -> None:
    """Stop if many names fit files in several folders, and propose a folder for each sheet."""
    ambiguous = [problem for problem in problems if problem.kind == "ambiguous"]
    if len(ambiguous) < 2 or len(folders := sorted({str(Path(file).parent) for file in files})) < 2:
        return

    def part_in(name: str) -> str | None:
        return next((PARTS[word] for word in words(name).split() if word in PARTS), None)

    proposed = []
    for each in settings.named_sheets() or [Sheet(sheet="SHEET")]:
        part = part_in(Path(each.sheet).stem)
        folder = each.folder or next((name for name in folders if part_in(name) == part), "FOLDER")
        proposed.append({"sheet": each.sheet, "folder": folder} | ({"part": part} if part else {}))
    raise doubt(
        f"The sheets' names do not say which folder is meant. For example, {ambiguous[0].text}.",
        {"To give each sheet its folder (check these guesses)": {"labels": proposed}},
    )


def _with_sides(
    links: pd.DataFrame, files: pd.DataFrame, columns: ImageColumns
) -> tuple[pd.DataFrame, list[Problem]]:
    """Give each link its eye, and an index of its own that tells a user where to look."""
    of_file, problems = links.file.map(files.side), []
    if columns.are_patients:
        # A row that has a patient's id and an eye is about that eye's files only.
        unplaced = links.file[links.side.notna() & of_file.isna()].unique()
        problems = [Problem("missing", f"nothing says which eye {file} shows") for file in unplaced]
        links = links[links.side.isna() | (links.side == of_file)]
    pairs = sided_pairs(columns.columns).values()
    of_column = links.column.map({column: side for pair in pairs for side, column in pair.items()})
    links = links.assign(side=of_column.astype(object).fillna(links.side).fillna(of_file))
    places = links.row.mask(links.row.duplicated(keep=False), links.row + " (" + links.file + ")")
    return links.set_axis(places.rename(None))[~places.duplicated().to_numpy()], problems


def _give_each_eye_its_own(rows: Rows, columns: ImageColumns) -> None:
    """Make one column of each pair for the two eyes, and note the pairs that name files."""
    cells, sides = rows.cells, rows.links.side
    merged: dict[str, pd.Series] = {}
    free = [column for column in cells if column not in rows.roles or column in columns.columns]
    for name, pair in sided_pairs(free).items():
        if pair["left"] in columns.columns or cells[pair["left"]].map(is_path).any():
            rows.names_both_eyes = True
            rows.roles = dict.fromkeys(pair.values(), "file names") | rows.roles
        else:
            merged[name] = own_eye(cells, pair, sides)
            rows.paired |= dict.fromkeys(pair.values(), name)
    cells = cells.drop(columns=list(rows.paired))
    if len(columns.columns) > 1 or columns.are_patients:
        # A column for one eye says nothing of the other.
        for column, side in lone_sides(each for each in cells if each not in rows.roles).items():
            cells[column], rows.paired[column] = (
                cells[column].where(sides == side, FILLER),
                column,
            )
    # A column that has the pair's name already is the patient's, not the eye's.
    rows.cells = cells.rename(columns={name: f"patient {name}" for name in merged}).assign(**merged)


def read_rows(
    source: Sheet, files: pd.DataFrame, settings: ReadingSettings, suffix: str = ""
) -> Rows:
    """`files` comes from `describe_files`. With several sheets, `suffix` follows each row's number."""
    files = _files_in(files, source.folder, settings.images)
    names, of_patient = ImageNames(list(files.index)), files_of_patients(files)
    sheet = _named_columns(read_cells(source.sheet, source.worksheet or settings.worksheet), names)
    if sheet.empty:
        raise UserError(f"{Path(source.sheet).name} has no rows under its header.")
    sheet.index = sheet.index.astype(str) + suffix
    ignored = set(map(plain, listed(settings.ignore_columns)))
    roles = {column: "ignored" for column in sheet if plain(column) in ignored}
    if label_studio.is_export(sheet):
        roles |= dict.fromkeys(label_studio.bookkeeping(sheet), "Label Studio's own")

    # With several sheets, `image_column` need not fit each.
    fits = set(map(plain, listed(settings.image_column))) <= set(map(plain, sheet))
    named = settings.image_column if fits or not suffix else None
    usable = sheet.drop(columns=list(roles))
    images = find_image_columns(usable, names, of_patient, named, settings.group_column)
    find = of_patient if images.are_patients else names.matches
    links, problems = link_rows(sheet, images.columns, find, images.are_patients)
    _require_one_folder(problems, files.index, settings)
    roles |= dict.fromkeys(images.columns, "image names")

    facts = fact_columns(sheet, list(roles), settings)
    if images.are_patients:
        facts.setdefault("patient_id", images.columns[0])
    roles |= {column: _ROLES.get(fact, f"the {fact}") for fact, column in facts.items()}
    links, unplaced = _with_sides(links.join(read_facts(sheet, facts), on="row"), files, images)
    if source.part:
        links["split"] = PARTS[source.part]

    rows = Rows(sheet.loc[links.row].set_axis(links.index), links, roles)
    rows.names_both_eyes, rows.problems = images.are_patients, problems + unplaced
    rows.guessed = {FACTS[fact]: column for fact, column in facts.items()}
    rows.guessed["image_column"] = images.columns if len(images.columns) > 1 else images.columns[0]
    _give_each_eye_its_own(rows, images)
    return rows
