"""Read the targets of some rows: those that the settings name, or else those that are guessed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from deepreap.cohort.gradings import finding_values
from deepreap.cohort.reading import values
from deepreap.cohort.reading.guessing import NAMES_COLUMN, QUALITY, guess_targets, looks_like
from deepreap.cohort.reading.rows import Rows
from deepreap.cohort.reading.values import Codes, Column, sort_cells
from deepreap.cohort.targets import Classes, Finding, Grade, Target, Targets
from deepreap.errors import UserError
from deepreap.io.cells import answers, find_column, is_missing, numeric_share, plain, words
from deepreap.io.limits import MAX_LABELS
from deepreap.settings.reading import ReadingSettings, Scale, listed
from deepreap.settings.writing import doubt

_MANY_BLANKS, _FEW_NEGATIVES = 5, 0.1
_GRADABLE_COLUMN = re.compile(r"\b(un|non |not |non)?grade?ab(le|ility)\b")


@dataclass
class Graded:
    """What some rows say of their images. A class or a grade may not have its values yet."""

    targets: dict[str, Target]
    values: pd.DataFrame
    is_ungradable: pd.Series
    roles: dict[str, str] = field(default_factory=dict)
    # The settings that would have given the targets that were guessed.
    guessed: dict[str, Any] = field(default_factory=dict)


def wanted_findings(settings: ReadingSettings) -> list[tuple[str | None, str]]:
    """`label_columns` as pairs of a finding's own name, if it has one, and its column or rule."""
    if isinstance(settings.label_columns, dict):
        return list(settings.label_columns.items())
    return [(None, source) for source in listed(settings.label_columns)]


def wanted_grades(settings: ReadingSettings) -> dict[str, Scale]:
    if isinstance(settings.grade_columns, dict):
        return {name: scale or Scale() for name, scale in settings.grade_columns.items()}
    return dict.fromkeys(listed(settings.grade_columns), Scale())


def codes_of(name: str, settings: ReadingSettings, paired: dict[str, str]) -> Codes:
    """A grade's own codes come before those for all columns. Its order declares that it has no others."""
    merged = {plain(column): pair for column, pair in paired.items()}
    grades = {
        plain(merged.get(plain(key), key)): own for key, own in wanted_grades(settings).items()
    }
    own = grades.get(plain(name), Scale())
    ungradable = settings.ungradable_codes if own.ungradable is None else own.ungradable
    unknown = settings.unknown_codes if own.unknown is None else own.unknown
    return Codes(ungradable or [] if own.order else ungradable, unknown)


def _require_blanks_are_unknown(column: Column, table: pd.DataFrame, is_declared: bool) -> None:
    """People often mark only what is present. `table` has the findings that were read from `column`."""
    stated = table.dropna(how="all")
    if stated.empty or not column.is_blank.any():
        return
    is_healthy = stated.loc[:, Targets.findings(stated).pathologies()].sum(axis=1) == 0
    remedies = {"If an empty cell means that the finding is absent": {"blank_means_absent": True}}
    if stated.eq(1).all(axis=None):
        amount = "no"
    elif (
        not is_declared
        and column.is_blank.sum() >= _MANY_BLANKS
        and is_healthy.mean() < _FEW_NEGATIVES
    ):
        amount = "hardly any"
        remedies["If it means that the image was not graded"] = {"blank_means_absent": False}
    else:
        return
    raise doubt(
        f"Column {column.name!r} has positive cells and empty ones, but {amount} negative ones. An "
        "empty cell is read as unknown, so the model would not learn what an eye without it looks like.",
        remedies,
    )


