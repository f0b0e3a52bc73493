"""What graders said of each image, and what follows from all of it.

A table of gradings has a row for each image and grader, and a column for each target. A cell holds
one of the target's values, or "ungradable", or nothing if that grader did not say. A sheet that
names no grader counts as one, whose name is empty. An adjudication is a row of the grader `RULING`.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from deepreap.cohort.store import Answer
from deepreap.cohort.targets import UNGRADABLE, Targets
from deepreap.errors import UserError

NO_GRADER = ""
RULING = "(ruling)"


def as_gradings(values: pd.DataFrame, graders: object = NO_GRADER) -> pd.DataFrame:
    """`values` is indexed by image."""
    rows = pd.DataFrame({"image": values.index, "grader": graders})
    return values.astype(object).set_axis(pd.MultiIndex.from_frame(rows)).dropna(how="all")


def finding_values(labels: pd.DataFrame) -> pd.DataFrame:
    """Labels of 1, 0 and NaN as values."""
    values = {name: column.map({0: "0", 1: "1"}) for name, column in labels.items()}
    return pd.DataFrame(values, labels.index, dtype=object)


def with_answers(
    gradings: pd.DataFrame, targets: Targets, answers: Iterable[tuple[str, Answer]]
) -> pd.DataFrame:
    """Add each image's standing answer. It replaces what that grader said of the image in a sheet."""
    rows = {
        (image, RULING if answer.kind == "ruling" else answer.grader): (
            dict.fromkeys(targets.names, UNGRADABLE) if answer.ungradable else answer.said
        )
        for image, answer in answers
    }
    if not rows:
        return gradings
    index = pd.MultiIndex.from_tuples(list(rows), names=["image", "grader"])
    added = pd.DataFrame(list(rows.values()), index, targets.names, dtype=object)
    for target in targets:
        if foreign := set(added[target.name].dropna()) - {*target.values, UNGRADABLE}:
            raise UserError(
                f"A grader gave {target.name!r} the value {min(foreign)!r}, which is no longer one of "
                f"{list(target.values)}. Put it back, or give the new scale another name."
            )
    return pd.concat([gradings[~gradings.index.isin(index)], added.dropna(how="all")])


def _is_ruling(gradings: pd.DataFrame) -> np.ndarray:
    return gradings.index.get_level_values("grader") == RULING


def opinions(gradings: pd.DataFrame) -> pd.DataFrame:
    """The graders' own rows, without the rulings."""
    return gradings[~_is_ruling(gradings)]


def _majority(values: pd.Series) -> pd.Series:
    votes = values.dropna().rename("value").reset_index().value_counts()
    leading = votes[votes == votes.groupby("image").transform("max")].reset_index()
    return leading.drop_duplicates("image", keep=False).set_index("image").value


def verdicts(gradings: pd.DataFrame) -> pd.DataFrame:
    """By image and target: the ruling, or else what most graders said, or nothing on a tie."""
    values = opinions(gradings).droplevel("grader")
    if (is_shared := values.index.duplicated(keep=False)).any():
        voted = {name: _majority(column) for name, column in values[is_shared].items()}
        values = pd.concat([values[~is_shared], pd.DataFrame(voted).astype(object)])
    rulings = gradings[_is_ruling(gradings)].droplevel("grader")
    if rulings.empty:
        return values
    # A ruling that gives any value has found the photograph gradable.
    values = values.mask(values.eq(UNGRADABLE) & values.index.isin(rulings.index)[:, None])
    return rulings.combine_first(values)[values.columns].astype(object)


def consensus(gradings: pd.DataFrame) -> pd.DataFrame:
    """Each image's value of each target, or nothing if it is unknown or ungradable."""
    values = verdicts(gradings)
    return values.mask(values.eq(UNGRADABLE))


def ungradable_images(gradings: pd.DataFrame) -> pd.Index:
    """Those of which that is the verdict on every target."""
    values = verdicts(gradings)
    return values.index[values.eq(UNGRADABLE).all(axis=1)]


def disputed(gradings: pd.DataFrame) -> pd.DataFrame:
    """The images on which graders differ and nobody has ruled, and for each target whether they do."""
    values = opinions(gradings).droplevel("grader")
    ruled = gradings[_is_ruling(gradings)].index.get_level_values("image")
    is_open = values.index.duplicated(keep=False) & ~values.index.isin(ruled)
    differs = values[is_open].groupby(level="image").nunique() > 1
    return differs[differs.any(axis=1)]
