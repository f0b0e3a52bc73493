"""Read one column of cells as the values of findings, of a class or of a grade."""

import json
import operator
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from deepreap.cohort.identifiers import id_key
from deepreap.errors import UserError
from deepreap.io.cells import MISSING, answers, for_each, is_number, numbers, numeric_share, plain
from deepreap.io.limits import MAX_LABELS
from deepreap.settings.writing import doubt

UNGRADABLE_WORDS = re.compile(r"(un|non|not)[ -]?grade?able")
_UNSURE = {"unsure", "uncertain", "not sure", "indeterminate"}
_TICKS = {"+", "x", "✓", "✔", "√"}
_DASHES = {"-", "−", "–"}
RULE = re.compile(r"(.+?)\s*(>=|<=|==|!=|=|>|<| contains )\s*(.+)")
_ORDER_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
# The usual scales, such as the ICDR's for retinopathy, end here.
USUAL_TOP_GRADE = 4
_MOST_GRADES = 12


class Codes(NamedTuple):
    """What a user has declared of a column's values. None means that nothing was said."""

    ungradable: Sequence[str] | None = None
    unknown: Sequence[str] | None = None


class Column(NamedTuple):
    """A column's cells, sorted into those that state something and those that do not."""

    name: str
    stated: pd.Series
    is_blank: pd.Series
    is_ungradable: pd.Series
    has_codes: bool


def _one_form(cell: str) -> str:
    """`2`, `02`, `2.0` and `2E+00` are one number, and there are several dashes."""
    if (
        is_number(cell)
        and (number := float(cell.replace(",", "."))).is_integer()
        and not re.search(r",\d{3}$", cell)
    ):
        return str(int(number))
    return "-" if cell in _DASHES else cell


def require_no_stray_cell(column: Column) -> None:
    """A spreadsheet's error, or a word in a column of numbers, is no value of its own."""
    stated = column.stated
    is_stray = stated.str.fullmatch(r"#[A-Z/0]+[!?]")
    if numeric_share(stated) > 0.8:
        is_stray |= ~for_each(stated, is_number).astype(bool) & answers(stated).isna()
    if len(stray := stated[is_stray]):
        raise doubt(
            f"Column {column.name!r}, row {stray.index[0]}: {stray.iloc[0]!r} is not like the others. "
            "Mend the cell if it is a slip.",
            {"If it means unknown": {"unknown_codes": [stray.iloc[0]]}},
        )


def sort_cells(cells: pd.Series, codes: Codes) -> Column:
    if cells.isna().any():
        raise UserError(
            f"Row {cells.index[cells.isna()][0]} has a value of {cells.name!r} for each eye, and nothing "
            "says which eye its image shows. Name a column that does in `eye_column`."
        )
    cells = for_each(cells, _one_form).astype(str)
    keys = for_each(cells, plain)
    ungradable, unknown = ({plain(_one_form(code)) for code in each or ()} for each in codes)
    is_ungradable = for_each(
        keys, lambda key: key in ungradable or bool(UNGRADABLE_WORDS.fullmatch(key))
    ).astype(bool)
    is_stated = ~is_ungradable & ~keys.isin(MISSING | _UNSURE | unknown)
    if is_stated.any() and keys[is_stated].isin(_TICKS).all():
        # Beside plus signs or ticks, a dash is a no. Elsewhere it is a gap.
        stated = keys[is_stated | (keys == "-")].map(lambda key: "0" if key == "-" else "1")
    else:
        stated = cells[is_stated]
    is_blank = keys.isin(["", "-"]) & ~cells.index.isin(stated.index)
    return Column(str(cells.name), stated.astype(str), is_blank, is_ungradable, codes != Codes())


def whole_numbers(stated: pd.Series) -> list[int] | None:
    """The different values, if they are a few whole numbers."""
    distinct = stated.unique()
    is_scale = 0 < len(distinct) <= _MOST_GRADES and all(
        re.fullmatch(r"-?\d+", each) for each in distinct
    )
    return sorted(map(int, distinct)) if is_scale else None


def is_yes_no(stated: pd.Series) -> bool:
    """Mostly answers are enough: a stray cell is then reported, and the column not lost."""
    read = answers(stated)
    # Among other letters, N is a finding's code and not a no.
    are_codes = (
        read.isna().any()
        and read.nunique() == 1
        and stated[read.notna()].str.fullmatch("[a-zA-Z]").all()
    )
    are_numbers = numeric_share(stated) > 0.9 and read.isna().mean() > 0.05
    return bool(read.notna().mean() > 0.5 and not are_codes and not are_numbers)


