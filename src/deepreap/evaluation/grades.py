"""The measures of a grade or a class as a whole, by image and by eye, with 95% intervals."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from deepreap.cohort.targets import Classes, Grade, Targets
from deepreap.evaluation.clinical import weighted_ranking
from deepreap.evaluation.eyes import CutPoints, by_eye
from deepreap.evaluation.intervals import estimates, mean_of_known
from deepreap.metrics import ratio

_MEASURES = ("kappa", "accuracy", "macro_auroc")
_COLUMNS = [
    "target",
    "by",
    "cases",
    *(name + end for name in _MEASURES for end in ("", "_low", "_high", "_chance")),
]


class Cases(NamedTuple):
    """One target's scored images. `truth` and `called` are places among its values."""

    images: pd.Index
    truth: np.ndarray
    called: np.ndarray
    probabilities: np.ndarray
    groups: np.ndarray

    @classmethod
    def of(cls, scored: pd.DataFrame, target: Classes) -> Self:
        own = scored[scored.label.isin(target.labels)]
        truth, called, probabilities = (
            own.pivot(index="image", columns="label", values=name).reindex(columns=target.labels)
            for name in ("truth", "predicted", "probability")
        )
        groups = own.groupby("image").group.first()[truth.index].to_numpy()
        return cls(
            truth.index,
            truth.to_numpy().argmax(1),
            called.to_numpy().argmax(1),
            probabilities.to_numpy(),
            groups,
        )


def weighted_agreement(cases: Cases, target: Classes, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Each measure, for each row of `weights`. A grade's kappa is quadratic, and a class's plain."""
    places = np.arange(len(target.values))
    distance = np.subtract.outer(places, places)
    cost = distance**2 if isinstance(target, Grade) else distance != 0
    true_counts, called_counts = (
        weights @ (each[:, None] == places) for each in (cases.truth, cases.called)
    )
    by_chance = np.einsum("rt,tc,rc->r", true_counts, cost, called_counts) / weights.sum(1)
    aurocs = [
        weighted_ranking(cases.truth == n, cases.probabilities[:, n], weights)["auroc"]
        for n in places
    ]
    return {
        "kappa": 1 - ratio(weights @ cost[cases.truth, cases.called], by_chance),
        "accuracy": weights @ (cases.truth == cases.called) / weights.sum(1),
        "macro_auroc": mean_of_known(np.array(aurocs), 0),
    }


def _measures(cases: Cases, target: Classes, seed: int) -> Iterator[float]:
    found = estimates(partial(weighted_agreement, cases, target), cases.groups, seed)
    commonest = np.bincount(cases.truth).max() / len(cases.truth)
    chance = {"kappa": 0.0, "accuracy": commonest, "macro_auroc": 0.5}
    for name in _MEASURES:
        yield from (*found[name], chance[name])


def cases_of_each(scored: pd.DataFrame, targets: Targets) -> Iterator[tuple[Classes, Cases]]:
    for target in targets:
        if isinstance(target, Classes) and scored.label.isin(target.labels).any():
            yield target, Cases.of(scored, target)


def grade_table(
    scored: pd.DataFrame,
    targets: Targets,
    photographs: pd.DataFrame,
    seed: int,
    cut_points: CutPoints | None = None,
) -> pd.DataFrame:
    """A row for each grade or class, and another by eye if some eye has several photographs.

    `scored` comes from `with_truth`.
    """
    rows, eyes = [], by_eye(scored, targets, photographs, cut_points)
    for target, cases in cases_of_each(scored, targets):
        units = {"patient" if target.by_patient else "image": cases}
        if eyes.label.isin(target.labels).any():
            units["eye"] = Cases.of(eyes, target)
        rows += [
            (target.name, unit, len(own.truth), *_measures(own, target, seed))
            for unit, own in units.items()
        ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def confusion_table(scored: pd.DataFrame, targets: Targets) -> pd.DataFrame:
    """How often each value was predicted for each true one."""
    rows = [
        (target.name, true, called, int(((cases.truth == row) & (cases.called == column)).sum()))
        for target, cases in cases_of_each(scored, targets)
        for row, true in enumerate(target.values)
        for column, called in enumerate(target.values)
    ]
    return pd.DataFrame(rows, columns=["target", "true", "called", "cases"])


def cut_name(target: Classes, value: str) -> str:
    return f"{target.name}>={value}"


def with_cuts(scored: pd.DataFrame, targets: Targets) -> pd.DataFrame:
    """`scored`, and for each grade the findings "at least this value", such as referable retinopathy."""
    cuts = [
        pd.DataFrame(
            {
                "image": cases.images,
                "label": cut_name(target, value),
                "probability": cases.probabilities[:, place:].sum(1),
                "predicted": (cases.called >= place).astype(int),
                "truth": (cases.truth >= place).astype(float),
                "group": cases.groups,
            }
        )
        for target, cases in cases_of_each(scored, targets)
        for place, value in enumerate(target.values)
        if place and isinstance(target, Grade)
    ]
    return pd.concat([scored, *cuts], ignore_index=True)


def yes_or_no(scored: pd.DataFrame, targets: Targets) -> pd.DataFrame:
    """`scored` with each grade's cuts in place of its values, as a clinician asks about it."""
    values = [label for target in targets if isinstance(target, Grade) for label in target.labels]
    rows = with_cuts(scored, targets)
    return rows[~rows.label.isin(values)]
