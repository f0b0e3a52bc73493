"""One kernel over some images, for any number of fits to labels of theirs."""

import numpy as np

from deepreap.cohort.targets import Targets, bags_of
from deepreap.models.decisions import fit_decisions
from deepreap.models.kernel_model import KernelModel
from deepreap.models.ridge import KernelRidge
from deepreap.pairwise import EXACT_ROWS
from deepreap.settings.images import DecisionSettings

# A share of the penalty: two photographs of an eye differ less than a score and its label.
_REPEAT_SLACK = 0.25

# What is subtracted from each feature, and what it is then multiplied by.
Scaling = tuple[np.ndarray, np.ndarray]


def standardisation(features: np.ndarray) -> Scaling:
    """A centre and a scale after which rows have a mean squared length near 1."""
    spread = features.std(0)
    # A feature that hardly varies in training must not dominate when it does vary later.
    floor = 0.05 * spread.mean() + 1e-12
    return features.mean(0), (1 / (np.maximum(spread, floor) * features.shape[1] ** 0.5)).astype(
        np.float32
    )


class SharedKernel:
    """The costly part of a kernel head's fit, which needs no label.

    Given `eyes`, photographs of one eye are held to like scores. That teaches the model which
    differences come from the camera.
    """

    def __init__(
        self,
        features: np.ndarray,
        groups: np.ndarray,
        eyes: np.ndarray | None,
        gamma: float,
        penalty: float,
        decisions: DecisionSettings,
        scaling: Scaling | None = None,
        exact_rows: int = EXACT_ROWS,
    ) -> None:
        self.gamma, self.penalty, self._decisions, self._groups = gamma, penalty, decisions, groups
        self.eyes = np.arange(len(features)) if eyes is None else eyes
        self._centre, self._scale = scaling or standardisation(features)
        points = features - self._centre
        points *= self._scale
        self._ridge = KernelRidge(points, gamma, exact_rows)
        self._ridge.tie(self.eyes, groups, _REPEAT_SLACK * penalty)
        self._support = points[self._ridge.support]

    @property
    def matrix(self) -> np.ndarray:
        """The likeness of every two images. There is one only up to `exact_rows` images."""
        return self._ridge.kernel

    def fit(self, labels: np.ndarray, targets: Targets) -> KernelModel:
        outputs = targets.to_outputs(labels)
        known = ~np.isnan(outputs)
        offsets = np.nansum(outputs, 0) / np.maximum(known.sum(0), 1)
        weights = np.zeros((len(self._support), len(offsets)))
        left_out = np.tile(offsets, (len(outputs), 1))
        # Outputs that are known in the same way, for the same images, share one solve.
        patterns = list(zip(targets.patient_outputs(), map(bytes, known.T.copy()), strict=True))
        for pattern in dict.fromkeys(patterns):
            columns = np.flatnonzero([each == pattern for each in patterns])
            if len(rows := np.flatnonzero(known[:, columns[0]])):
                centred, groups = (
                    outputs[np.ix_(rows, columns)] - offsets[columns],
                    self._groups[rows],
                )
                is_by_patient, _ = pattern
                if is_by_patient:
                    solved = self._ridge.solve_for_means(
                        rows, centred, groups, bags_of(groups, centred), self.penalty
                    )
                else:
                    solved = self._ridge.solve(rows, centred, groups, self.penalty)
                weights[:, columns], predicted = solved
                left_out[:, columns] += predicted
        decisions = fit_decisions(left_out, labels, self._groups, targets, self._decisions)
        return KernelModel(
            self._centre,
            self._scale,
            self._support,
            weights,
            offsets,
            self.gamma,
            decisions,
            left_out,
        )
