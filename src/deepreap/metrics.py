"""Precision, recall and F scores of several labels.

Truth is 1, 0 or NaN for unknown. An unknown label counts for nothing.
"""

import numpy as np

MEASURES = ("precision", "recall", "f1", "f2")


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.true_divide(top, bottom)


def outcomes(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """True positives, false positives and false negatives (equations 5 and 6), on a last axis."""
    called, positive = predicted == 1, truth == 1
    return np.stack([called & positive, called & (truth == 0), ~called & positive], -1)


def scores(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Equations 7 and 8, from summed `outcomes`. Summing over labels gives the micro average."""
    hits, false_alarms, misses = np.moveaxis(counts, -1, 0)
    return {
        "precision": ratio(hits, hits + false_alarms),
        "recall": ratio(hits, hits + misses),
        "f1": ratio(2 * hits, 2 * hits + false_alarms + misses),
        "f2": ratio(5 * hits, 5 * hits + false_alarms + 4 * misses),
    }


def micro_f2(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(scores(outcomes(truth, predicted).sum((0, 1)))["f2"])
