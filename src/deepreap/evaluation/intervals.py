"""Intervals that resample whole groups, since photographs of one patient are not independent."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from deepreap.metrics import ratio, scores

RESAMPLES = 2000
# For measures that sort the images anew for each label.
FEWER_RESAMPLES = 1000

# A value, and the ends of its 95% interval.
Estimate = tuple[float, float, float]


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


def estimates[Key](
    measure: Callable[[np.ndarray], Mapping[Key, np.ndarray]], groups: np.ndarray, seed: int
) -> dict[Key, Estimate]:
    """`measure` takes rows of weights, one for each image, and gives each result for each row."""
    draws = resampled_weights(groups, np.random.default_rng(seed), FEWER_RESAMPLES)
    blocks = [measure(weights.astype(float)) for weights in draws]
    found = {}
    for key, (value,) in measure(np.ones((1, len(groups)))).items():
        low, high = interval(np.concatenate([block[key] for block in blocks]))
        found[key] = float(value), float(low), float(high)
    return found


def as_columns(name: str, estimate: Estimate) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))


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
