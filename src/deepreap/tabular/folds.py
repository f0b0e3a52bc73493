"""Cross-validation folds that keep identical rows, and the rows of one patient, together."""

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

from deepreap.cohort.groups import join_groups
from deepreap.errors import UserError


def row_groups(x: np.ndarray, patients: np.ndarray | None = None) -> np.ndarray:
    identical = pd.util.hash_pandas_object(pd.DataFrame(x), index=False).to_numpy()
    return join_groups([identical] if patients is None else [identical, patients])


def assign_folds(y: np.ndarray, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    folds = np.empty(len(y), int)
    splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
    for fold, (_, held_out) in enumerate(splitter.split(y, y, groups)):
        folds[held_out] = fold
    return folds


def outer_folds(y: np.ndarray, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    fewest = min(len(np.unique(groups[y == value])) for value in (0, 1))
    # Each outer fold needs both classes, and so does each inner fold of what is left.
    if fewest < max(count, 10):
        raise UserError(
            f"Too few rows: the rarer class has {fewest} distinct rows or patients. It needs at "
            f"least 10, and one for each of the {count} `table_study.folds`."
        )
    return assign_folds(y, groups, count, seed)
