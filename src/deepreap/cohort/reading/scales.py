"""Settle which values a grade or a class has, and in which order."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from deepreap.cohort.identifiers import id_key
from deepreap.cohort.reading.values import USUAL_TOP_GRADE, whole_numbers
from deepreap.cohort.targets import Classes, Grade
from deepreap.errors import UserError
from deepreap.io.cells import is_number, words
from deepreap.io.limits import MAX_LABELS
from deepreap.settings.writing import doubt

_SEVERITIES = (
    "no|none|normal|absent|no apparent",
    "mild",
    "moderate",
    "severe",
    "proliferative|proliferate|pdr",
)
_DISEASE = r"( (dr|npdr|retinopathy|diabetic retinopathy))?"


def natural_order(values: Sequence[str]) -> list[str] | None:
    """From the mildest up, for numbers, for codes such as R0 to R3, and for words of severity."""
    if all(map(is_number, values)):
        return sorted(values, key=lambda value: float(value.replace(",", ".")))
    coded = [re.fullmatch(r"([a-z ]*?) ?(\d+)( .*)?", words(value)) for value in values]
    ranks = {value: int(code[2]) for value, code in zip(values, coded, strict=True) if code}
    if len({code and code[1] for code in coded}) > 1 or not ranks:
        ranks = {
            value: rank
            for value in values
            for rank, names in enumerate(_SEVERITIES)
            if re.fullmatch(f"({names}){_DISEASE}", words(value))
        }
    return sorted(ranks, key=ranks.__getitem__) if len(set(ranks.values())) == len(values) else None


def _grade_values(name: str, found: pd.Series) -> list[str]:
    scale = whole_numbers(found)
    if found.empty or (scale and len(scale) == 1 and 0 <= scale[0] <= USUAL_TOP_GRADE):
        # Grading has hardly begun.
        return list(map(str, range(USUAL_TOP_GRADE + 1)))
    if scale and scale[-1] - scale[0] <= 2 * USUAL_TOP_GRADE:
        # A grade that nobody has yet still lies between its neighbours.
        return list(map(str, range(scale[0], scale[-1] + 1)))
    distinct = list(found.unique())
    if order := natural_order(distinct):
        return order
    raise doubt(
        f"The order of the grades in {name!r} is not known.",
        {"With the mildest first": {"grade_columns": {name: {"order": distinct[:12]}}}},
    )


def settled(target: Classes, found: pd.Series) -> tuple[Classes, pd.Series]:
    """The target with its values, if it was given none, and `found` in their spelling."""
    stated = found.dropna()
    stated = stated.groupby(stated.map(id_key)).transform("first")
    if stated.nunique() > MAX_LABELS:
        raise UserError(
            f"{target.name!r} has more than the limit of {MAX_LABELS} different values."
        )
    if not target.values:
        distinct = sorted(stated.unique())
        is_grade = isinstance(target, Grade)
        values = (
            _grade_values(target.name, stated) if is_grade else natural_order(distinct) or distinct
        )
        target = replace(target, values=tuple(values))
    spellings = {id_key(value): value for value in target.values}
    if isinstance(target, Grade) and target.refer_from is not None:
        if (refer_from := spellings.get(id_key(target.refer_from))) not in target.values[1:]:
            raise UserError(
                f"`refer_from` of {target.name!r} must be one of {list(target.values[1:])}. If "
                f"no image has {target.refer_from!r} yet, give the grade's `order`."
            )
        target = replace(target, refer_from=refer_from)
    spelled = stated.map(id_key).map(spellings)
    if len(foreign := stated[spelled.isna()]):
        raise doubt(
            f"Column {target.name!r}, row {foreign.index[0]}: {foreign.iloc[0]!r} is not one of "
            f"{list(target.values)}. Mend the cell, or add it to the order.",
            {"If it means ungradable": {"ungradable_codes": [foreign.iloc[0]]}},
        )
    return target, spelled.astype(object).reindex(found.index)
