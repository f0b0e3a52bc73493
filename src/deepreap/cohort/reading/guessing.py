"""Guess a sheet's targets, when no setting names them. A doubt stops the reading."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from deepreap.cohort.identifiers import is_named_as_id
from deepreap.cohort.reading.facts import PARTS
from deepreap.cohort.reading.scales import natural_order
from deepreap.cohort.reading.values import (
    USUAL_TOP_GRADE,
    Column,
    is_yes_no,
    require_no_hidden_codes,
    require_no_stray_cell,
    whole_numbers,
)
from deepreap.io.cells import answers, numeric_share, plain, words
from deepreap.settings.writing import doubt

# Facts that are often coded as small numbers, and are not what a photograph is graded for.
_BACKGROUND = re.compile(
    r"((patient|exam|image|is) )?(sex|gender|male|female|eye|side|laterality|left|right|age|site|"
    r"clinic|hospital|cent(er|re)|department|camera|device|field|view|split|fold|set|train|test|visit|"
    r"annotator|grader|reader|rater|batch|date|year|notes?|comments?|remarks?|name|id|index|row|no|#|"
    r"unnamed \d+)( (id|no|number|name|#))?"
)
QUALITY = re.compile(
    r"\b(quality|clarity|art[ie]facts?|focus|illumination|field definition|image field|"
    r"(un)?usable|(un)?readable|(in)?adequate|blur(ry|red)?|(good|bad|poor) (image|photo))\b"
)
NAMES_COLUMN = re.compile(
    r"labels?|diagnos[ie]s|findings?|class(es)?|category|diseases?|tags?|conditions?|choices?"
)
_GRADE_WORDS = {"grade", "grading", "level", "stage", "severity", "icdr", "risk"}
_BESIDE_GRADE_WORDS = {"dr", "retinopathy", "diabetic", "dme", "macular", "edema", "oedema", "amd"}
_BESIDE_GRADE_WORDS |= {"glaucoma", "cataract", "of", "adjudicated", "final", "eye", "patient"}


class Guess(NamedTuple):
    findings: list[str]
    names: list[str]
    grades: list[str]
    classes: list[str]
    # Why a column that might have been a target is not.
    passed_over: dict[str, str]


def is_background(name: str) -> bool:
    """Whether a column is known by its name to hold neither a target nor a patient."""
    return bool(_BACKGROUND.fullmatch(words(name)) or QUALITY.search(words(name)))


def _is_named_as_grade(name: str) -> bool:
    own = set(words(name).split())
    return bool(own & _GRADE_WORDS) and own <= _GRADE_WORDS | _BESIDE_GRADE_WORDS


def _is_on_a_scale(stated: pd.Series) -> bool:
    if scale := whole_numbers(stated):
        # A few rows' ages or counters are no scale: its values start low, and repeat.
        return scale[0] <= 1 and 1 < len(scale) <= max(3, min(8, len(stated) - 1))
    distinct = list(dict.fromkeys(map(plain, stated.unique())))
    return numeric_share(stated) < 0.5 and 2 < len(distinct) <= 8 and bool(natural_order(distinct))


def _is_a_split(stated: pd.Series) -> bool:
    return len(stated) > 0 and set(map(plain, stated.unique())) <= set(PARTS)


def _is_mostly_yes_no(stated: pd.Series) -> bool:
    """Such as 0 and 1, with 0.5 for a doubt."""
    read = answers(stated)
    return read.nunique() == 2 and read.notna().mean() > 0.5 and stated.nunique() <= 4


def looks_like(column: Column) -> str | None:
    """What an unused column might be, and the setting that would use it."""
    name, stated = words(column.name), column.stated
    if QUALITY.search(name):
        return "it looks like image quality; see `quality_column`"
    if _is_a_split(stated):
        return "it looks like a split; see `split_column`"
    if not is_background(name) and len(stated) and not is_yes_no(stated) and _is_on_a_scale(stated):
        return "it looks like a grade; see `grade_columns`"
    if not is_background(name) and stated.nunique() == 2 < len(stated) and not is_yes_no(stated):
        rule = f"{column.name} == {stated.iloc[0]}"
        return f"if it is a finding, `label_columns` takes a rule such as '{rule}'"
    return None


def sums_up_the_others(labels: pd.DataFrame) -> list[str]:
    """Columns that only say 'some other column is positive'."""
    positive = labels.eq(1).to_numpy()
    found = []
    for index, name in enumerate(labels):
        own, others = positive[:, index], np.delete(positive, index, 1)
        # A column for 'normal' is its mirror image, and no part of the sum.
        findings = others[:, (others == own[:, None]).any(0)]
        differs = (findings.any(1) != own).sum()
        is_the_widest = (findings.sum(0) < own.sum()).all()
        if is_the_widest and findings.any(0).sum() >= 2 and differs <= 0.005 * own.sum():
            found.append(name)
    return found


def _unclear(name: str, cause: str) -> Exception:
    return doubt(
        cause,
        {
            "If it is a grade": {"grade_columns": [name]},
            "If it has one class for each image": {"class_column": name},
            "If it names findings": {"label_columns": [name]},
            "For a finding from a grade": {"label_columns": [f"{name} >= 2"]},
            "To pass over it": {"ignore_columns": [name]},
        },
    )


def _sort_column(column: Column, guess: Guess) -> bool:
    """Add a column to the list of its kind. Return False if it is of none."""
    name, stated, scale = column.name, column.stated, whole_numbers(column.stated)
    is_named_as_grade = _is_named_as_grade(name)
    if scale and not set(scale) <= {0, 1} and NAMES_COLUMN.fullmatch(words(name)):
        # Nothing says that these numbers are in order, and as classes they are read rightly either way.
        guess.classes.append(name)
    elif is_named_as_grade and (not set(scale) <= {0, 1} if scale else _is_on_a_scale(stated)):
        require_no_hidden_codes(column)
        if scale and scale[-1] > USUAL_TOP_GRADE and not column.has_codes:
            raise _unclear(name, f"Column {name!r} holds {scale}, which is no usual scale.")
        guess.grades.append(name)
    elif is_yes_no(stated):
        guess.findings.append(name)
    elif NAMES_COLUMN.fullmatch(words(name)) or stated.str.startswith('{"choices"').any():
        guess.names.append(name)
    elif is_named_as_grade or _is_on_a_scale(stated) or _is_mostly_yes_no(stated):
        require_no_stray_cell(column)
        require_no_hidden_codes(column)
        raise _unclear(
            name, f"Column {name!r} holds {sorted(stated.unique())[:8]}, so it may be a grade."
        )
    else:
        return False
    return True


def _require_no_rivals(guess: Guess) -> None:
    if (guess.findings and guess.names) or len(guess.names) > 1:
        raise doubt(
            f"The labels could be in the columns {guess.findings + guess.names}, which are of different "
            "kinds, so `label_columns` must say.",
            {
                f"For {own}": {"label_columns": own}
                for own in [guess.findings, *([n] for n in guess.names)]
                if own
            },
        )
    cores = pd.Series({name: words(name).replace("patient", "").strip() for name in guess.grades})
    if rivals := list(cores.index[cores.duplicated(keep=False)]):
        raise doubt(
            f"The columns {rivals} give one grade by eye and by patient.",
            {f"For {name!r}": {"grade_columns": [name]} for name in rivals},
        )


def guess_targets(columns: Sequence[Column]) -> Guess:
    """Among the columns that have no other role."""
    guess, empty, unexplained = Guess([], [], [], [], {}), [], []
    for column in columns:
        if is_background(column.name) or is_named_as_id(column.name):
            continue
        if column.stated.empty:
            empty.append(column)
        elif not _sort_column(column, guess) and not _is_a_split(column.stated):
            unexplained.append(column.name)
    _require_no_rivals(guess)
    findings = {each.name: answers(each.stated) for each in columns if each.name in guess.findings}
    for name in sums_up_the_others(pd.DataFrame(findings)):
        guess.findings.remove(name)
        guess.passed_over[name] = "it only sums up the other labels"
    if guess.findings or guess.names or guess.grades or guess.classes:
        return guess
    if unexplained and not empty:
        raise _unclear(
            unexplained[0], f"No column of labels was found. The others are {unexplained}."
        )
    # A sheet that is still to be filled in.
    for column in empty:
        if _is_named_as_grade(column.name):
            guess.grades.append(column.name)
        else:
            (guess.names if NAMES_COLUMN.fullmatch(words(column.name)) else guess.findings).append(
                column.name
            )
    return guess
