"""Read a sheet's label columns as 1, 0 or unknown (NaN)."""

import operator
import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from deepreap.errors import UserError
from deepreap.io.limits import MAX_LABELS
from deepreap.io.sheets import (
    answers,
    find_column,
    is_missing,
    is_number,
    numbers,
    numeric_share,
    plain,
)

LabelSetting = str | Sequence[str] | Mapping[str, str] | None

_UNGRADABLE = r"(un|non|not)[ -]?grade?able"
_RULE = re.compile(r"(.+?)\s*(>=|<=|==|!=|=|>|<)\s*(.+)")
_COMPARE = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_COMPARE |= {"==": operator.eq, "=": operator.eq, "!=": operator.ne}
# Facts about a patient or a photograph that are often coded 0 and 1, but are not findings.
_NOT_A_FINDING = re.compile(
    r"(patient |exam |image )?(sex|gender|male|female|eye|side|laterality|left|right|age|site|"
    r"clinic|camera|split|fold|train|test|quality|(un)?grade?able)"
)
_NAMES_COLUMN = re.compile(r"labels?|diagnos[ie]s|findings?|class(es)?|diseases?|tags?|conditions?")


def _given(cells: pd.Series) -> pd.Series:
    return cells[~is_missing(cells) & ~cells.str.fullmatch(_UNGRADABLE, case=False)]


def _is_grade(cells: pd.Series) -> bool:
    given = _given(cells)
    return numeric_share(given) > 0.9 and answers(given).isna().mean() > 0.05


def _is_yes_no(cells: pd.Series) -> bool:
    """Mostly answers are enough: a stray cell is then reported, and the column not lost."""
    given = _given(cells)
    read = answers(given)
    # Among other letters, N is a finding's code and not a no.
    are_codes = (
        read.isna().any()
        and read.nunique() == 1
        and given[read.notna()].str.fullmatch("[a-zA-Z]").all()
    )
    return read.notna().mean() > 0.5 and not are_codes and not _is_grade(cells)


def _yes_no(cells: pd.Series) -> pd.DataFrame:
    given = _given(cells)
    stray = given[answers(given).isna()]
    if len(stray):
        raise UserError(
            f"Column {cells.name!r}, row {stray.index[0]}: {stray.iloc[0]!r} is not 0/1, yes/no or "
            f"true/false. Mend the cell or, for a grade, set `label_columns` to a rule such as "
            f"'{cells.name} >= 2'."
        )
    return answers(cells).to_frame()


def _names(cells: pd.Series) -> pd.DataFrame:
    listed = _given(cells).str.split(r"[;,|，]", regex=True).explode().str.strip(" []'\"")
    listed = listed[listed != ""]
    if listed.empty:
        return pd.DataFrame(index=cells.index)
    keys = listed.map(plain)
    if keys.nunique() > MAX_LABELS:
        raise UserError(
            f"Column {cells.name!r} holds more than the limit of {MAX_LABELS} different names. "
            "Set `label_columns` to the columns that hold labels."
        )
    table = (pd.crosstab(keys.index, keys.to_numpy()) > 0).astype(float)
    spellings = listed.groupby(keys.to_numpy()).agg(lambda each: each.mode().iloc[0])
    # An empty list says that nothing was found; an empty cell says nothing.
    table = table.reindex(_given(cells).index, fill_value=0.0).reindex(cells.index)
    return table.rename(columns=spellings).rename_axis(index=None, columns=None)


def _rule(cells: pd.Series, sign: str, value: str) -> pd.Series:
    given = _given(cells)
    if is_number(value):
        met = _COMPARE[sign](numbers(given), float(value.replace(",", ".")))
    elif sign in ("=", "==", "!="):
        met = _COMPARE[sign](given.map(plain), plain(value.strip("'\"")))
    else:
        raise UserError(f"`label_columns`: '{sign}' needs a number after it, not {value!r}.")
    return met.astype(float).reindex(cells.index)


def _sums_up_the_others(labels: pd.DataFrame) -> list[str]:
    """Columns that only say 'some other column is positive'."""
    positive = labels.eq(1).to_numpy()
    found = []
    for index, name in enumerate(labels):
        own, others = positive[:, index], np.delete(positive, index, 1)
        # A column for 'normal' is its mirror image, and no part of the sum.
        findings = others[:, (others == own[:, None]).any(0)]
        differs = (findings.any(1) != own).sum()
        if (
            (findings.sum(0) < own.sum()).all()
            and findings.any(0).sum() >= 2
            and differs <= 0.005 * own.sum()
        ):
            found.append(name)
    return found


