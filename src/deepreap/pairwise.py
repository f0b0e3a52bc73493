"""All work on pairs of images: exact up to EXACT_ROWS rows, and low-rank or sparse above."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from numpy.typing import DTypeLike
from scipy import linalg, sparse

EXACT_ROWS = 4000
LANDMARKS = 2048
NEIGHBOURS = 20
_SEARCH_DIMENSIONS = 256
_BLOCK_ROWS = 2048
_SAFE_EXPONENT = 30


def _blocks(count: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK_ROWS) for start in range(0, count, _BLOCK_ROWS))


def squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    distances = first @ second.T
    distances *= -2
    distances += np.einsum("ij,ij->i", first, first)[:, None]
    distances += np.einsum("ij,ij->i", second, second)
    return np.maximum(distances, 0, out=distances)


def rbf(first: np.ndarray, second: np.ndarray, gamma: float) -> np.ndarray:
    """Equation 1: exp(-γ |a - b|²)."""
    distances = squared_distances(first, second)
    return np.exp(np.multiply(distances, -gamma, out=distances), out=distances)


def rbf_times(
    first: np.ndarray, second: np.ndarray, gamma: float, weights: np.ndarray
) -> np.ndarray:
    """The kernel matrix times `weights`, without ever holding the whole matrix."""
    product = np.empty((len(first), weights.shape[1]), weights.dtype)
    for rows in _blocks(len(first)):
        product[rows] = rbf(first[rows], second, gamma) @ weights
    return product


def nearest_distances(
    points: np.ndarray, others: np.ndarray, same: np.ndarray | None = None
) -> np.ndarray:
    """Each point's squared distance to the nearest of `others` that `same` does not rule out."""
    nearest = np.empty(len(points))
    for rows in _blocks(len(points)):
        distances = squared_distances(points[rows], others)
        nearest[rows] = distances.min(
            1, where=True if same is None else ~same[rows], initial=np.inf
        )
    return nearest


def landmark_rows(count: int, most: int = LANDMARKS) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


def low_rank_map(
    points: np.ndarray, landmarks: np.ndarray, gamma: float
) -> tuple[np.ndarray, np.ndarray]:
    """Nyström's features Φ, with ΦΦᵀ near the kernel, and the matrix that makes them from it."""
    among = rbf(landmarks, landmarks, gamma).astype(np.float64) + 1e-3 * np.eye(len(landmarks))
    whitening = linalg.lapack.dtrtri(linalg.cholesky(among))[0].astype(points.dtype)
    return rbf_times(points, landmarks, gamma, whitening), whitening


def positive_inverse(
    matrix: np.ndarray, shift: float = 0, kind: DTypeLike = np.float64
) -> np.ndarray:
    """Of a positive definite matrix, with `shift` added to its diagonal. It may overwrite `matrix`."""
    shifted = matrix.astype(kind, "C", copy=False)
    shifted.flat[:: len(matrix) + 1] += shift
    root = linalg.cholesky(shifted.T, overwrite_a=True, check_finite=False)
    # In row order: a sparse product would otherwise copy it on every call.
    inverse = linalg.get_lapack_funcs("potri", [root])(root, overwrite_c=True)[0].T
    for row in range(len(inverse)):
        inverse[row, row:] = inverse[row:, row]
    return inverse


class Diffusion(Protocol):
    def __call__(self, seeds: sparse.csr_array) -> np.ndarray:
        """Where equation 3 ends, up to a factor, for each row of `seeds` as a column of Y(0)."""


def _neighbour_distances(points: np.ndarray) -> sparse.csr_array:
    """Squared distances to each point's nearest neighbours, measured along the main axes."""
    if points.shape[1] > _SEARCH_DIMENSIONS:
        sample = points[landmark_rows(len(points))]
        sample = sample - sample.mean(0)
        spreads, mixes = np.linalg.eigh(sample @ sample.T)
        main = slice(-_SEARCH_DIMENSIONS, None)
        points = points @ (sample.T @ mixes[:, main] / np.sqrt(spreads[main].clip(1e-9)))
    count = min(NEIGHBOURS, len(points) - 1)
    columns, values = np.empty((len(points), count), int), np.empty((len(points), count))
    for rows in _blocks(len(points)):
        distances = squared_distances(points[rows], points)
        np.fill_diagonal(distances[:, rows], np.inf)
        columns[rows] = np.argpartition(distances, count - 1)[:, :count]
        values[rows] = np.take_along_axis(distances, columns[rows], 1)
    starts = np.arange(len(points) + 1) * count
    return sparse.csr_array((values.ravel(), columns.ravel(), starts), shape=(len(points),) * 2)


class Graph:
    """The rbf graph of some points. Distances are found once and serve every γ."""

    def __init__(self, points: np.ndarray, exact_rows: int = EXACT_ROWS) -> None:
        if len(points) <= exact_rows:
            self._distances: np.ndarray | sparse.csr_array = squared_distances(points, points)
        else:
            self._distances = _neighbour_distances(points)

    def diffusion(self, gamma: float, alpha: float) -> Diffusion:
        """Equations 1 to 4. The limit of equation 3 is (1 - α)(I - αL)⁻¹ Y(0)."""
        if isinstance(self._distances, np.ndarray):
            # I - αL is well conditioned, so 32 bits do unless the affinities would underflow.
            is_wide = gamma * self._distances.max() < _SAFE_EXPONENT
            kind = self._distances.dtype if is_wide else np.dtype(np.float64)
            affinity = np.multiply(self._distances, -gamma, dtype=kind)
            np.fill_diagonal(np.exp(affinity, out=affinity), 0)
            scale = _degree_scale(affinity)
            affinity *= -alpha * scale
            affinity *= scale[:, None]
            limit = positive_inverse(affinity, 1, kind)
            return lambda seeds: seeds.astype(kind, copy=False) @ limit
        near = self._distances.copy()
        near.data = np.exp(-gamma * near.data)
        near = near.maximum(near.T)
        scaling = sparse.diags_array(_degree_scale(near))
        step = (alpha * scaling @ near @ scaling).astype(np.float32)

        def iterate(seeds: sparse.csr_array) -> np.ndarray:
            start = state = seeds.T.astype(np.float32).toarray(order="C")
            for _ in range(int(np.log(1e-5) / np.log(alpha)) + 1):
                state = step @ state + start
            return state.T

        return iterate


def _degree_scale(affinity: np.ndarray | sparse.csr_array) -> np.ndarray:
    degrees = affinity.sum(1)
    return 1 / np.sqrt(np.where(degrees > 0, degrees, 1))
