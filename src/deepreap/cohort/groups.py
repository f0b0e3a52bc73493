"""Join rows into groups that must stay on one side of every split."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components


def join_groups(keys: Sequence[np.ndarray], pairs: np.ndarray | None = None) -> np.ndarray:
    """Number the groups of rows that share a value of any key, or that are chained by `pairs`.

    A missing value joins nothing.
    """
    links = [np.zeros((0, 2), int) if pairs is None else pairs]
    for key in keys:
        codes = pd.factorize(key)[0]
        rows = np.flatnonzero(codes >= 0)
        first = rows[np.unique(codes[rows], return_index=True)[1]]
        links.append(np.column_stack([rows, first[codes[rows]]]))
    edges = np.vstack(links).T
    graph = sparse.coo_array((np.ones(edges.shape[1]), edges), shape=(len(keys[0]),) * 2)
    return connected_components(graph, directed=False)[1]


def eyes_and_groups(rows: int, eyes: Any, groups: Any) -> tuple[np.ndarray, np.ndarray]:
    """Number a user's own names for eyes and for patients. Either may be None. An eye is in one group."""
    keys = [np.arange(rows) if key is None else pd.Series(key).to_numpy() for key in (eyes, groups)]
    if any(len(key) != rows for key in keys):
        raise ValueError(f"`eyes` and `groups` must each have a value for all {rows} rows.")
    return join_groups(keys[:1]), join_groups(keys)
