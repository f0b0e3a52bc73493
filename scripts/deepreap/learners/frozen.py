"""The frozen learner: kernel ridge regression on a backbone's pooled features."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import linalg

from deepreap.data.dataset import Images
from deepreap.learners.decisions import Decisions, fit_decisions
from deepreap.pairwise import KernelRidge, rbf, rbf_times


def standardisation(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A centre and a scale after which rows have a mean squared length near 1."""
    spread = features.std(0)
    # A feature that hardly varies in training must not dominate when it does vary later.
    floor = 0.05 * spread.mean() + 1e-12
    return features.mean(0), (1 / (np.maximum(spread, floor) * features.shape[1] ** 0.5)).astype(
        np.float32
    )


@dataclass
class FrozenModel:
    centre: np.ndarray
    scale: np.ndarray
    support: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray
    gamma: float
    decisions: Decisions
    # Each training row's scores from the other groups. They are not saved.
    left_out: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def represent(self, inputs: np.ndarray) -> np.ndarray:
        return (inputs - self.centre) * self.scale

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        return (
            rbf_times(self.represent(inputs), self.support, self.gamma, self.weights) + self.offsets
        )

    def gradients(self, features: np.ndarray) -> np.ndarray:
        """Of each label's score, by one image's features."""
        point = self.represent(features[None])
        pulls = (rbf(point, self.support, self.gamma) * self.weights.T).astype(np.float32)
        return (
            2
            * self.gamma
            * (pulls @ self.support - pulls.sum(1, keepdims=True) * point)
            * self.scale
        )

    @cached_property
    def inverse_root(self) -> np.ndarray:
        """(S Sᵀ)^-1/2 for the support S, so that Sᵀ (S Sᵀ)^-1/2 S is the root of its covariance."""
        spreads, axes = linalg.eigh(self.support @ self.support.T, driver="evd")
        return axes / np.sqrt(spreads.clip(0) + 1e-3) @ axes.T

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        arrays = {name: getattr(self, name) for name in _SAVED} | self.decisions._asdict()
        np.savez(folder / "head.npz", **arrays)


_SAVED = ("centre", "scale", "support", "weights", "offsets", "gamma")


def load_frozen(folder: Path) -> FrozenModel:
    with np.load(folder / "head.npz") as head:
        decisions = Decisions(*(head[name] for name in Decisions._fields))
        return FrozenModel(
            **{name: head[name] for name in _SAVED[:-1]},
            gamma=float(head["gamma"]),
            decisions=decisions,
        )


@dataclass
class FrozenLearner:
    settings: Mapping[str, Any]
    decisions: Mapping[str, Any] = field(
        default_factory=lambda: {"calibrate": True, "threshold": None, "sensitivity": None}
    )

    load = staticmethod(load_frozen)

    def fit(self, images: Images, seed: int = 0, start: FrozenModel | None = None) -> FrozenModel:
        """The fit has one exact solution, so `seed` has no part and `start` lends only its scaling."""
        centre, scale = (start.centre, start.scale) if start else standardisation(images.inputs)
        points = images.inputs - centre
        points *= scale
        ridge = KernelRidge(points, self.settings["gamma"])
        known = ~np.isnan(images.labels)
        offsets = np.nansum(images.labels, 0) / np.maximum(known.sum(0), 1)
        weights = np.zeros((len(ridge.support), len(offsets)))
        left_out = np.tile(offsets, (len(images), 1))
        # Labels that are known for the same images share one solve.
        patterns = [column.tobytes() for column in known.T]
        for pattern in dict.fromkeys(patterns):
            labels = np.flatnonzero([each == pattern for each in patterns])
            if len(rows := np.flatnonzero(known[:, labels[0]])):
                cells = np.ix_(rows, labels)
                weights[:, labels], predicted = ridge.solve(
                    rows,
                    images.labels[cells] - offsets[labels],
                    images.groups[rows],
                    self.settings["penalty"],
                )
                left_out[cells] += predicted
        # Ridge scores are no log odds, so they are calibrated whatever the setting.
        decisions = fit_decisions(left_out, images.labels, {**self.decisions, "calibrate": True})
        support = points[ridge.support]
        return FrozenModel(
            centre, scale, support, weights, offsets, self.settings["gamma"], decisions, left_out
        )
