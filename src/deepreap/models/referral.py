"""From calls to a decision for each image, eye and patient: refer, no referral or retake.

A cataract is a finding and also blurs, so a photograph that is not usable may still be referred.
It is never passed as healthy.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from deepreap.cohort.targets import Finding, Grade, Targets

REFER, NO_REFERRAL, RETAKE = "refer", "no referral", "retake"
RESEARCH_ONLY = (
    "This is a research tool, not a medical device. Do not use it to diagnose or treat anyone."
)
# Of its eyes' decisions, the one that comes first here is the patient's.
_BY_URGENCY = (REFER, RETAKE, NO_REFERRAL)
_NOTHING_FOUND, _NOT_USABLE = "nothing to refer", "no usable photograph"


class Referrals(NamedTuple):
    """Each table has a `decision` and its `reason`."""

    # `image, patient, eye, quality, usable, decision`, each target's call, and `reason`.
    images: pd.DataFrame
    # `patient, eye, images, decision, reason`. `eye` is left or right, if that is known.
    eyes: pd.DataFrame
    # `patient, decision, reason`.
    patients: pd.DataFrame


def _calls(predictions: pd.DataFrame, targets: Targets) -> pd.DataFrame:
    calls = predictions.drop_duplicates(["image", "label"]).pivot(
        index="image", columns="label", values="predicted"
    )
    return calls.reindex(predictions.image.unique(), columns=targets.labels).astype(float)


def grounds_to_refer(labels: pd.DataFrame, targets: Targets) -> pd.DataFrame:
    """Which of each image's calls, or true labels, refer it: 1, 0, or NaN for unknown.

    The lack of a healthy finding, such as "normal", does so too if no pathology explains it.
    """
    healthy = [t.name for t in targets if isinstance(t, Finding) and not any(t.pathologies())]
    is_explained = labels.loc[:, targets.pathologies()].eq(1).any(axis=1)
    lacking = (1 - labels[healthy]).mask(is_explained, 0, axis=0)
    return pd.concat([labels.loc[:, targets.referable()], lacking], axis=1)


def _is_usable(quality: pd.DataFrame, images: pd.Index | pd.Series) -> np.ndarray:
    return images.isin(quality.image[quality.usable == 1])


def withhold_healthy_calls(
    predictions: pd.DataFrame, quality: pd.DataFrame, targets: Targets
) -> pd.DataFrame:
    """`predictions`, with `predicted` empty where an unusable photograph would pass as healthy.

    One that is referred keeps its calls, but for any target that calls it healthy.
    """
    calls = _calls(predictions, targets)
    is_withheld = np.zeros(calls.shape, bool)
    is_withheld[~grounds_to_refer(calls, targets).eq(1).any(axis=1)] = True
    calls_healthy = calls.eq(1).to_numpy() & ~targets.pathologies()
    for _, own, _ in targets.columns():
        is_withheld[calls_healthy[:, own].any(1), own] = True
    is_withheld[_is_usable(quality, calls.index)] = False
    rows = calls.index.get_indexer(predictions.image)
    columns = calls.columns.get_indexer(predictions.label)
    kept = predictions.predicted.astype("Int64").mask(is_withheld[rows, columns])
    return predictions.assign(predicted=kept)


def _called_values(calls: pd.DataFrame, targets: Targets) -> pd.DataFrame:
    values = {}
    for target in targets:
        own = calls[target.labels].fillna(0).to_numpy()
        places = own[:, 0].astype(int) if isinstance(target, Finding) else own.argmax(1)
        called = pd.Series(np.array(target.values, object)[places], calls.index)
        values[target.name] = called.where(calls[target.labels].notna().all(axis=1))
    return pd.DataFrame(values)


def _decided(
    grounds: pd.DataFrame, is_usable: np.ndarray, targets: Targets, readable: Callable[[str], str]
) -> pd.DataFrame:
    """The `decision` and `reason` for images, or for eyes with the grounds of all their images."""
    grounds = grounds.copy()
    for grade in (target for target in targets if isinstance(target, Grade)):
        worst_first = [label for label in reversed(grade.labels) if label in grounds]
        grounds[worst_first] &= grounds[worst_first].cumsum(axis=1) == 1
    referable = set(np.array(targets.labels)[targets.referable()])
    wording = np.array([("" if each in referable else "not ") + readable(each) for each in grounds])
    found = [", ".join(wording[own]) for own in grounds.to_numpy(bool)]
    cases = [grounds.any(axis=1), is_usable]
    return pd.DataFrame(
        {
            "decision": np.select(cases, [REFER, NO_REFERRAL], RETAKE),
            "reason": np.select(cases, [found, _NOTHING_FOUND], _NOT_USABLE),
        },
        grounds.index,
    )


def _by_patient(eyes: pd.DataFrame) -> pd.DataFrame:
    located = (eyes.eye.astype(object) + " eye: ").fillna("") + eyes.reason
    eyes = eyes.assign(reason=located.mask(eyes.decision == NO_REFERRAL, _NOTHING_FOUND))
    urgency = eyes.decision.map(_BY_URGENCY.index)
    leading = eyes[urgency == urgency.groupby(eyes.patient).transform("min")]
    said = leading.drop_duplicates(["patient", "reason"]).groupby("patient")
    patients = said.agg(decision=("decision", "first"), reason=("reason", "; ".join))
    return patients.loc[eyes.patient.unique()].reset_index()


def decide_referrals(
    predictions: pd.DataFrame,
    quality: pd.DataFrame,
    people: pd.DataFrame,
    targets: Targets,
    readable: Callable[[str], str] = str,
) -> Referrals:
    """Decide on every image of `people`, which comes from `patients_and_eyes`.

    An image with no prediction could not be read, and is to be retaken. `readable` words a label.
    """
    predictions = predictions[predictions.label.isin(targets.labels)]
    calls = _calls(withhold_healthy_calls(predictions, quality, targets), targets)
    calls, is_usable = calls.reindex(people.index), _is_usable(quality, people.index)
    grounds = grounds_to_refer(calls, targets).eq(1)
    decided = _decided(grounds, is_usable, targets, readable)

    # One photograph is enough to refer an eye, and one usable photograph to clear it.
    by_eye = people.assign(usable=is_usable).groupby("eye", sort=False)
    eyes = by_eye.agg(
        patient=("patient", "first"), eye=("side", "first"), images=("usable", "size")
    )
    of_eyes = grounds.groupby(people.eye, sort=False).any(), by_eye.usable.any().to_numpy()
    eyes = eyes.join(_decided(*of_eyes, targets, readable)).reset_index(drop=True)

    scores = quality.drop_duplicates("image").set_index("image").quality
    images = pd.DataFrame(
        {
            "image": people.index,
            "patient": people.patient,
            "eye": people.side,
            "quality": scores.reindex(people.index, fill_value=0.0),
            "usable": is_usable.astype(int),
            "decision": decided.decision,
        }
    )
    taken = {name: f"{name} (call)" for name in [*images, "reason"]}
    images = images.join(_called_values(calls, targets).rename(columns=taken))
    return Referrals(
        images.assign(reason=decided.reason).reset_index(drop=True), eyes, _by_patient(eyes)
    )
