"""Join a label sheet to the image files: one record per file, and every problem found on the way."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from deepreap.cohort.image_names import ImageNames
from deepreap.cohort.label_columns import read_labels, requested
from deepreap.cohort.sides import eye_row, row_for_each_eye, side_of
from deepreap.errors import UserError
from deepreap.io.listing import SHEET_ENDINGS, files_under
from deepreap.io.sheets import (
    PATIENT_COLUMN,
    find_column,
    is_missing,
    plain,
    read_cells,
    with_header,
)
from deepreap.settings.reading import ReadingSettings

FACTS = {"patient": "group_column", "site": "site_column", "split": "split_column"}
_PARTS = dict.fromkeys(("train", "training", "val", "valid", "validation", "dev"), "train")
_PARTS |= dict.fromkeys(("test", "testing", "holdout"), "test")


@dataclass
class SheetTables:
    """The three tables are indexed by file, and have a row for every image."""

    photographs: pd.DataFrame  # image, patient, site, split, row, ungradable
    labels: pd.DataFrame
    subgroups: pd.DataFrame
    columns: dict[str, str] = field(default_factory=dict)
    problems: list[dict[str, str]] = field(default_factory=list)


def find_sheet(folder: Path) -> Path | None:
    """The one label sheet in a folder of images, if it has any."""
    sheets = [name for name in files_under(folder, SHEET_ENDINGS) if "submission" not in name]
    if len(sheets) > 1:
        raise UserError(f"The images come with several sheets, {sheets}. Set `labels` to one.")
    return folder / sheets[0] if sheets else None


def _image_columns(sheet: pd.DataFrame, names: ImageNames, setting: Any) -> list[str]:
    if setting is not None:
        return [find_column(sheet, name, "image_column") for _, name in requested(setting)]
    sample = sheet.iloc[:: len(sheet) // 300 + 1]
    found = {c: [names.matches(cell) for cell in sample[c] if cell] for c in sheet}
    distinct = {c: len({tuple(files) for files in found[c] if files}) for c in sheet}
    most = max(distinct.values())
    if most == 0:
        raise UserError(
            f"No column of the sheet names any of the image files. Its columns are {list(sheet)}. "
            "Check `images` and `labels`, and that the sheet has a header row."
        )
    likely = [c for c in sheet if distinct[c] > 0.6 * most]
    # A name with its file ending is surer than a bare number, which any count or id could match.
    likely = [c for c in likely if not sheet[c].str.fullmatch(r"[\d.]*").all()] or likely
    sided = [c for c in sheet if side_of(c) and distinct[c] > 0.2 * most]
    if sorted(map(str, map(side_of, sided))) == ["left", "right"] and set(likely) <= set(sided):
        return sided
    best = [c for c in likely if distinct[c] == most]
    if len(likely) > 1 and (
        any(found[c] != found[best[0]] for c in best) or sheet[best[0]].duplicated().any()
    ):
        raise UserError(f"The images could be named by any of {likely}. Set `image_column`.")
    return [min(best, key=lambda c: sheet[c].str.len().sum())]


def _patient_column(sheet: pd.DataFrame, image_columns: Sequence[str]) -> str | None:
    for column in sheet:
        is_repeated_id = plain(column) == "id" and sheet[column].duplicated().any()
        if PATIENT_COLUMN.fullmatch(plain(column)) or (
            is_repeated_id and column not in image_columns
        ):
            return column
    return None


def _facts(sheet: pd.DataFrame, columns: Mapping[str, str]) -> pd.DataFrame:
    facts = pd.DataFrame(index=sheet.index, columns=list(FACTS), dtype=object)
    for fact, column in columns.items():
        facts[fact] = one_spelling(sheet[column])
    parts = facts.split.dropna().map(lambda part: _PARTS.get(plain(part)))
    if parts.isna().any():
        row = parts.index[parts.isna()][0]
        if plain(facts.split[row]) not in ("unlabelled", "unlabeled"):
            raise UserError(
                f"`split_column`, row {row}: {facts.split[row]!r} is not train or test."
            )
    return facts.assign(split=parts)


def one_spelling(cells: pd.Series) -> pd.Series:
    """Give values that differ in case, spacing or a trailing `.0` the spelling that comes first."""
    cells = cells[~is_missing(cells)].str.replace(r"^(\d+)\.0+$", r"\1", regex=True)
    return cells.groupby(cells.map(plain)).transform("first")


def _link(
    sheet: pd.DataFrame, columns: Sequence[str], names: ImageNames, problems: list[dict[str, str]]
) -> pd.DataFrame:
    """One line for each file that a row names. `key` is its row in `row_for_each_eye`."""
    links = []
    for row, *cells in sheet[list(columns)].itertuples():
        found = {cell: names.matches(cell) for cell in cells if cell}
        if not found:
            problems.append({"kind": "missing", "text": f"row {row} names no image"})
        for name, files in found.items():
            if len(files) == 1:
                key = eye_row(row, columns[cells.index(name)]) if len(columns) > 1 else row
                links.append((row, key, name, files[0]))
            elif files:
                text = f"row {row}: {name!r} could be any of {files}; add its folder or ending"
                problems.append({"kind": "missing", "text": text})
            else:
                # A patient may well have a photograph of one eye only.
                kind = "no fellow eye" if any(found.values()) else "missing"
                problems.append({"kind": kind, "text": f"row {row}: there is no file for {name!r}"})
    return pd.DataFrame(links, columns=["row", "key", "image", "file"])


def _conflicts(links: pd.DataFrame, values: pd.DataFrame) -> list[dict[str, str]]:
    repeats = links[links.file.duplicated(keep=False)]
    differing = values.loc[repeats.key].groupby(repeats.file.to_numpy()).nunique() > 1
    problems = []
    for file, differs in differing[differing.any(axis=1)].iterrows():
        rows = repeats.row[repeats.file == file].tolist()
        text = f"rows {rows} disagree about {file} in {list(differs.index[differs])}"
        problems.append({"kind": "conflicting", "file": file, "text": text})
    return problems


def _patients_from_names(files: Sequence[str], pattern: str) -> list[str | None]:
    try:
        found = [
            re.search(pattern, PurePosixPath(file).name) or re.search(pattern, file)
            for file in files
        ]
    except re.error as error:
        raise UserError(f"`patient_pattern` is not a regular expression: {error}.") from None
    return [match[min(1, match.re.groups)] if match else None for match in found]


def unlabelled(files: Sequence[str], settings: ReadingSettings) -> SheetTables:
    """Files with no sheet."""
    names = ImageNames(files)
    photographs = pd.DataFrame(index=pd.Index(files, name="file"), columns=[*FACTS, "row"])
    photographs.insert(0, "image", [names.short_name(file) for file in files])
    pattern = settings.patient_pattern
    photographs["patient_in_name"] = _patients_from_names(files, pattern) if pattern else None
    wanted = [name or source for name, source in requested(settings.label_columns)]
    labels = pd.DataFrame(index=photographs.index, columns=wanted, dtype=float)
    return SheetTables(photographs.assign(ungradable=False), labels, labels[[]])


def read_label_sheet(path: Path, files: Sequence[str], settings: ReadingSettings) -> SheetTables:
    sheet = with_header(read_cells(path, settings.worksheet))
    if sheet.empty:
        raise UserError(f"{path.name} has no rows under its header.")
    names = ImageNames(files)
    image_columns = _image_columns(sheet, names, settings.image_column)
    reading = unlabelled(files, settings)
    links = _link(sheet, image_columns, names, reading.problems)
    patient_column = _patient_column(sheet, image_columns)
    if len(image_columns) > 1:
        sheet = row_for_each_eye(sheet, image_columns)
    fact_columns = {
        fact: find_column(sheet, getattr(settings, key), key)
        for fact, key in FACTS.items()
        if getattr(settings, key) is not None
    }
    if "patient" not in fact_columns and patient_column:
        fact_columns["patient"] = patient_column
    subgroups = [
        find_column(sheet, c, "subgroup_columns") for _, c in requested(settings.subgroup_columns)
    ]
    roles = dict.fromkeys(subgroups, "a subgroup") | {
        c: f"the {fact}" for fact, c in fact_columns.items()
    }
    roles |= dict.fromkeys(image_columns, "image names")
    free = [column for column in sheet if column not in roles]
    labels, ungradable, notes = read_labels(sheet, settings.label_columns, free)
    facts = _facts(sheet, fact_columns)

    reading.columns = dict.fromkeys(sheet, "not used") | roles | notes
    reading.problems += _conflicts(links, pd.concat([labels, facts], axis=1))

    def per_file(table: pd.DataFrame) -> pd.DataFrame:
        return (
            table.reindex(links.key)
            .groupby(links.file.to_numpy())
            .first()
            .reindex(reading.photographs.index)
        )

    named = links.groupby("file").first()
    reading.photographs[list(FACTS)] = per_file(facts)
    reading.photographs["row"] = named.row
    reading.photographs.loc[named.index, "image"] = named.image
    reading.photographs.loc[links.file[ungradable.loc[links.key].to_numpy()], "ungradable"] = True
    # A file with no row must not take the name that the sheet gives to another.
    clash = reading.photographs.image.duplicated(keep=False) & reading.photographs.row.isna()
    reading.photographs.loc[clash, "image"] = reading.photographs.index[clash]
    reading.labels = per_file(labels)
    reading.subgroups = per_file(
        pd.DataFrame({c: one_spelling(sheet[c]) for c in subgroups}, sheet.index)
    )
    return reading


def describe(reading: SheetTables) -> str:
    lines = [
        f"Column {name!r}: {role}." for name, role in reading.columns.items() if role != "a label"
    ]
    labelled = reading.labels.dropna(how="all")
    for name, values in labelled.items():
        counts = f"{values.eq(1).sum()} positive, {values.eq(0).sum()} negative"
        lines.append(f"Label {name!r}: {counts}, {values.isna().sum()} unknown.")
    if missing := sum("file" not in problem for problem in reading.problems):
        lines.append(f"{missing} names in the sheet have no file.")
    if patients := reading.photographs.patient_in_name.nunique():
        lines.append(f"File names give {patients} patients, by `patient_pattern`.")
    return "\n".join([*lines, f"{len(labelled)} of {len(reading.labels)} images have labels."])
