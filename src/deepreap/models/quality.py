"""The quality gate: whether a photograph is good enough to be passed as healthy."""

from typing import NamedTuple, Protocol, Self

import numpy as np
from scipy.special import expit

from deepreap.models.shared_kernel import standardisation
from deepreap.pairwise import positive_inverse

# A fit with a small penalty learns the marks of the spoiling, and misses other kinds of it.
_PENALTY = 3
# The score is 0 for the cohort's own photographs and 1 for spoiled ones. Other kinds of damage than
# those of the copies score lower, so the limit lies below the middle.
_SPOILED_FROM = 0.4
_STEEPNESS = 15
# A photograph of the cohort's usual clarity gets these log odds of being clear.
_USUAL_CLARITY = 1.5
LEAST_MARKS = 5


class Looks(NamedTuple):
    """What the gate sees of some photographs: a row of `appearance` and a `sharpness` for each."""

    appearance: np.ndarray
    sharpness: np.ndarray


class Gate(Protocol):
    def quality(self, looks: Looks) -> np.ndarray:
        """From 0 to 1. A photograph is usable from 0.5."""

    def method(self) -> str: ...


def _ridge(
    points: np.ndarray, wanted: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Linear weights with the intercept last, and each row's score with its group left out."""
    centre, mean = points.mean(0), wanted.mean()
    centred = points - centre
    inverse = positive_inverse(centred @ centred.T, _PENALTY)
    duals, left_out = inverse @ (wanted - mean), wanted.astype(float)
    for rows in (np.flatnonzero(groups == group) for group in np.unique(groups)):
        left_out[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], duals[rows])
    weights = centred.T @ duals.astype(np.float32)
    return np.r_[weights, mean - centre @ weights], left_out


class QualityGate(NamedTuple):
    """Two linear scores, of which the worse counts: how intact a photograph is, and how clear."""

    centre: np.ndarray
    scale: np.ndarray
    # Log odds, from the standardised appearance, the sharpness and a 1.
    intact: np.ndarray
    clear: np.ndarray
    # Whether `clear` was learned from graders' marks. If not, it only ranks, and turns none away.
    has_marks: np.ndarray

    @classmethod
    def fit(
        cls, own: Looks, spoiled: np.ndarray, blurred: np.ndarray, before_blurring: np.ndarray
    ) -> Self:
        """From the looks of a cohort's own photographs, and the appearance of spoiled copies."""
        centre, scale = standardisation(own.appearance)
        points = (np.vstack([own.appearance, spoiled]) - centre) * scale
        is_spoiled = np.arange(len(points)) >= len(own.appearance)
        weights, _ = _ridge(points, is_spoiled, np.arange(len(points)))
        intact = _STEEPNESS * np.r_[-weights[:-1], 0, _SPOILED_FROM - weights[-1]]

        # Clarity is the way back from a blurred copy to its photograph, and the sharpness, alike.
        ways = (before_blurring - blurred) * scale
        way = (ways / (np.linalg.norm(ways, axis=1, keepdims=True) + 1e-9)).mean(0)
        way /= 2 * (points[~is_spoiled] @ way).std() + 1e-9
        by_sharpness = 1 / (2 * own.sharpness.std() + 1e-9)
        clear = np.r_[way, by_sharpness, _USUAL_CLARITY - by_sharpness * own.sharpness.mean()]
        return cls(
            centre, scale, intact.astype(np.float32), clear.astype(np.float32), np.array(False)
        )

    def _inputs(self, looks: Looks) -> np.ndarray:
        points = (looks.appearance - self.centre) * self.scale
        return np.column_stack([points, looks.sharpness, np.ones_like(looks.sharpness)])

    def with_marks(self, looks: Looks, is_good: np.ndarray, groups: np.ndarray) -> Self:
        """Learn what graders call good enough, from a head on their marks, the clarity and the sharpness."""
        # Scoring with a saved model needs no scikit-learn, which takes a second to import.
        from sklearn.linear_model import LogisticRegression

        inputs = self._inputs(looks)
        weights, left_out = _ridge(inputs[:, :-2], is_good, groups)
        by_sharpness = np.r_[np.zeros(len(self.centre)), 1, 0]
        cues = np.array([np.insert(weights, -1, 0), self.clear, by_sharpness])
        values = np.column_stack([left_out, inputs @ self.clear, looks.sharpness])
        spreads = values.std(0) + 1e-9
        fitted = LogisticRegression().fit(values / spreads, is_good)
        clear = fitted.coef_[0] / spreads @ cues
        clear[-1] += fitted.intercept_[0]
        return self._replace(clear=clear.astype(np.float32), has_marks=np.array(True))

    def quality(self, looks: Looks) -> np.ndarray:
        inputs = self._inputs(looks)
        clear = expit(inputs @ self.clear)
        return np.minimum(expit(inputs @ self.intact), clear if self.has_marks else (1 + clear) / 2)

    def method(self) -> str:
        said = (
            "The quality gate is a linear head that tells the training photographs from blurred, dark, "
            "washed-out and covered copies of them, and from pictures of no retina."
        )
        return said + " It also learned from the graders' marks of quality." * bool(self.has_marks)