def _guess(sheet: pd.DataFrame, free: Sequence[str]) -> list[str]:
    free = [name for name in free if not _NOT_A_FINDING.fullmatch(plain(name))]
    yes_no = [name for name in free if _is_yes_no(sheet[name])]
    named = [name for name in free if _NAMES_COLUMN.fullmatch(plain(name)) and name not in yes_no]
    named = [name for name in named if not _is_grade(sheet[name])]
    if yes_no and named:
        raise UserError(
            f"The labels could be the columns {yes_no} or the names in {named[0]!r}. Set "
            "`label_columns` to the ones that you mean."
        )
    # A sheet that is still to be filled in has empty columns, or none.
    empty = [name for name in free if _given(sheet[name]).empty]
    if yes_no or len(named) == 1 or empty or len(free) <= 1:
        return yes_no or named or empty or free
    raise UserError(
        f"No column of 0/1 or yes/no was found among {free}. Set `label_columns` to a column of "
        "names, or to a rule for a grade such as 'DR_ICDR >= 2'."
    )


def requested(setting: LabelSetting) -> list[tuple[str | None, str]]:
    """The `label_columns` setting as pairs of a label's name, if it has one, and its source."""
    if isinstance(setting, Mapping):
        return [(str(name), str(source)) for name, source in setting.items()]
    sources = str(setting).split(",") if isinstance(setting, str | int) else setting or []
    return [(None, str(source).strip()) for source in sources]


def _read_source(sheet: pd.DataFrame, source: str) -> tuple[str, pd.DataFrame, str]:
    rule = None if plain(source) in map(plain, sheet) else _RULE.fullmatch(source)
    column = find_column(sheet, rule[1] if rule else source, "label_columns")
    cells = sheet[column]
    if rule:
        return (
            column,
            _rule(cells, rule[2], rule[3]).to_frame(source),
            f"a label, by the rule {source}",
        )
    is_blank = _given(cells).empty and not _NAMES_COLUMN.fullmatch(plain(column))
    if _is_yes_no(cells) or _is_grade(cells) or is_blank:
        return column, _yes_no(cells), "a label"
    names = _names(cells)
    return column, names, f"names of {names.shape[1]} labels"


def read_labels(
    sheet: pd.DataFrame, setting: LabelSetting, free: Sequence[str]
) -> tuple[pd.DataFrame, pd.Series, dict[str, str]]:
    """Return the labels, which rows are ungradable, and how each column was read.

    Without a setting, the labels are looked for among the columns in `free`.
    """
    parts, notes = [], {}
    for name, source in requested(setting) or [(None, column) for column in _guess(sheet, free)]:
        column, part, notes[column] = _read_source(sheet, source)
        parts.append(part.set_axis([name], axis=1) if name and part.shape[1] == 1 else part)
    labels = pd.concat([sheet[[]], *parts], axis=1)
    clash = [name for name in labels if name == "image" or list(labels).count(name) > 1]
    if clash or labels.shape[1] > MAX_LABELS:
        raise UserError(
            f"`label_columns` must give at most {MAX_LABELS} labels, each named once and none "
            f"'image'. It gives {labels.shape[1]}, and these clash: {sorted(set(clash))}."
        )
    ungradable = pd.Series(False, sheet.index)
    for column in notes:
        ungradable |= sheet[column].str.fullmatch(_UNGRADABLE, case=False)
    for column in free:
        if flag := re.fullmatch(f"({_UNGRADABLE})|grade?able", plain(column)):
            ungradable |= answers(sheet[column]) == bool(flag[1])
            notes[column] = "marks ungradable images"
        elif column not in notes and _is_grade(sheet[column]) and sheet[column].nunique() <= 8:
            notes[column] = (
                f"not used; if it is a grade, add a rule such as '{column} >= 2' to `label_columns`"
            )
    for column in _sums_up_the_others(labels):
        if setting:
            notes[column] = "a label, though it only sums up the others"
        else:
            notes[column] = "not used: it only sums up the other labels"
            labels = labels.drop(columns=column)
    return labels, ungradable, notes
