"""Join two heads' scores, if scores on patients that neither has seen show that the second helps."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from deepreap.cohort.dataset import Dataset
from deepreap.models.decisions import FAINT_SLOPE, calibrating_lines, scored_outputs

_SHARES = np.array([0.25, 0.5, 0.75])
# The cross-entropy that an output must gain for each step away from the share that suits all.
_COST_OF_A_STEP = 1
# Weights that were learned from fewer patients with a label would be a likeness of those patients.
LEAST_PATIENTS = 3


class Mix(NamedTuple):
    """Log odds, as the sum of each head's scores times its `factors`, plus `shifts`."""

    # Of the second head, in each output.
    shares: np.ndarray
    factors: list[np.ndarray]
    shifts: np.ndarray
    scores: np.ndarray


class OutOfFold(NamedTuple):
    """Judges scores of `images`, each of which comes from a head that never saw that patient."""

    images: Dataset
    # For each output, whether enough patients have it, and enough lack it.
    can_be_learned: np.ndarray

    @classmethod
    def of(cls, images: Dataset) -> Self:
        outputs = images.targets.to_outputs(images.labels)
        patients = [[len(set(images.groups[own == each])) for each in (0, 1)] for own in outputs.T]
        return cls(images, np.min(patients, 1) >= LEAST_PATIENTS)

    def _truth(self, scores: np.ndarray) -> np.ndarray:
        return scored_outputs(scores, self.images.labels, self.images.groups, self.images.targets)

    def lines(self, scores: np.ndarray, least_slope: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """The slopes and intercepts that turn `scores` into log odds."""
        return calibrating_lines(scores * self.can_be_learned, self._truth(scores), least_slope)

    def losses(self, scores: np.ndarray) -> np.ndarray:
        """(images, outputs): the cross-entropy after calibration."""
        (slopes, intercepts), truth = self.lines(scores), self._truth(scores)
        chances = expit((scores * slopes + intercepts) * (2 * truth - 1))
        return np.nan_to_num(-np.log(chances + 1e-12))

    def best_mix(self, first: np.ndarray, second: np.ndarray | None = None) -> Mix:
        """The second head gets a share only if that gains a standard error more than chance would."""
        slopes, intercepts = self.lines(first, FAINT_SLOPE)
        alone = Mix(0 * slopes, [slopes], intercepts, first * slopes + intercepts)
        if second is None:
            return alone
        other_slopes, other_intercepts = self.lines(second)

        def mixed(share: np.ndarray) -> Mix:
            factors = [(1 - share) * slopes, share * other_slopes]
            shifts = (1 - share) * intercepts + share * other_intercepts
            return Mix(share, factors, shifts, first * factors[0] + second * factors[1] + shifts)

        before, steps = self.losses(alone.scores), np.arange(len(_SHARES))
        gains = np.array([before - self.losses(mixed(share).scores) for share in _SHARES])
        best = gains.sum((1, 2)).argmax()
        patients = np.unique(self.images.groups, return_inverse=True)[1]
        by_patient = np.bincount(patients, gains[best].sum(1))
        # Fitting a slope gains about a half by chance, even for scores that say nothing.
        by_chance = np.count_nonzero(other_slopes) / 2
        if by_patient.sum() <= by_chance + by_patient.std() * len(by_patient) ** 0.5:
            return alone
        costs = _COST_OF_A_STEP * np.abs(steps - best)[:, None]
        return mixed(_SHARES[(gains.sum(1) - costs).argmax(0)])
