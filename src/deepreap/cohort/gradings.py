"""What graders said of each image, and what follows from all of it.

A table of gradings has a row for each image and grader, and a column for each target. A cell holds
one of the target's values, or "ungradable", or nothing if that grader did not say. A sheet that
names no grader counts as one, whose name is empty.
"""

import pandas as pd

NO_GRADER = ""


def as_gradings(values: pd.DataFrame, graders: object = NO_GRADER) -> pd.DataFrame:
    """`values` is indexed by image."""
    rows = pd.DataFrame({"image": values.index, "grader": graders})
    return values.astype(object).set_axis(pd.MultiIndex.from_frame(rows)).dropna(how="all")


def finding_values(labels: pd.DataFrame) -> pd.DataFrame:
    """Labels of 1, 0 and NaN as values."""
    values = {name: column.map({0: "0", 1: "1"}) for name, column in labels.items()}
    return pd.DataFrame(values, labels.index, dtype=object)


def _majority(values: pd.Series) -> pd.Series:
    votes = values.dropna().rename("value").reset_index().value_counts()
    leading = votes[votes == votes.groupby("image").transform("max")].reset_index()
    return leading.drop_duplicates("image", keep=False).set_index("image").value


def consensus(gradings: pd.DataFrame) -> pd.DataFrame:
    """Each image's value of each target: the one that most graders gave, or none on a tie."""
    values = gradings.droplevel("grader")
    is_shared = values.index.duplicated(keep=False)
    if not is_shared.any():
        return values
    voted = pd.DataFrame({name: _majority(column) for name, column in values[is_shared].items()})
    return pd.concat([values[~is_shared], voted.astype(object)])
