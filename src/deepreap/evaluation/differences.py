"""Paired differences between two models' predictions, with intervals that resample patients."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.evaluation.clinical import columns_of, weighted_measures, with_truth
from deepreap.evaluation.grades import cases_of_each, weighted_agreement, yes_or_no
from deepreap.evaluation.intervals import as_columns, estimates
from deepreap.evaluation.referrals import referral_cases
from deepreap.evaluation.skill import mean_auroc
from deepreap.models.referral import NO_REFERRAL

ALL_LABELS, REFERRAL = "all labels", "referral of a patient"
BETTER, WORSE, NOT_SHOWN = "better", "worse", "not shown"
_OF_A_LABEL = ("auroc", "sensitivity", "specificity", "brier")
_OF_REFERRAL = ("sensitivity", "specificity")


class Contender(NamedTuple):
    """One model's predictions, and its table of quality if it has one."""

    predictions: pd.DataFrame
    quality: pd.DataFrame | None = None


class _Measurer:
    """One model's measures, by label and name, under any weights of the cohort's images."""

    def __init__(self, contender: Contender, cohort: Cohort) -> None:
        predictions, self.images = contender.predictions, cohort.photographs.index
        scored = with_truth(predictions, cohort.labels, cohort.photographs.group, cohort.targets)
        self.labels = yes_or_no(scored, cohort.targets)
        self.grades = list(cases_of_each(scored, cohort.targets))
        patients = referral_cases(predictions, contender.quality, cohort).query("by == 'patient'")
        is_sent_on = patients.decision != NO_REFERRAL
        self.patients = patients.assign(probability=is_sent_on, predicted=is_sent_on)

    def __call__(self, weights: np.ndarray) -> dict[tuple[str, str], np.ndarray]:
        def of(images: pd.Series | pd.Index) -> np.ndarray:
            return weights[:, self.images.get_indexer(images)]

        def measures(rows: pd.DataFrame, wanted: Sequence[str]) -> dict[str, np.ndarray]:
            return weighted_measures(*columns_of(rows), of(rows.image), wanted)

        found = [
            (ALL_LABELS, {"mean_auroc": mean_auroc(self.labels, self.images, weights)}),
            (REFERRAL, measures(self.patients, _OF_REFERRAL)),
        ]
        found += [(t.name, weighted_agreement(own, t, of(own.images))) for t, own in self.grades]
        labels = self.labels.groupby("label", sort=False)
        found += [(label, measures(own, _OF_A_LABEL)) for label, own in labels]
        return {(label, name): values for label, own in found for name, values in own.items()}


def _verdict(measure: str, low: float, high: float) -> str:
    if measure == "brier":
        low, high = -high, -low
    return BETTER if low > 0 else WORSE if high < 0 else NOT_SHOWN


def difference_table(
    first: Contender, second: Contender, cohort: Cohort, seed: int
) -> pd.DataFrame:
    """A row for each label and measure, with `second` less `first`. The first row is the mean AUROC.

    Both must have predicted just the images of `cohort`.
    """
    of_first, of_second = _Measurer(first, cohort), _Measurer(second, cohort)

    def differences(weights: np.ndarray) -> dict[tuple[str, str], np.ndarray]:
        before = of_first(weights)
        return {key: after - before[key] for key, after in of_second(weights).items()}

    firsts, seconds = (each(np.ones((1, len(cohort)))) for each in (of_first, of_second))
    found = estimates(differences, cohort.photographs.group.to_numpy(), seed)
    return pd.DataFrame(
        {"label": label, "measure": measure}
        | {"first": firsts[label, measure][0], "second": seconds[label, measure][0]}
        | as_columns("difference", difference)
        | {"verdict": _verdict(measure, *difference[1:])}
        for (label, measure), difference in found.items()
    )
