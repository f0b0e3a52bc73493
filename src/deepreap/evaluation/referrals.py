"""How well a model's decisions to refer agree with the labels, by patient, eye and image."""

import numpy as np
import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.identifying import patients_and_eyes
from deepreap.evaluation.clinical import OF_CALLS, label_measures
from deepreap.models.referral import (
    NO_REFERRAL,
    REFER,
    RETAKE,
    decide_referrals,
    grounds_to_refer,
)

AS_REFERRED, AS_ERRORS, LEFT_OUT = "counted as referred", "counted as errors", "left out"
# Unknown lies between absent and present, so that the maximum of several labels is their "any".
_UNKNOWN = 0.5


def referral_cases(
    predictions: pd.DataFrame, quality: pd.DataFrame | None, cohort: Cohort
) -> pd.DataFrame:
    """Each patient, eye and image: `by` which it is, its first `image`, `group`, `truth` and `decision`.

    Only the cohort's targets count. With no `quality`, every photograph is usable.
    """
    images = predictions.image.unique()
    if quality is None:
        quality = pd.DataFrame({"image": images, "quality": 1.0, "usable": 1})
    people = patients_and_eyes(cohort.photographs).loc[images]
    referrals = decide_referrals(predictions, quality, people, cohort.targets)
    grounds = grounds_to_refer(cohort.labels.loc[images], cohort.targets)
    known = people.assign(
        image=images,
        group=cohort.photographs.group,
        truth=grounds.fillna(_UNKNOWN).max(axis=1).fillna(0),
    ).reset_index(drop=True)
    decided = {"patient": referrals.patients}
    # A label that is known only by patient says nothing of a single eye.
    if not any(target.by_patient for target in cohort.targets):
        decided |= {"eye": referrals.eyes, "image": referrals.images}
    cases = pd.concat(
        known.groupby(known[unit].to_numpy(), sort=False)
        .agg(image=("image", "first"), group=("group", "first"), truth=("truth", "max"))
        .assign(by=unit, decision=table.decision.to_numpy())
        for unit, table in decided.items()
    )
    return cases[cases.truth != _UNKNOWN].reset_index(drop=True)


def decision_counts(cases: pd.DataFrame) -> pd.DataFrame:
    """How many of those with and without something to refer got each decision."""
    decisions = (REFER, RETAKE, NO_REFERRAL)
    rows = [
        (unit, wording, *((own.decision[own.truth == truth] == each).sum() for each in decisions))
        for unit, own in cases.groupby("by", sort=False)
        for truth, wording in ((1, "referable"), (0, "not referable"))
    ]
    return pd.DataFrame(rows, columns=["by", "labelled", *decisions])


def referral_table(cases: pd.DataFrame, seed: int) -> pd.DataFrame:
    """A row for each unit, and where there are retakes, for each way of counting them."""
    rows = []
    for unit, own in cases.groupby("by", sort=False):
        truth, is_retake = own.truth.to_numpy(), (own.decision == RETAKE).to_numpy()
        ways = {AS_REFERRED: 1, AS_ERRORS: 1 - truth, LEFT_OUT: np.nan}
        for way in ways if is_retake.any() else [AS_REFERRED]:
            called = np.where(is_retake, ways[way], own.decision == REFER).astype(float)
            if (kept := ~np.isnan(called)).any():
                given = truth[kept], called[kept], called[kept], own.group.to_numpy()[kept]
                found = label_measures(*given, seed, OF_CALLS)
                rows.append({"by": unit, "retakes": way, "cases": found.pop("images"), **found})
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["by", "retakes"])
