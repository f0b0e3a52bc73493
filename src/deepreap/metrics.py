"""Multi-label scores, and intervals for them that resample eyes.

Truth is 1, 0 or NaN for unknown. An unknown label counts for nothing.
"""

from collections.abc import Iterator

import numpy as np

MEASURES = ("precision", "recall", "f1", "f2")
RESAMPLES = 2000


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


def resampled_weights(
    groups: np.ndarray, rng: np.random.Generator, resamples: int = RESAMPLES
) -> Iterator[np.ndarray]:
    """Blocks of rows that say how often each image is drawn when whole groups are resampled."""
    names, codes = np.unique(groups, return_inverse=True)
    block = max(1, 2_000_000 // len(groups))
    for start in range(0, resamples, block):
        chances = np.full(len(names), 1 / len(names))
        yield rng.multinomial(len(names), chances, min(block, resamples - start))[:, codes].astype(
            np.float32
        )


def interval(resampled: np.ndarray) -> np.ndarray:
    """The central 95% along the first axis, leaving out resamples where the score has no value."""
    missing = np.isnan(resampled).all(0)
    return np.where(
        missing, np.nan, np.nanpercentile(np.where(missing, 0, resampled), [2.5, 97.5], axis=0)
    )


def resampled_scores(counts: np.ndarray, groups: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """Mean scores over runs, for each resample of groups and of runs.

    `counts` is (images, runs, ..., 3). Calls with one seed and one set of groups draw the same
    groups, and the same runs if they have as many, so their differences are paired.
    """
    flat = counts.reshape(len(counts), -1).astype(np.float32)
    blocks = resampled_weights(groups, np.random.default_rng(seed))
    totals = np.vstack([weights @ flat for weights in blocks]).reshape(-1, *counts.shape[1:])
    runs = np.random.default_rng([seed, 1]).integers(counts.shape[1], size=totals.shape[:2])
    drawn = totals[np.arange(len(totals))[:, None], runs]
    return {name: mean_of_known(values, 1) for name, values in scores(drawn).items()}


def mean_of_known(values: np.ndarray, axis: int) -> np.ndarray:
    return ratio(np.nansum(values, axis), (~np.isnan(values)).sum(axis))