class _Reader:
    def __init__(self, rows: Rows, settings: ReadingSettings) -> None:
        self.rows, self.settings = rows, settings
        self.graded = Graded({}, rows.cells[[]], pd.Series(False, rows.cells.index))
        self._values: dict[str, pd.Series] = {}
        self._sources: dict[str, str] = {}

    def find(self, name: str, setting: str) -> str:
        """Either column of a pair for the two eyes stands for the pair."""
        found = find_column(dict.fromkeys([*self.rows.cells, *self.rows.paired]), name, setting)
        return self.rows.paired.get(found, found)

    def column(self, name: str) -> Column:
        return sort_cells(self.rows.cells[name], codes_of(name, self.settings, self.rows.paired))

    def _add(self, target: Target, found: pd.Series, column: Column, role: str) -> None:
        if target.name == "image" or target.name in self._values or len(self._values) >= MAX_LABELS:
            raise UserError(
                f"There may be at most {MAX_LABELS} targets, each named once and none 'image'. That "
                f"fails at {target.name!r}: check `label_columns`."
            )
        self.graded.targets[target.name], self._values[target.name] = target, found
        self._sources[target.name] = column.name
        self.graded.is_ungradable |= column.is_ungradable
        self.graded.roles.setdefault(column.name, role)

    def _blank_is_absent(self, column: Column) -> bool:
        setting = self.settings.blank_means_absent
        if isinstance(setting, bool):
            return setting
        return column.name in (self.find(name, "blank_means_absent") for name in listed(setting))

    def add_findings(self, own_name: str | None, source: str) -> None:
        known = map(plain, [*self.rows.cells, *self.rows.paired])
        rule = None if plain(source) in known else values.RULE.fullmatch(source)
        column = self.column(self.find(rule[1] if rule else source, "label_columns"))
        is_to_fill = column.stated.empty and not NAMES_COLUMN.fullmatch(words(column.name))
        if rule:
            table, role = (
                values.by_rule(column, rule[2], rule[3]).to_frame(source),
                f"a finding, by the rule {source}",
            )
        elif values.is_yes_no(column.stated) or numeric_share(column.stated) > 0.9 or is_to_fill:
            if self.graded.roles.get(column.name) == "a finding" and not own_name:
                return  # Both columns of a pair were named.
            table, role = values.yes_no(column).to_frame(column.name), "a finding"
        else:
            table = values.named_findings(column)
            role = f"names of {table.shape[1]} findings"
            self.graded.roles[column.name] = role
        table = table.reindex(column.is_blank.index)
        if self._blank_is_absent(column):
            table[column.is_blank] = 0.0
        else:
            _require_blanks_are_unknown(column, table, self.settings.blank_means_absent is not None)
        for name, found in finding_values(table).items():
            self._add(
                Finding(own_name if own_name and table.shape[1] == 1 else name), found, column, role
            )

    def add_single(
        self, kind: type[Classes], name: str, order: Sequence[str] | None = None, **fields: Any
    ) -> None:
        column = self.column(name)
        if not order:
            values.require_no_stray_cell(column)
        if kind is Grade:
            values.require_no_hidden_codes(column)
        if not isinstance(self.graded.targets.get(name), kind):
            self._add(
                kind(name, tuple(order or ()), **fields),
                values.single_values(column),
                column,
                f"a {kind.kind}",
            )

    def add_gradability(self, name: str, says_ungradable: bool) -> None:
        cells = self.rows.cells[name].fillna("")
        is_ungradable = cells.map(plain).str.fullmatch(values.UNGRADABLE_WORDS)
        is_gradable = cells.str.fullmatch("grade?able", case=False)
        unclear = cells[~is_ungradable & ~is_gradable & answers(cells).isna() & ~is_missing(cells)]
        if len(unclear):
            raise doubt(
                f"Column {name!r}, row {unclear.index[0]}: {unclear.iloc[0]!r} does not say whether the "
                "image can be graded. Write yes or no.",
                {"To pass over the column": {"ignore_columns": [name]}},
            )
        self.graded.is_ungradable |= is_ungradable | (answers(cells) == says_ungradable)
        self.graded.roles[name] = "marks ungradable images"

    def add_guessed(self, free: Sequence[str]) -> None:
        guess = guess_targets([self.column(name) for name in free])
        for name in guess.grades:
            self.add_single(Grade, name)
        for name in guess.classes:
            self.graded.roles[name] = (
                "a class; if its numbers are in order, name it in `grade_columns`"
            )
            self.add_single(Classes, name)
        for name in guess.findings + guess.names:
            self.add_findings(None, name)
        self.graded.roles |= {name: f"not used: {why}" for name, why in guess.passed_over.items()}
        if len(guess.classes) < 2:
            named: dict[str, Any] = {
                "label_columns": guess.findings + guess.names,
                "grade_columns": guess.grades,
                "class_column": next(iter(guess.classes), None),
            }
            self.graded.guessed = {key: value for key, value in named.items() if value}

    def _is_the_patients(self, column: str) -> bool:
        """Whether a column says nothing of either eye, by its name or by the sheet's layout."""
        links = self.rows.links
        patients = links.patient_id.fillna(links.row)
        is_suspect = self.rows.names_both_eyes or "patient" in words(column).split()
        has_both_eyes = links.side.groupby(patients).nunique().max() > 1
        if column in self.rows.paired.values() or not (is_suspect and has_both_eyes):
            return False
        # In a row for each eye, it is still the patient's if the eyes never differ in it.
        is_shared = links.side.groupby(links.row).nunique().max() > 1
        return is_shared or self.rows.cells[column].groupby(patients).nunique().max() == 1

    def mark_patient_labels(self) -> None:
        targets, setting = self.graded.targets, self.settings.patient_labels
        if setting is None:
            columns = set(filter(self._is_the_patients, set(self._sources.values())))
            names = [name for name in targets if self._sources[name] in columns]
        else:
            names = [find_column(targets, name, "patient_labels") for name in listed(setting)]
        targets |= {name: replace(targets[name], by_patient=True) for name in names}

    def finished(self) -> Graded:
        index = self.rows.cells.index
        found = {name: each.astype(object).reindex(index) for name, each in self._values.items()}
        return replace(self.graded, values=pd.DataFrame(found, index))


def read_targets(rows: Rows, settings: ReadingSettings) -> Graded:
    reader = _Reader(rows, settings)
    for name, scale in wanted_grades(settings).items():
        reader.add_single(
            Grade, reader.find(name, "grade_columns"), scale.order, refer_from=scale.refer_from
        )
    if settings.class_column:
        reader.add_single(Classes, reader.find(settings.class_column, "class_column"))
    for own_name, source in wanted_findings(settings):
        reader.add_findings(own_name, source)

    def free() -> list[str]:
        return [
            name
            for name in rows.cells
            if name not in rows.roles and name not in reader.graded.roles
        ]

    for name in free():
        if gradable := _GRADABLE_COLUMN.search(words(name)):
            reader.add_gradability(name, says_ungradable=bool(gradable[1]))
        elif QUALITY.search(words(name)):
            reader.graded.is_ungradable |= sort_cells(
                rows.cells[name].fillna(""), Codes()
            ).is_ungradable
    if not (settings.label_columns or settings.grade_columns or settings.class_column):
        reader.add_guessed(free())
    reader.mark_patient_labels()
    for name in free():
        hint = looks_like(sort_cells(rows.cells[name].fillna(""), Codes()))
        reader.graded.roles[name] = f"not used: {hint}" if hint else "not used"
    return reader.finished()
