"""Gather what a quality gate learns from: a cohort's photographs, spoiled copies, and any marks."""

from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np
import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.inspection import photographs_in
from deepreap.cohort.targets import QUALITY_LEVELS
from deepreap.io.photograph import Photograph
from deepreap.models.quality import LEAST_MARKS, Looks, QualityGate
from deepreap.models.spoiling import SPOILERS, spoiled
from deepreap.seeds import generator

_MOST_COPIES, _MOST_OWN, _MOST_MARKED = 180, 600, 3000
_LEAST_COPIES = 60


def _first_by_digest(photographs: pd.DataFrame, count: int) -> pd.DataFrame:
    """A draw that changes little with the seed or with new images, so that the cache holds its copies."""
    return photographs.sort_values("digest", kind="stable").head(count)


def quality_marks(cohort: Cohort, graded: pd.Index) -> pd.DataFrame:
    """The photographs that graders judged, with `is_good`. Grading one says that it was gradable."""
    photographs, ungradable = cohort.photographs, cohort.ungradable
    is_good = pd.Series(True, graded if len(ungradable) else graded[:0])
    for _, levels in cohort.subgroups.items():
        if set(levels.dropna()) == set(QUALITY_LEVELS.values()):
            is_good = levels.dropna() == QUALITY_LEVELS[1]
    judged = photographs.loc[is_good.index].assign(is_good=is_good)
    return pd.concat([judged, ungradable.assign(is_good=False)])


def train_gate(
    cohort: Cohort, graded: pd.Index, look_at: Callable[[Sequence[Photograph]], Looks]
) -> QualityGate:
    """`cohort` is a training part, and `graded` names its images that have labels."""
    marks = quality_marks(cohort, graded)
    poor = marks.index[~marks.is_good.astype(bool)]
    fit_ones = cohort.photographs.drop(poor, errors="ignore")
    chosen = _first_by_digest(
        fit_ones if len(fit_ones) >= LEAST_MARKS else cohort.photographs, _MOST_OWN
    )
    originals = photographs_in(chosen)
    own = look_at(originals)

    rows = np.arange(np.clip(len(originals), _LEAST_COPIES, _MOST_COPIES)) % len(originals)
    copies = []
    for number, (row, spoiler) in enumerate(zip(rows, cycle(SPOILERS))):
        rng = generator(number // len(originals), originals[row].digest)
        copies.append(Photograph(f"copy {number}", spoiled(originals[row].pixels(), spoiler, rng)))
    of_copies, blurred = look_at(copies).appearance, slice(0, None, len(SPOILERS))
    gate = QualityGate.fit(own, of_copies, of_copies[blurred], own.appearance[rows[blurred]])

    if min(len(poor), len(marks) - len(poor)) < LEAST_MARKS:
        return gate
    marks = _first_by_digest(marks, _MOST_MARKED)
    patients = marks.patient.fillna(marks.digest).astype(str).to_numpy()
    return gate.with_marks(look_at(photographs_in(marks)), marks.is_good.to_numpy(bool), patients)