def require_no_hidden_codes(column: Column) -> None:
    """Sheets mark "uncertain" and "ungradable" by numbers just off the scale, such as -1, 5 or 9."""
    scale = None if column.has_codes else whole_numbers(column.stated)
    if scale and scale[0] <= 1 and (odd := [n for n in scale if not 0 <= n <= USUAL_TOP_GRADE]):
        # Counts and long scales run on, where a code stands alone.
        if sum(n > 0 for n in odd) <= 2 or scale[-1] - scale[0] >= len(scale):
            raise doubt(
                f"Column {column.name!r} holds {scale}. Sheets often use {odd} as a code, not as a grade.",
                {
                    "If that means ungradable": {"ungradable_codes": odd},
                    "If it means uncertain or unknown": {"unknown_codes": odd},
                    "If it is a grade like the others": {"ungradable_codes": []},
                },
            )


def yes_no(column: Column) -> pd.Series:
    read = answers(column.stated)
    if len(stray := column.stated[read.isna()]):
        require_no_stray_cell(column)
        require_no_hidden_codes(column)
        raise doubt(
            f"Column {column.name!r}, row {stray.index[0]}: {stray.iloc[0]!r} is not 0/1, yes/no or "
            "true/false. Mend the cell if it is a slip.",
            {
                "If the column is a grade": {"grade_columns": [column.name]},
                "For a finding from a grade": {"label_columns": [f"{column.name} >= 2"]},
                "If that value means unknown": {"unknown_codes": [stray.iloc[0]]},
            },
        )
    return read


def names_in(cell: str) -> list[str]:
    """From `DR; glaucoma`, `['D', 'G']`, or Label Studio's `{"choices": ["DR", "glaucoma"]}`."""
    with suppress(ValueError, TypeError, KeyError):
        return list(map(str, json.loads(cell)["choices"]))
    return list(filter(None, (name.strip(" []'\"") for name in re.split(r"[;,|，；]", cell))))


def named_findings(column: Column) -> pd.DataFrame:
    """A column for each name in the cells. A filled cell denies the names that it leaves out."""
    require_no_stray_cell(column)
    chosen = {
        name for cell in column.stated.unique() if cell.startswith("{") for name in names_in(cell)
    }
    # Label Studio writes a single choice bare, even one with a comma in it.
    listed = (
        for_each(column.stated, lambda cell: [cell] if cell in chosen else names_in(cell))
        .explode()
        .dropna()
    )
    keys = listed.map(plain)
    if keys.nunique() > MAX_LABELS:
        raise UserError(
            f"Column {column.name!r} holds more than the limit of {MAX_LABELS} different names. "
            "Set `label_columns` to the columns that hold labels."
        )
    spellings = listed.groupby(keys.to_numpy()).agg(lambda each: each.mode().iloc[0])
    has = {
        name: column.stated.index.isin(keys.index[keys == key]) for key, name in spellings.items()
    }
    return pd.DataFrame(has, column.stated.index, dtype=float)


def by_rule(column: Column, sign: str, wanted: str) -> pd.Series:
    """Whether each cell meets a rule such as `>= 2`, `== 2|3|4` or `contains glaucoma`."""
    choices = [choice.strip(" '\"") for choice in wanted.split("|")]
    if sign in _ORDER_SIGNS:
        if not is_number(wanted):
            raise UserError(f"`label_columns`: '{sign}' needs one number after it, not {wanted!r}.")
        require_no_hidden_codes(column)
        met = _ORDER_SIGNS[sign](
            numbers(column.stated.rename(column.name)), float(wanted.replace(",", "."))
        )
    elif sign == " contains ":
        met = for_each(
            column.stated, lambda cell: any(plain(each) in plain(cell) for each in choices)
        )
    else:
        if numeric_share(column.stated) > 0.9:
            if not all(map(is_number, choices)):
                raise UserError(
                    f"`label_columns`: {column.name!r} holds numbers, so '{sign}' needs one, or several "
                    f"such as 2|3|4, and not {wanted!r}."
                )
            require_no_hidden_codes(column)
        elif len(column.stated) and (
            absent := set(map(id_key, choices)) - set(map(id_key, column.stated.unique()))
        ):
            raise UserError(
                f"`label_columns`: no row of {column.name!r} holds {absent.pop()!r}. Check its spelling."
            )
        met = for_each(column.stated, id_key).isin(list(map(id_key, choices))) != (sign == "!=")
    if len(met) and not met.any():
        raise UserError(
            f"`label_columns`: no row meets the rule '{column.name} {sign.strip()} {wanted}'. The column "
            f"holds {list(column.stated.unique()[:8])}."
        )
    return met.astype(float)


def single_values(column: Column) -> pd.Series:
    """Of a class or a grade, with one spelling for each value."""
    values = column.stated
    if len(several := values[values.str.contains(r'^\{"choices"|;')]):
        raise doubt(
            f"Column {column.name!r}, row {several.index[0]}: {several.iloc[0]!r} is more than one value.",
            {"If an image can have several": {"label_columns": column.name}},
        )
    return values.groupby(for_each(values, plain)).transform("first")
