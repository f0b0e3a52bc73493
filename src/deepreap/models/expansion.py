"""A kernel head in a form that holds no image's features."""

from typing import NamedTuple, Self

import numpy as np
from scipy import linalg

from deepreap.models.kernel_model import KernelModel
from deepreap.pairwise import landmark_rows

_MOST_AXES = 256
# With nearly as many axes as patients, the axes would span their rows.
_PATIENTS_PER_AXIS = 4


class Expansion(NamedTuple):
    """The kernel's Taylor series, summed over the training images.

    exp(-γ|x - s|²) is exp(-γ|x|²) exp(-γ|s|²) exp(2γ x·s). The last factor's constant and linear
    terms are kept whole, and its quadratic term along the main axes of the training features.
    """

    centre: np.ndarray
    scale: np.ndarray
    gamma: np.ndarray
    # (outputs,), (features, outputs) and (axes, axes, outputs)
    constants: np.ndarray
    slopes: np.ndarray
    curvatures: np.ndarray
    # (features, axes)
    axes: np.ndarray
    offsets: np.ndarray
    # (outputs, features): what a heat map follows. See `KernelModel.patterns`.
    directions: np.ndarray

    @classmethod
    def of(cls, model: KernelModel, features: np.ndarray, groups: np.ndarray) -> Self:
        """`features` are the training images', and `groups` their patients."""
        support, twice_gamma = model.support, 2 * model.gamma
        lengths = np.einsum("if,if->i", support, support)
        weights = (model.weights * np.exp(-model.gamma * lengths)[:, None]).astype(np.float32)
        slopes = twice_gamma * support.T @ weights

        # One row for each patient, all of one length, so that no one gets an axis to themselves.
        rows = np.unique(groups, return_index=True)[1]
        sample = model.represent(features[rows[landmark_rows(len(rows))]])
        sample /= np.linalg.norm(sample, axis=1, keepdims=True) + 1e-9
        variances, mixes = linalg.eigh(sample @ sample.T, driver="evd")
        mixes = mixes / (variances.clip(0) + 1e-3) ** 0.25
        count = min(_MOST_AXES, max(1, len(rows) // _PATIENTS_PER_AXIS))
        axes = np.linalg.qr(sample.T @ mixes[:, -count:])[0].astype(np.float16)
        along = twice_gamma * support @ axes.astype(np.float32)
        curvatures = np.stack([along.T * own @ along / 2 for own in weights.T], -1)
        directions = (sample @ slopes).T @ mixes @ mixes.T @ sample * model.scale
        return cls(
            model.centre,
            model.scale,
            np.array(model.gamma),
            weights.sum(0),
            slopes,
            curvatures,
            axes,
            model.offsets,
            directions.astype(np.float32),
        )

    def scaled(self, factors: np.ndarray, shifts: np.ndarray | float = 0) -> Self:
        """The head whose scores are this one's times `factors`, plus `shifts`."""
        factors = factors.astype(np.float32)
        return self._replace(
            constants=self.constants * factors,
            slopes=self.slopes * factors,
            curvatures=self.curvatures * factors,
            offsets=self.offsets * factors + shifts,
            directions=self.directions * factors[:, None],
        )

    def scores(self, features: np.ndarray) -> np.ndarray:
        points = (features - self.centre) * self.scale
        along = points @ self.axes.astype(np.float32)
        series = self.constants + points @ self.slopes
        series += np.einsum("ia,abk,ib->ik", along, self.curvatures, along, optimize=True)
        nearness = np.exp(-self.gamma * np.einsum("if,if->i", points, points))
        return nearness[:, None] * series + self.offsets
