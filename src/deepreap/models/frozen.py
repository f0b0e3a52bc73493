"""The frozen learner: kernel ridge regression on a backbone's pooled features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from deepreap.cohort.dataset import Images
from deepreap.models.decisions import Decisions, fit_decisions
from deepreap.models.ridge import KernelRidge
from deepreap.pairwise import EXACT_ROWS, rbf, rbf_times

# A share of the penalty: two photographs of an eye differ less than a score and its label.
_REPEAT_SLACK = 0.25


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
    # Each training row's scores, from other groups' labels if it has its own. They are not saved.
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
        return Design(self, images, start=start).fit(images.labels)


class Design:
    """Some images, ready to be fitted to any labels of theirs. Their own labels are not read.

    Given `eyes`, photographs of one eye are held to like scores. That needs no label, and teaches
    the model which differences come from the camera.
    """

    def __init__(
        self,
        learner: FrozenLearner,
        images: Images,
        eyes: np.ndarray | None = None,
        start: FrozenModel | None = None,
        exact_rows: int = EXACT_ROWS,
    ) -> None:
        self.learner, self._groups = learner, images.groups
        self._scaling = (start.centre, start.scale) if start else standardisation(images.inputs)
        points = images.inputs - self._scaling[0]
        points *= self._scaling[1]
        self.ridge = KernelRidge(points, learner.settings["gamma"], exact_rows)
        self._support = points[self.ridge.support]
        self.eyes = np.arange(len(images)) if eyes is None else eyes
        self.ridge.tie(self.eyes, images.groups, _REPEAT_SLACK * learner.settings["penalty"])

    def fit(self, labels: np.ndarray) -> FrozenModel:
        settings, known = self.learner.settings, ~np.isnan(labels)
        offsets = np.nansum(labels, 0) / np.maximum(known.sum(0), 1)
        weights = np.zeros((len(self._support), len(offsets)))
        left_out = np.tile(offsets, (len(labels), 1))
        # Labels that are known for the same images share one solve.
        patterns = [column.tobytes() for column in known.T]
        for pattern in dict.fromkeys(patterns):
            columns = np.flatnonzero([each == pattern for each in patterns])
            if len(rows := np.flatnonzero(known[:, columns[0]])):
                targets = labels[np.ix_(rows, columns)] - offsets[columns]
                weights[:, columns], predicted = self.ridge.solve(
                    rows, targets, self._groups[rows], settings["penalty"]
                )
                left_out[:, columns] += predicted
        # Ridge scores are no log odds, so they are calibrated whatever the setting.
        decisions = fit_decisions(left_out, labels, {**self.learner.decisions, "calibrate": True})
        return FrozenModel(
            *self._scaling, self._support, weights, offsets, settings["gamma"], decisions, left_out
        )


def fit_with_repeats(
    learner: FrozenLearner, labelled: Images, unlabelled: Images, eyes: pd.Series
) -> FrozenModel:
    """Also learn from unlabelled photographs of repeated eyes, as many as keep the fit exact."""
    is_repeat = eyes[[*labelled.names, *unlabelled.names]].duplicated(keep=False)
    rows = np.flatnonzero(is_repeat[unlabelled.names])
    rows = rows[np.argsort(eyes[unlabelled.names[rows]].to_numpy(), kind="stable")]
    room = EXACT_ROWS - len(labelled)
    images = labelled + unlabelled[rows[:room]] if room > 0 else labelled
    return Design(learner, images, eyes[images.names].to_numpy()).fit(images.labels)


def scores_together(models: Sequence[FrozenModel], inputs: np.ndarray) -> list[np.ndarray]:
    """The scores of models from one `Design`, for the cost of one."""
    joined = replace(
        models[0],
        weights=np.hstack([model.weights for model in models]),
        offsets=np.concatenate([model.offsets for model in models]),
    )
    return np.hsplit(joined.scores(inputs), len(models))
