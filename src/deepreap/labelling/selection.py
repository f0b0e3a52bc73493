"""Choose which images to label next, without reading their labels."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg

from deepreap.cohort.dataset import Images
from deepreap.models.frozen import Design, FrozenLearner, scores_together
from deepreap.models.interface import PREDICTION_COLUMNS, prediction_table
from deepreap.pairwise import EXACT_ROWS, landmark_rows

ROUNDS = 10
# Candidates and labelled images together.
_MOST_ROWS = EXACT_ROWS * 3 // 2


@dataclass
class Chooser:
    """Greedily picks the image whose label would most cut the error on the unsure images.

    The frozen learner is the mean of a Gaussian process. Labelling image i cuts the variance at
    image j by cov(i, j)² / (var(i) + penalty), whatever the label turns out to be.
    """

    kernel: np.ndarray
    eyes: np.ndarray
    penalty: float

    def choose(self, labelled: np.ndarray, doubt: np.ndarray, count: int) -> list[int]:
        """Up to `count` rows outside the mask `labelled`, at most one for each eye."""
        free = np.flatnonzero(~labelled)
        covariance = self.kernel[free][:, free]
        if labelled.any():
            known = self.kernel[labelled]
            root = linalg.cholesky(
                known[:, labelled] + self.penalty * np.eye(len(known), dtype=np.float32), lower=True
            )
            explained = linalg.solve_triangular(root, known[:, free], lower=True)
            covariance -= explained.T @ explained
        weights, variance = doubt[free].astype(np.float32), covariance.diagonal().copy()
        reach = weights @ covariance**2
        allowed, chosen = np.ones(len(free), bool), list[int]()
        # The covariance after the picks so far is `covariance` - updatesᵀ updates.
        updates = np.zeros((min(count, len(free)), len(free)), np.float32)
        while len(chosen) < count and allowed.any():
            best = np.argmax(np.where(allowed, reach / (variance + self.penalty), -np.inf))
            past = updates[: len(chosen)]
            update = (covariance[best] - past[:, best] @ past) / np.sqrt(
                variance[best] + self.penalty
            )
            weighted = weights * update
            reach += update * (
                update * (weighted @ update)
                - 2 * (covariance @ weighted - (past @ weighted) @ past)
            )
            variance -= update**2
            updates[len(chosen)] = update
            chosen.append(int(free[best]))
            allowed &= self.eyes[free] != self.eyes[free[best]]
        return chosen


def _chooser(design: Design) -> Chooser:
    return Chooser(design.ridge.kernel, design.eyes, design.learner.settings["penalty"])


def _doubts(design: Design, labels: np.ndarray) -> np.ndarray:
    """The variance of each label's prediction. With no labels, all are alike."""
    if np.isnan(labels).all():
        return np.ones((len(labels), 1))
    model = design.fit(labels)
    probabilities = model.decisions.probabilities(model.left_out)
    return probabilities * (1 - probabilities)


def label_next(
    learner: FrozenLearner, labelled: Images, candidates: Images, eyes: pd.Series, count: int
) -> pd.DataFrame:
    """Rank `candidates`. Eyes that already have a label are left out."""
    candidates = candidates[~np.isin(eyes[candidates.names], eyes[labelled.names])]
    candidates = candidates[landmark_rows(len(candidates), EXACT_ROWS)]
    if len(candidates) == 0:
        return pd.DataFrame(columns=["rank", "image", "reason"])
    everything = candidates + labelled[landmark_rows(len(labelled), _MOST_ROWS - len(candidates))]
    design = Design(learner, everything, eyes[everything.names].to_numpy(), exact_rows=_MOST_ROWS)
    doubts = _doubts(design, everything.labels)
    is_labelled = np.arange(len(everything)) >= len(candidates)
    rows = _chooser(design).choose(is_labelled, doubts.sum(1), count)

    def reason(row: int) -> str:
        if len(labelled) and doubts[row].max() > 0.16:
            return f"the model is unsure of {labelled.categories[doubts[row].argmax()]}"
        return "stands for images that are unlike those labelled or ranked so far"

    return pd.DataFrame(
        {
            "rank": range(1, len(rows) + 1),
            "image": everything.names[rows],
            "reason": list(map(reason, rows)),
        }
    )


def select_in_rounds(
    design: Design,
    ask: Callable[[Sequence[int]], np.ndarray],
    sizes: Sequence[int],
) -> Iterator[np.ndarray]:
    """Yield a mask of the chosen rows at each of `sizes`. `ask` gives rows' labels once chosen."""
    chooser, is_labelled = _chooser(design), np.zeros(len(design.eyes), bool)
    labels = np.full((len(is_labelled), ask([]).shape[1]), np.nan)
    step = -(-max(sizes, default=0) // ROUNDS)
    for size in sorted(sizes):
        while (missing := min(size, len(labels)) - is_labelled.sum()) > 0:
            rows = chooser.choose(is_labelled, _doubts(design, labels).sum(1), min(step, missing))
            labels[rows], is_labelled[rows] = ask(rows), True
        yield is_labelled.copy()


def predict_from_each(
    design: Design, pool: Images, masks: Mapping[tuple[str, int], np.ndarray], test: Images
) -> pd.DataFrame:
    """For each stage and run, the predictions of a model that has only the labels in its mask."""
    if not masks:
        return pd.DataFrame(columns=PREDICTION_COLUMNS)
    models = [design.fit(np.where(mask[:, None], pool.labels, np.nan)) for mask in masks.values()]
    found = zip(masks, models, scores_together(models, test.inputs), strict=True)
    return pd.concat(
        prediction_table(test.names, pool.categories, scores, model.decisions).assign(
            stage=stage, run=run
        )
        for (stage, run), model, scores in found
    )[PREDICTION_COLUMNS]
