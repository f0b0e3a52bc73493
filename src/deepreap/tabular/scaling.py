"""Input scalings, learned from training rows. None knows anything about a particular column."""

from typing import NamedTuple

import numpy as np

SCALINGS = ("range", "standard", "whiten", "log_whiten")
# Added to each variance before whitening, so that rounding noise is not blown up.
_SHRINKAGE = 1e-4


class Scaling(NamedTuple):
    """Fill empty cells, compress columns that have a `knee`, then shift and mix."""

    fill: np.ndarray
    knee: np.ndarray
    centre: np.ndarray
    mixing: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        x = np.where(np.isnan(x), self.fill, x)
        if self.knee.size:
            x = np.arcsinh(x / self.knee)
        x = x - self.centre
        return x * self.mixing if self.mixing.ndim == 1 else x @ self.mixing


def _median(values: np.ndarray, otherwise: float) -> float:
    return float(np.median(values)) if len(values) else otherwise


def fit_scaling(kind: str, x: np.ndarray) -> Scaling:
    """`range` is the paper's [0, 1]. `log_whiten` uses arcsinh: a logarithm that allows x ≤ 0."""
    if kind not in SCALINGS:
        raise ValueError(f"The scaling must be one of {SCALINGS}, not {kind!r}.")
    fill = np.array([_median(column[~np.isnan(column)], 0) for column in x.T])
    knee = np.zeros(0)
    if kind == "log_whiten":
        knee = np.array([_median(column[column > 0], 1) / 2 for column in np.abs(x.T)])
    x = Scaling(fill, knee, np.zeros(1), np.ones(1))(x)
    varies = np.ptp(x, axis=0) > 0
    centre, width = (x.min(0), np.ptp(x, axis=0)) if kind == "range" else (x.mean(0), x.std(0))
    mixing = varies / np.where(varies, width, 1)
    if kind.endswith("whiten"):
        standard = (x - centre) * mixing
        variances, axes = np.linalg.eigh(standard.T @ standard / len(x))
        # A direction in which no training row varies is left out, not magnified.
        gain = (variances > 1e-10) / np.sqrt(variances.clip(0) + _SHRINKAGE)
        mixing = mixing[:, None] * ((axes * gain) @ axes.T)
    return Scaling(fill, knee, centre, mixing)
