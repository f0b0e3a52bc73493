"""Find the photographs that show one eye, from their keypoints alone.

Keypoints vote for the photograph that holds their nearest look-alike. The pairs with most votes
are then tested: they show one eye if enough keypoints agree on one shift, turn and zoom.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from scipy import sparse
from sklearn.cluster import MiniBatchKMeans
from threadpoolctl import threadpool_limits

from deepreap.cohort.keypoints import DESCRIPTOR, POSITION
from deepreap.progress import progress

CANDIDATES = 12
# Unrelated photographs seldom pass 15, and repeats mostly have over 30.
LEAST_INLIERS = 20
# Dust on a lens matches too. It stays within this many pixels of its place, and gives fewer inliers.
_DUST_MOVES, _MOST_DUST_INLIERS = 6, 70
_NEIGHBOURS = 3
_CELL_SIZE = 3000
_SHIFT_BIN = 24


def _unit(keypoints: np.ndarray) -> np.ndarray:
    """RootSIFT: the dot product of two rows is their Hellinger similarity."""
    descriptors = keypoints[:, DESCRIPTOR].astype(np.float32)
    return np.sqrt(descriptors / np.maximum(descriptors.sum(1, keepdims=True), 1))


def agreement(first: np.ndarray, second: np.ndarray) -> tuple[int, float]:
    """How many keypoints match under one plausible movement of the camera, and how far they moved."""
    if min(len(first), len(second)) < LEAST_INLIERS:
        return 0, 0.0
    similarity = _unit(first) @ _unit(second).T
    nearest = similarity.argmax(1)
    mutual = np.flatnonzero(similarity.argmax(0)[nearest] == np.arange(len(first)))
    best = similarity[mutual, nearest[mutual]]
    similarity[mutual, nearest[mutual]] = 0
    # Lowe's test, on squared distances.
    clear = mutual[1 - best < 0.9**2 * (1 - similarity[mutual].max(1)) + 1e-6]
    if len(clear) < LEAST_INLIERS:
        return 0, 0.0
    before, after = (
        each[:, POSITION].astype(np.float32) for each in (first[clear], second[nearest[clear]])
    )
    movement, agree = cv2.estimateAffinePartial2D(
        before, after, ransacReprojThreshold=3, maxIters=500
    )
    if movement is None or not 0.6 < np.hypot(*movement[0, :2]) < 1.7:
        return 0, 0.0
    moved = np.linalg.norm(after - before, axis=1)[agree.ravel() > 0]
    return len(moved), float(np.median(moved))


def _cells(keypoints: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
    """Split rows into cells of similar descriptors, so that the search is not of all pairs."""
    if len(rows) <= _CELL_SIZE:
        return [rows]
    count = min(64, 2 * -(-len(rows) // _CELL_SIZE))
    sample = _unit(keypoints[rows[:: max(1, len(rows) // 20_000)]])
    means = MiniBatchKMeans(count, n_init=1, max_iter=10, random_state=0).fit(sample)
    chunks = np.array_split(rows, len(rows) // 100_000 + 1)
    cell = np.concatenate([means.predict(_unit(keypoints[chunk])) for chunk in chunks])
    if np.ptp(cell) == 0:
        return np.array_split(rows, count)
    return [part for each in np.unique(cell) for part in _cells(keypoints, rows[cell == each])]


def candidate_pairs(photographs: Sequence[np.ndarray], pool: ThreadPoolExecutor) -> np.ndarray:
    keypoints = np.vstack(photographs)
    owner = np.repeat(np.arange(len(photographs)), [len(each) for each in photographs])

    def look_alikes(rows: np.ndarray) -> np.ndarray:
        unit = _unit(keypoints[rows])
        similarity = unit @ unit.T
        np.fill_diagonal(similarity, -1)
        found = []
        for _ in range(_NEIGHBOURS):
            nearest = similarity.argmax(1)
            similarity[np.arange(len(rows)), nearest] = -1
            found.append(np.stack([rows, rows[nearest]]))
        return np.hstack(found)

    cells = _cells(keypoints, np.arange(len(keypoints)))
    source, target = np.hstack(list(pool.map(look_alikes, cells)))
    source, target = (side[owner[source] != owner[target]] for side in (source, target))
    # True matches between two photographs share a shift, and chance ones do not.
    shift = (
        keypoints[target, POSITION].astype(np.int16) - keypoints[source, POSITION] + 268
    ) // _SHIFT_BIN
    pair = owner[source] * len(photographs) + owner[target]
    ballots, votes = np.unique(pair * 1024 + shift[:, 0] * 32 + shift[:, 1], return_counts=True)
    voter, elected = np.divmod(ballots[votes > 1] // 1024, len(photographs))
    tally = sparse.csr_array((votes[votes > 1] ** 2, (voter, elected)), (len(photographs),) * 2)
    tally = (tally + tally.T).tocoo()
    order = np.lexsort((tally.col, -tally.data, tally.row))
    rows, columns = tally.row[order], tally.col[order]
    leading = np.arange(len(rows)) - np.searchsorted(rows, rows) < CANDIDATES
    return np.unique(np.sort(np.stack([rows, columns], 1)[leading], 1), axis=0)


def find_matches(photographs: Sequence[np.ndarray], threads: int = 1) -> np.ndarray:
    """The pairs among `photographs`, a list of keypoint arrays, that seem to show one eye.

    A row has their two positions, and then 1 if dust on the lens could explain the match.
    """
    if sum(map(len, photographs)) == 0:
        return np.zeros((0, 3), int)
    # One thread per product keeps the sums, and so the pairs, the same at any number of cores.
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        pairs = candidate_pairs(photographs, pool)
        found = pool.map(lambda pair: agreement(photographs[pair[0]], photographs[pair[1]]), pairs)
        inliers, moved = np.reshape(list(progress(found, "Matching eyes", len(pairs))), (-1, 2)).T
    could_be_dust = (moved <= _DUST_MOVES) & (inliers < _MOST_DUST_INLIERS)
    return np.column_stack([pairs, could_be_dust])[inliers >= LEAST_INLIERS]
