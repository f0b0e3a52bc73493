"""Bring sheets of any layout into one form: a row for each time that an image is named."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from deepreap.cohort.draft import Problem
from deepreap.cohort.reading.facts import FACTS, PARTS, fact_columns, read_facts
from deepreap.cohort.reading.image_names import ImageNames
from deepreap.cohort.reading.linking import (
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
    guessed: dict[str, str | list[str]] = field(default_factory=dict)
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
    ignored = [c for c in sheet if plain(c) in map(plain, listed(settings.ignore_columns))]
    roles = dict.fromkeys(ignored, "ignored")
    if label_studio.is_export(sheet):
        roles |= dict.fromkeys(label_studio.bookkeeping(sheet), "Label Studio's own")

    # With several sheets, `image_column` need not fit each.
    has_setting = not suffix or set(map(plain, listed(settings.image_column))) <= set(
        map(plain, sheet)
    )
    columns, are_patients = find_image_columns(
        sheet.drop(columns=list(roles)),
        names,
        of_patient,
        settings.image_column if has_setting else None,
        settings.group_column,
    )
    links, problems = link_rows(
        sheet, columns, of_patient if are_patients else names.matches, are_patients
    )
    _require_one_folder(problems, files.index, settings)
    of_facts = fact_columns(sheet, [*roles, *columns], settings)
    if are_patients:
        of_facts.setdefault("patient_id", columns[0])
    links = links.join(read_facts(sheet, of_facts), on="row")
    if source.part:
        links["split"] = PARTS[source.part]

    pairs = sided_pairs(column for column in sheet if column not in roles)
    side_of_column = {column: side for pair in pairs.values() for side, column in pair.items()}
    side_of_file = links.file.map(files.side)
    if are_patients and "side" in of_facts:
        # A row for each eye, with the patient's id: it is about that eye's files only.
        links = links[links.side == side_of_file]
    links["side"] = (
        links.column.map(side_of_column).astype(object).fillna(links.side).fillna(side_of_file)
    )
    is_shared = links.row.duplicated(keep=False)
    links.index = pd.Index(
        links.row.mask(is_shared, links.row + " (" + links.file + ")"), name=None
    )
    links = links[~links.index.duplicated()]

    cells = sheet.loc[links.row].set_axis(links.index)
    of_files = {
        n
        for n, pair in pairs.items()
        if pair["left"] in columns or cells[pair["left"]].map(is_path).any()
    }
    merged = {
        name: own_eye(cells, pair, links.side)
        for name, pair in pairs.items()
        if name not in of_files
    }
    paired = {column: name for name in merged for column in pairs[name].values()}
    if len(columns) > 1 or are_patients:
        # A column for one eye says nothing of the other.
        for column, side in lone_sides(
            c for c in cells if c not in side_of_column and c not in columns
        ).items():
            cells[column] = cells[column].where(links.side == side, "unknown")
            paired[column] = column
    # A column that has the pair's name already is the patient's, not the eye's.
    cells = cells.rename(columns={name: f"patient {name}" for name in merged})
    roles |= {column: "file names" for name in of_files for column in pairs[name].values()}
    roles |= dict.fromkeys(columns, "image names")
    roles |= {column: _ROLES.get(fact, f"the {fact}") for fact, column in of_facts.items()}
    guessed: dict[str, str | list[str]] = {FACTS[fact]: column for fact, column in of_facts.items()}
    guessed["image_column"] = columns if len(columns) > 1 else columns[0]
    cells = cells.drop(
        columns=[column for column, name in paired.items() if name in merged]
    ).assign(**merged)
    return Rows(cells, links, roles, paired, guessed, bool(of_files) or are_patients, problems)


def _spelling_among(column: str, own: Sequence[str], earlier: Sequence[str]) -> str:
    """An earlier sheet's name for a column. One of two names may be cut short, if no other fits."""
    same = [name for name in earlier if plain(name) == plain(column)]
    unmatched = [name for name in earlier if plain(name) not in map(plain, own)]
    cut_short = [
        name
        for name in unmatched
        if len(own) == len(earlier)
        and len(unmatched) == 1
        and min(len(name.split()), len(column.split())) > 1
        and (plain(name).startswith(plain(column)) or plain(column).startswith(plain(name)))
    ]
    return [*same, *cut_short, column][0]


def joined(sheets: Sequence[Rows]) -> Rows:
    """All sheets as one. A column that a sheet lacks is unknown there, and never blank."""
    whole = sheets[0]
    for rows in sheets[1:]:
        own, earlier = ([c for c in each.cells if c not in each.roles] for each in (rows, whole))
        cells = rows.cells.rename(columns={c: _spelling_among(c, own, earlier) for c in own})
        columns = list(dict.fromkeys([*whole.cells, *cells]))
        whole = Rows(
            pd.concat(
                each.reindex(columns=columns, fill_value="unknown") for each in (whole.cells, cells)
            ),
            pd.concat([whole.links, rows.links]),
            whole.roles | rows.roles,
            whole.paired | rows.paired,
            {
                key: value
                for key, value in whole.guessed.items()
                if rows.guessed.get(key, value) == value
            },
            whole.names_both_eyes or (rows.names_both_eyes and bool(own)),
            whole.problems + rows.problems,
        )
    return whole
