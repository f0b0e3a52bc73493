"""Kernel ridge regression, with each group's left-out predictions in closed form."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from deepreap.pairwise import EXACT_ROWS, landmark_rows, low_rank_map, positive_inverse, rbf

_FOLDS = 10


def _groups_by_size(groups: np.ndarray) -> Iterator[np.ndarray]:
    """Row numbers as (groups, size) arrays, so that groups of one size are solved together."""
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    return (order[starts[sizes == size, None] + np.arange(size)] for size in np.unique(sizes))


class _Ties:
    """Observations that each row of a set lies at the set's mean, with variance `slack`.

    Making them changes `kernel`, in place, to the one that takes them into account.
    """

    def __init__(
        self, kernel: np.ndarray, sets: np.ndarray, groups: np.ndarray, slack: float
    ) -> None:
        _, codes, sizes = np.unique(sets, return_inverse=True, return_counts=True)
        members = sparse.csr_array((sizes[codes] ** -0.5, (np.arange(len(codes)), codes)))
        centring = sparse.eye_array(len(codes), format="csr") - members @ members.T
        is_tied = sizes[codes] > 1
        self.centring, self.groups = centring[is_tied].astype(kernel.dtype), groups[is_tied]
        differences = self.centring @ kernel
        self.inverse = positive_inverse(self.centring @ differences.T, slack)
        self.effects = self.inverse.astype(kernel.dtype) @ differences
        kernel -= differences.T @ self.effects

    def joint_inverse(self, inverse: np.ndarray, rows: np.ndarray, ties: np.ndarray) -> np.ndarray:
        """From the inverse for `rows` under the tied kernel, the joint one for them and `ties`."""
        effects = self.effects[ties][:, rows]
        cross = -effects @ inverse
        among = self.inverse[ties][:, ties] - cross @ effects.T
        return np.block([[inverse, cross.T], [cross, among]])


class KernelRidge:
    """Kernel ridge regression that also gives each row's prediction from all other groups.

    With H the matrix that maps targets to fitted values, the residuals of group g when it is
    left out are (I - H)_gg⁻¹ times its ordinary residuals. So no fold is ever refitted.
    """

    def __init__(self, points: np.ndarray, gamma: float, exact_rows: int = EXACT_ROWS) -> None:
        self._is_exact = len(points) <= exact_rows
        self._ties: _Ties | None = None
        if self._is_exact:
            self.support: slice | np.ndarray = slice(None)
            self.kernel = rbf(points, points, gamma)
        else:
            self.support = landmark_rows(len(points))
            self._mapped, self._whitening = low_rank_map(points, points[self.support], gamma)

    def tie(self, sets: np.ndarray, groups: np.ndarray, slack: float) -> None:
        """Also penalise each row's squared distance from its set's mean prediction, over `slack`.

        That needs no targets, and only changes the kernel (Sindhwani et al., 2005). A low-rank fit
        has targets enough, and is left as it is. Each set must lie within one of `groups`.
        """
        if self._is_exact and len(set(sets)) < len(sets):
            self._ties = _Ties(self.kernel, sets, groups, slack)

    def solve(
        self, rows: np.ndarray, targets: np.ndarray, groups: np.ndarray, penalty: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Fit on `rows`. Return the weights of the `support` points, and every point's prediction.

        For one of `rows`, that is the prediction with its group's targets and ties left out.
        """
        if self._is_exact:
            inverse = positive_inverse(self.kernel[rows][:, rows], penalty)
            weights = np.zeros((len(self.kernel), targets.shape[1]))
            weights[rows] = residuals = inverse @ targets
            predicted = (self.kernel @ weights.astype(self.kernel.dtype)).astype(float)
            if ties := self._ties:
                pulls, own = -ties.effects[:, rows] @ residuals, np.isin(ties.groups, groups)
                weights += ties.centring.T @ pulls
                inverse = ties.joint_inverse(inverse, rows, own)
                groups = np.r_[groups, ties.groups[own]]
                residuals = np.vstack([residuals, pulls[own]])
        else:
            mapped = self._mapped[rows]
            projected = mapped @ positive_inverse(mapped.T @ mapped, penalty).astype(mapped.dtype)
            slopes = projected.T @ targets.astype(mapped.dtype)
            weights, predicted = self._whitening @ slopes, (self._mapped @ slopes).astype(float)
            residuals = targets - predicted[rows]
        misses = np.empty(residuals.shape)
        for members in _groups_by_size(groups):
            if self._is_exact:
                blocks = inverse[members[:, :, None], members[:, None]]
            else:
                blocks = np.eye(members.shape[1]) - projected[members] @ mapped[members].mT
            misses[members] = np.linalg.solve(blocks, residuals[members])
        predicted[rows] = targets - misses[: len(rows)]
        return weights, predicted

    def solve_for_means(
        self,
        rows: np.ndarray,
        targets: np.ndarray,
        groups: np.ndarray,
        bags: np.ndarray,
        penalty: float,
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `solve`, where a target holds only for the mean prediction over each of `bags`.

        The predictions for `rows` come from folds of whole groups.
        """
        source = self.kernel if self._is_exact else self._mapped
        shares = (1 / np.bincount(bags)[bags]).astype(source.dtype)
        averaging = sparse.csr_array((shares, (bags, rows)), (bags.max() + 1, len(source)))
        first = np.unique(bags, return_index=True)[1]
        means, wanted = averaging @ source, targets[first]

        def fit(used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            if not self._is_exact:
                slopes = positive_inverse(means[used].T @ means[used], penalty) @ (
                    means[used].T @ wanted[used]
                )
                return self._whitening @ slopes, self._mapped @ slopes.astype(source.dtype)
            of_bags = positive_inverse(averaging[used] @ means[used].T, penalty) @ wanted[used]
            weights = averaging[used].T @ of_bags
            if ties := self._ties:
                weights -= ties.centring.T @ (ties.effects @ weights)
            return weights, means[used].T @ of_bags

        weights, predicted = fit(np.arange(len(first)))
        folds = np.unique(groups, return_inverse=True)[1] % _FOLDS
        for fold in np.unique(folds):
            others, held = np.flatnonzero(folds[first] != fold), rows[folds == fold]
            predicted[held] = fit(others)[1][held] if len(others) else 0
        return weights, predicted
