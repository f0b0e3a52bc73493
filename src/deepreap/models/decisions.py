"""From a learner's scores to calibrated probabilities, and from those to yes or no."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from deepreap.cohort.targets import Grade, Targets
from deepreap.io.arrays import read_arrays
from deepreap.io.files import read_json, write_json
from deepreap.metrics import outcomes
from deepreap.models.coherence import Coherence
from deepreap.models.model_format import DESCRIPTION
from deepreap.settings.images import DecisionSettings

_CANDIDATE_LOG_ODDS = np.linspace(-5, 3, 161)
# F2 is maximised with calls softened over this width in log odds, so no single image decides.
_SOFTNESS = 0.15
# With a few cases, scores out of fold often run against the truth although the head ranks new
# images well. This slope keeps that ranking, and leaves each probability at the label's frequency.
FAINT_SLOPE = 0.05
_ARRAYS = ("slopes", "intercepts", "thresholds")


class Decisions(NamedTuple):
    """A calibrating line and a threshold for each of a model's outputs. A class uses no threshold."""

    targets: Targets
    slopes: np.ndarray
    intercepts: np.ndarray
    thresholds: np.ndarray
    # Only a model that users keep has these two. See `operating_points.py`.
    operating_point: str = "f2"
    coherence: Coherence | None = None

    def record(self) -> dict[str, Any]:
        fields = {name: getattr(self, name) for name in (*_ARRAYS, "operating_point")}
        return fields | {"coherence": self.coherence and self.coherence.record(self.targets)}

    def save(self, folder: Path) -> None:
        write_json(self.record(), folder / DESCRIPTION)

    @classmethod
    def load(cls, folder: Path, targets: Targets) -> Self:
        record = read_json(folder / DESCRIPTION)
        if record.get("format_version") == 1:
            record = read_arrays(folder / "head.npz")
        slopes, intercepts, thresholds = (np.array(record[name], float) for name in _ARRAYS)
        coherence = record.get("coherence") and Coherence.from_record(record["coherence"], targets)
        return cls(
            targets, slopes, intercepts, thresholds, record.get("operating_point", "f2"), coherence
        )

    def calibrated(self, scores: np.ndarray) -> np.ndarray:
        return expit(scores * self.slopes + self.intercepts)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return self.targets.probabilities(self.calibrated(scores))

    def calls(self, scores: np.ndarray) -> np.ndarray:
        calibrated = self.calibrated(scores)
        calls = self.targets.calls(calibrated, self.thresholds)
        if self.coherence is None:
            return calls
        findings = self.targets.thresholded_outputs()
        return self.coherence.settle(
            calls, calibrated[:, findings], self.thresholds[findings], self.targets
        )

    def outcomes(self, scores: np.ndarray, labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """The hits, false alarms and misses of each image and label."""
        truth = self.targets.scored_labels(labels, self.probabilities(scores), groups)
        return outcomes(truth, self.calls(scores))

    def table(self, names: np.ndarray, scores: np.ndarray) -> pd.DataFrame:
        """The form of every file of predictions: a row for each image and label."""
        labels = np.array(self.targets.labels, object)
        return pd.DataFrame(
            {
                "image": np.repeat(names, len(labels)),
                "label": np.tile(labels, len(names)),
                "probability": self.probabilities(scores).ravel(),
                "predicted": self.calls(scores).astype(int).ravel(),
            }
        )


def logistic_line(x: np.ndarray, y: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """Slope and intercept of a logistic regression, by Newton's method. NaN if it has no optimum.

    `weights` may have a row for each resample, and the result then has too.
    """
    design = np.column_stack([x, np.ones(len(x))])
    squares = (design[:, :, None] * design[:, None]).reshape(-1, 4)
    line = np.zeros((*np.shape(weights)[:-1], 2))
    for _ in range(25):
        fitted = expit(line @ design.T)
        curvature = ((weights * fitted * (1 - fitted)) @ squares).reshape(
            *line.shape, 2
        ) + 1e-9 * np.eye(2)
        step = np.linalg.solve(curvature, ((weights * (y - fitted)) @ design)[..., None])[..., 0]
        line += step
        if np.abs(step).max() < 1e-7:
            break
    return np.where(np.abs(step).max(-1, keepdims=True) < 1e-4, line, np.nan)


def platt(scores: np.ndarray, truth: np.ndarray, least_slope: float = 0) -> tuple[float, float]:
    """Platt's scaling, with his softened targets, which keep a rare label's line finite."""
    positives, negatives = (truth == 1).sum(), (truth == 0).sum()
    # Scores that say nothing, or the reverse of the truth, give way to the label's frequency.
    frequency = logit((positives + 0.5) / (len(truth) + 1)) if len(truth) else -10.0
    if not (positives and negatives and np.ptp(scores) > 0):
        return 0.0, frequency
    targets = np.where(truth == 1, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    slope, intercept = logistic_line(scores, targets)
    if slope > least_slope:
        return slope, intercept
    return least_slope, frequency - least_slope * scores.mean()


def best_f2_threshold(probabilities: np.ndarray, truth: np.ndarray) -> float:
    """One threshold for all labels: on calibrated probabilities, that is what maximises micro F2."""
    known = ~np.isnan(truth)
    odds, positive = logit(probabilities[known].clip(1e-9, 1 - 1e-9)), truth[known]
    # A histogram keeps the cost the same for any number of images.
    calls, edges = np.histogram(odds.clip(-8, 8), 800, (-8, 8))
    hits, _ = np.histogram(odds.clip(-8, 8), 800, (-8, 8), weights=positive)
    called = expit(((edges[1:] + edges[:-1]) / 2 - _CANDIDATE_LOG_ODDS[:, None]) / _SOFTNESS)
    f2 = 5 * (called @ hits) / (4 * positive.sum() + called @ calls + 1e-12)
    return float(expit(_CANDIDATE_LOG_ODDS[f2.argmax()])) if positive.any() else 0.5


def sensitivity_threshold(
    probabilities: np.ndarray, truth: np.ndarray, sensitivity: float
) -> float:
    """The highest threshold that finds at least this share of the positives."""
    positives = np.sort(probabilities[truth == 1])[::-1]
    return (
        positives[int(np.ceil(sensitivity * len(positives) - 1e-9)) - 1] if len(positives) else 0.5
    )


def scored_outputs(
    scores: np.ndarray, labels: np.ndarray, groups: np.ndarray, targets: Targets
) -> np.ndarray:
    """The truth that `scores` are judged by. A patient's label stands on one photograph only."""
    probabilities = targets.probabilities(expit(scores))
    return targets.to_outputs(targets.scored_labels(labels, probabilities, groups))


def calibrating_lines(
    scores: np.ndarray, truth: np.ndarray, least_slope: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The slope and the intercept of each output."""
    lines = np.zeros((2, truth.shape[1]))
    for output, known in enumerate(~np.isnan(truth.T)):
        lines[:, output] = platt(scores[known, output], truth[known, output], least_slope)
    return lines[0], lines[1]


def fit_decisions(
    scores: np.ndarray,
    labels: np.ndarray,
    groups: np.ndarray,
    targets: Targets,
    settings: DecisionSettings,
    least_slope: float = 0,
) -> Decisions:
    """`scores` must come from a model that was not trained on their rows."""
    truth = scored_outputs(scores, labels, groups, targets)
    slopes, intercepts = np.ones(truth.shape[1]), np.zeros(truth.shape[1])
    if settings.calibrate:
        slopes, intercepts = calibrating_lines(scores, truth, least_slope)
    decisions = Decisions(targets, slopes, intercepts, np.full(len(slopes), 0.5))
    for target, _, own in targets.columns():
        if isinstance(target, Grade):
            at_least = decisions.calibrated(scores)[:, own]
            decisions.thresholds[own] = target.thresholds_for(at_least, truth[:, own])
    findings = targets.thresholded_outputs()
    probabilities, truth = decisions.calibrated(scores)[:, findings], truth[:, findings]
    if settings.sensitivity:
        decisions.thresholds[findings] = [
            sensitivity_threshold(own, own_truth, settings.sensitivity)
            for own, own_truth in zip(probabilities.T, truth.T, strict=True)
        ]
    else:
        decisions.thresholds[findings] = settings.threshold or best_f2_threshold(
            probabilities, truth
        )
    return decisions
