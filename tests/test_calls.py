"""Operating points, coherent calls, and the cut points of a grade."""

from dataclasses import replace

import numpy as np
import pytest
from conftest import clustered_images
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import balanced_accuracy_score, cohen_kappa_score, recall_score

from deepreap.cohort.targets import Classes, Finding, Grade, Targets
from deepreap.models.coherence import Coherence
from deepreap.models.decisions import Decisions, fit_decisions
from deepreap.models.operating_points import decisions_for_use
from deepreap.settings.images import DecisionSettings

EYES = Targets.findings(["normal", "drusen", "glaucoma", "rare one", "rare two"])


def kept_decisions(scores, labels, targets, **settings):
    images = replace(clustered_images(len(labels)), labels=labels, targets=targets)
    settings = DecisionSettings(**settings)
    decisions = fit_decisions(scores, labels, images.groups, targets, settings)
    return decisions_for_use(decisions, images, settings)


def eyes(seed, count=600):
    rng = np.random.default_rng(seed)
    diseases = rng.random((count, 4)) < [0.3, 0.2, 0.02, 0.02]
    diseases[:, 3] &= ~diseases[:, 2]
    labels = np.c_[~diseases.any(1), diseases].astype(float)
    return labels + rng.normal(size=labels.shape), labels


def test_each_finding_gets_its_best_balanced_accuracy():
    rng = np.random.default_rng(0)
    labels = (rng.random((8000, 2)) < [0.4, 0.03]).astype(float)
    scores, targets = 2 * labels + rng.normal(size=labels.shape), Targets.findings("ab")
    calls = kept_decisions(scores, labels, targets).calls(scores)
    for truth, score, called in zip(labels.T, scores.T, calls.T, strict=True):
        best = max(balanced_accuracy_score(truth, score > cut) for cut in np.linspace(0, 2, 21))
        assert balanced_accuracy_score(truth, called) > best - 0.01
    by_f2 = kept_decisions(scores, labels, targets, operating_point="f2")
    assert len(set(by_f2.thresholds)) == 1
    assert by_f2.calls(scores)[:, 1].sum() < calls[:, 1].sum() / 2


@given(st.integers(0, 1000), st.sampled_from([{}, {"operating_point": "f2"}, {"threshold": 0.5}]))
def test_an_eye_is_called_either_normal_or_diseased(seed, settings):
    scores, labels = eyes(seed)
    labels[0, :2] = 1  # A slip in the sheet.
    calls = kept_decisions(scores, labels, EYES, **settings).calls(3 * eyes(seed + 1)[0] - 1)
    np.testing.assert_array_equal(calls[:, 0], ~calls[:, 1:].any(1))
    assert calls[:, 1:3].all(1).any()


def test_a_sensitivity_that_was_asked_for_is_kept_for_diseases():
    scores, labels = eyes(0)
    calls = kept_decisions(scores, labels, EYES, sensitivity=0.9).calls(scores)
    assert recall_score(labels[:, 1:3], calls[:, 1:3], average=None).min() >= 0.9


def test_rare_diseases_exclude_each_other_only_where_no_image_has_two():
    assert not Coherence.of(eyes(0)[1], EYES).excludes[3, 4]
    diagnoses = np.eye(5)[np.repeat(np.arange(5), [300, 100, 100, 5, 5])]
    assert Coherence.of(diagnoses, EYES).excludes[3, 4]
    assert not Coherence.of(eyes(0)[1][:, 1:], Targets(EYES[1:])).needs_one


def test_a_finding_gives_way_to_a_grade_that_rules_it_out(tmp_path):
    targets, grades = Targets([Finding("normal"), Grade("dr", tuple("012"))]), np.arange(90) % 3
    labels = np.c_[grades == 0, np.eye(3)[grades]]
    scores = targets.to_outputs(labels) + np.random.default_rng(0).normal(0, 0.3, (90, 3))
    kept_decisions(scores, labels, targets).save(tmp_path)
    calls = Decisions.load(tmp_path, targets).calls(np.array([[2.0, 2, 2], [2, -1, -1]]))
    assert calls.tolist() == [[False, False, False, True], [True, True, False, False]]


@pytest.mark.parametrize("seed", range(3))
def test_cut_points_give_a_higher_kappa_than_rounding(seed):
    rng, targets = np.random.default_rng(seed), Targets([Grade("dr", tuple("01234"))])
    grades = rng.choice(5, 4000, p=[0.4, 0.15, 0.2, 0.15, 0.1])
    scores = (grades + rng.normal(size=4000))[:, None].repeat(4, 1)
    fitted = fit_decisions(
        scores[:2000], np.eye(5)[grades[:2000]], np.arange(2000), targets, DecisionSettings()
    )
    rounding = fitted._replace(thresholds=np.full(4, 0.5))
    rounded = rounding.calls(scores[2000:]).argmax(1)
    np.testing.assert_array_equal(rounded, np.rint(fitted.calibrated(scores[2000:]).sum(1)))
    before, after = (
        cohen_kappa_score(grades[2000:], called, weights="quadratic")
        for called in (rounded, fitted.calls(scores[2000:]).argmax(1))
    )
    assert after > before


@pytest.mark.parametrize("values", [("0", "1"), ("No", "Yes"), ("normal", "glaucoma")])
def test_a_class_that_says_no_refers_no_one(values):
    assert Classes("diagnosis", values).referable() == [False, True]
