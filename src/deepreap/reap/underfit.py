"""Step 2: drop labels, recover them by spreading, and name the categories that fare worst."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from deepreap.cohort.targets import Classes, Targets
from deepreap.metrics import MEASURES, outcomes, scores
from deepreap.pairwise import Diffusion
from deepreap.reap.spreading import Spreader
from deepreap.seeds import generator


def falsify(
    labels: np.ndarray, count: int, rng: np.random.Generator, targets: Targets | None = None
) -> np.ndarray:
    """Add or remove one known category on each of `count` images.

    An image has exactly one value of a class or a grade among `targets`, so it gets another instead.
    """
    false = labels.copy()
    rows = rng.permutation(len(labels))[:count]
    columns = np.argmax(rng.random(labels[rows].shape) * ~np.isnan(labels[rows]), axis=1)
    false[rows, columns] = 1 - false[rows, columns]
    for target, own, _ in targets.columns() if targets else ():
        if isinstance(target, Classes):
            for row in rows[(own.start <= columns) & (columns < own.stop)]:
                false[row, own] = np.roll(labels[row, own], rng.integers(1, len(target.values)))
    return false


class Trial(NamedTuple):
    """One table of labels, and the rows whose labels are dropped at each share p, largest first."""

    run: int
    false_labels: bool
    labels: np.ndarray
    dropped: dict[float, np.ndarray]


def trials(
    labels: np.ndarray,
    groups: np.ndarray,
    shares: Sequence[float],
    false_count: int,
    runs: int,
    seed: int,
    targets: Targets | None = None,
) -> Iterator[Trial]:
    """Whole groups are dropped, so that a repeat of an eye can't hand its label back.

    A run drops groups in one order, so that its curve shows p and not a new draw at each point.
    """
    names, codes = np.unique(groups, return_inverse=True)
    for run in range(runs):
        rng = generator(seed, "dropping", run)
        places = rng.permutation(len(names))[codes]
        dropped = {
            share: places < np.clip(round(share * len(names)), 1, len(names) - 1)
            for share in sorted(shares, reverse=True)
        }
        yield Trial(run, False, labels, dropped)
        yield Trial(run, True, falsify(labels, false_count, rng, targets), dropped)


def drop_and_recover(
    diffusion: Diffusion, truth: np.ndarray, categories: Sequence[str], planned: Iterator[Trial]
) -> pd.DataFrame:
    """Each category's scores on the dropped rows, against their true labels."""
    keys, counts = [], []
    for trial in planned:
        found = Spreader(diffusion, trial.labels).growing(~each for each in trial.dropped.values())
        for (share, dropped), spread in zip(trial.dropped.items(), found, strict=True):
            counts.append(outcomes(truth[dropped], spread[dropped]).sum(0))
            keys += [(trial.false_labels, share, trial.run, label) for label in categories]
    curves = pd.DataFrame(keys, columns=["false_labels", "p", "run", "label"])
    return curves.assign(**scores(np.vstack(counts)))


def mean_curves(curves: pd.DataFrame) -> pd.DataFrame:
    return (
        curves.groupby(["false_labels", "p", "label"], sort=False)[list(MEASURES)]
        .mean()
        .reset_index()
    )


def rank_categories(curves: pd.DataFrame, cases: pd.Series, least_cases: int) -> pd.DataFrame:
    """The most under-fit first, by the summed ranks of a low F2 and of F2's range over p.

    A category with fewer than `least_cases` positive images is too rare to score, and has no rank.
    """
    means = mean_curves(curves)
    f2 = means[means.false_labels].groupby("label", sort=False).f2
    table = pd.DataFrame({"cases": cases, "mean_f2": f2.mean(), "f2_range": f2.max() - f2.min()})
    scored = table[table.cases >= least_cases]
    table["rank_sum"] = scored.mean_f2.rank() + scored.f2_range.rank(ascending=False)
    return (
        table.sort_values(["rank_sum", "mean_f2"], kind="stable").rename_axis("label").reset_index()
    )
