"""The arrays of a fitted kernel head, and what they compute."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import linalg

from deepreap.cohort.targets import Targets
from deepreap.io.arrays import read_arrays
from deepreap.models.decisions import Decisions
from deepreap.pairwise import rbf, rbf_times

_SAVED = ("centre", "scale", "support", "weights", "offsets", "gamma")


@dataclass
class KernelModel:
    """A score is a weighted sum of an image's likeness to each of the `support` images."""

    centre: np.ndarray
    scale: np.ndarray
    support: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray
    gamma: float
    decisions: Decisions
    # Each training row's scores, from other groups' labels if it has its own. They are not saved.
    left_out: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def represent(self, inputs: np.ndarray) -> np.ndarray:
        return (inputs - self.centre) * self.scale

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        return (
            rbf_times(self.represent(inputs), self.support, self.gamma, self.weights) + self.offsets
        )

    def gradients(self, features: np.ndarray) -> np.ndarray:
        """Of each output's score, by one image's features."""
        point = self.represent(features[None])
        pulls = (rbf(point, self.support, self.gamma) * self.weights.T).astype(np.float32)
        return (
            2
            * self.gamma
            * (pulls @ self.support - pulls.sum(1, keepdims=True) * point)
            * self.scale
        )

    def patterns(self, features: np.ndarray) -> np.ndarray:
        """The gradients as a heat map follows them.

        Much of a ridge head's gradient only cancels noise, and would light up at random. So it is
        multiplied by the square root of the training features' covariance. The whole covariance
        (Haufe et al., 2014) goes too far, and blurs labels that occur together.
        """
        standardised = self.gradients(features) / self.scale
        return standardised @ self.support.T @ self.inverse_root @ self.support * self.scale

    @cached_property
    def inverse_root(self) -> np.ndarray:
        """(S Sᵀ)^-1/2 for the support S, so that Sᵀ (S Sᵀ)^-1/2 S is the root of its covariance."""
        spreads, axes = linalg.eigh(self.support @ self.support.T, driver="evd")
        return axes / np.sqrt(spreads.clip(0) + 1e-3) @ axes.T

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(folder / "head.npz", **{name: getattr(self, name) for name in _SAVED})
        self.decisions.save(folder)

    @classmethod
    def load(cls, folder: Path, targets: Targets) -> Self:
        arrays = read_arrays(folder / "head.npz")
        saved: dict[str, Any] = {name: arrays[name] for name in _SAVED}
        saved["gamma"] = float(saved["gamma"])
        return cls(**saved, decisions=Decisions.load(folder, targets))


def scores_together(models: Sequence[KernelModel], inputs: np.ndarray) -> list[np.ndarray]:
    """The scores of models from one `SharedKernel`, for the cost of one."""
    joined = replace(
        models[0],
        weights=np.hstack([model.weights for model in models]),
        offsets=np.concatenate([model.offsets for model in models]),
    )
    return np.hsplit(joined.scores(inputs), len(models))
