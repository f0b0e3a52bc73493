"""Refer, no referral or retake, for each image, eye and patient."""

import re

import numpy as np
import pandas as pd
from conftest import default_config, shown
from hypothesis import given
from hypothesis import strategies as st

from deepreap.cohort.identifying import identify, patients_and_eyes
from deepreap.cohort.targets import Finding, Grade, Targets
from deepreap.models.referral import decide_referrals, withhold_healthy_calls

GRADE = Grade("dr", tuple("01234"))


def as_predictions(calls):
    table = calls.rename_axis(index="image", columns="label").stack().reset_index(name="predicted")
    return table.assign(probability=0.5)


def as_quality(usable):
    return pd.DataFrame({"image": usable.index, "quality": usable * 0.9, "usable": usable})


def people_of(names):
    return patients_and_eyes(identify(list(names), default_config())[0].photographs)


@given(st.integers(0, 10**6))
def test_decisions_follow_the_rules_as_a_loop_applies_them(seed):
    rng, targets = np.random.default_rng(seed), Targets([GRADE, Finding("glaucoma")])
    names = [f"{p}_{side}_{n}.jpg" for p in range(8) for side in ("left", "right") for n in "ab"]
    names = [name for name in names if rng.random() < 0.7]
    grades = pd.Series(rng.choice(5, len(names), p=[0.6, 0.25, 0.05, 0.05, 0.05]), names)
    calls = pd.DataFrame(np.eye(5, dtype=int)[grades], names, GRADE.labels)
    calls["glaucoma"] = (rng.random(len(names)) < 0.1) * 1
    usable = pd.Series(rng.integers(2, size=len(names)), names)
    predictions, quality = as_predictions(calls), as_quality(usable)
    found = decide_referrals(predictions, quality, people_of(names), targets)

    def decision(own):
        if any(grades[name] >= 2 or calls.glaucoma[name] for name in own):
            return "refer"
        return "no referral" if usable[own].any() else "retake"

    assert list(found.images.decision) == [decision([name]) for name in names]
    eyes = {}
    for name in names:
        eyes.setdefault(tuple(name.split("_")[:2]), []).append(name)
    by_eye = {eye: decision(own) for eye, own in eyes.items()}
    assert found.eyes.set_index(["patient", "eye"]).decision.to_dict() == by_eye
    for own, reason in zip(eyes.values(), found.eyes.reason, strict=True):
        assert re.findall(r"dr=(\d)", reason) == [str(n) for n in [grades[own].max()] if n >= 2]
    assert list(found.patients.patient) == list(dict.fromkeys(each for each, _ in eyes))
    for patient, given_decision, _ in found.patients.itertuples(index=False):
        own = {each for (whose, _), each in by_eye.items() if whose == patient}
        assert given_decision == next(d for d in ("refer", "retake", "no referral") if d in own)

    gated = withhold_healthy_calls(predictions, quality, targets)
    is_usable = gated.image.map(usable) == 1
    assert list(gated.predicted[is_usable]) == list(predictions.predicted[is_usable])
    assert not gated.predicted[~is_usable & (gated.label == "dr=0")].eq(1).any()
    is_empty = gated.predicted.isna().groupby(gated.image, sort=False).all()
    assert list(is_empty) == list(found.images.decision == "retake")


def test_the_columns_the_reasons_and_a_file_that_could_not_be_read():
    targets = Targets.findings(["normal", "C", "quality"])
    rows = {
        "1_left.jpg": [0, 1, 1],
        "1_right.jpg": [1, 0, 0],
        "2_left.jpg": [1, 0, 0],
        "3_left.jpg": [1, 0, 0],
        "lone.jpg": [0, 0, 0],
    }
    calls = pd.DataFrame.from_dict(rows, "index", columns=targets.labels)
    quality = as_quality(pd.Series([0, 0, 1, 1, 1], calls.index))
    readable = default_config(report={"names": {"C": "cataract"}}).report.readable
    people = people_of([*rows, "2_right.jpg"])
    images, _, patients = decide_referrals(
        as_predictions(calls), quality, people, targets, readable
    )
    assert ",".join(images) == (
        "image,patient,eye,quality,usable,decision,normal,C,quality (call),reason"
    )
    assert shown(images.normal) == "0 . 1 1 0 ."
    assert shown(images.eye) == "left right left left . right"
    assert patients.to_numpy().tolist() == [
        ["1", "refer", "left eye: cataract, quality"],
        ["2", "retake", "right eye: no usable photograph"],
        ["3", "no referral", "nothing to refer"],
        ["lone.jpg", "refer", "not normal"],
    ]


def test_folders_that_reuse_ids_have_their_own_patients_and_arrays_have_none():
    files = ["/data/north/1_left.jpg", "/data/north/1_right.jpg", "/data/south/1_left.jpg"]
    people = people_of([*files, np.zeros((8, 8, 3), np.uint8)])
    assert list(people.patient) == ["north/1", "north/1", "south/1", "3"]
    assert people.eye.is_unique
    assert list(people_of([np.zeros((8, 8, 3), np.uint8)] * 2).patient) == ["0", "1"]
