"""Targets, and the closed-form head as a scikit-learn estimator."""

import doctest

import numpy as np
import pandas as pd
import pytest
from conftest import clustered_images
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from deepreap import KernelRidgeHead
from deepreap.cohort.gradings import as_gradings, consensus
from deepreap.cohort.targets import Classes, Finding, Grade, Targets
from deepreap.models import head

TARGETS = Targets([Finding("drusen"), Grade("dr", ("0", "1", "2")), Classes("type", ("a", "b"))])


@parametrize_with_checks([KernelRidgeHead()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_example_in_the_docstring():
    assert doctest.testmod(head) == (0, 2)


def test_it_can_be_tuned_and_learns_a_grade():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(400, 5))
    grades = np.digitize(features[:, 0] + 0.3 * rng.normal(size=400), [-0.5, 0.3, 1.2])
    search = GridSearchCV(KernelRidgeHead(ordered=True), {"penalty": [0.2, 1]}, cv=2)
    called = search.fit(features[:300], grades[:300]).predict(features[300:])
    assert cohen_kappa_score(grades[300:], called, weights="quadratic") > 0.8


def test_named_patients_are_left_out_together():
    images = clustered_images(noise=30)
    names = [f"patient {number}" for number in images.groups]

    def error(groups):
        fitted = KernelRidgeHead().fit(images.inputs, images.labels, groups)
        return np.abs(fitted.left_out_ - images.labels).mean()

    assert error(None) < 0.1 < 0.3 < error(names)


def test_values_become_labels_and_outputs():
    values = pd.DataFrame(
        {"drusen": ["1", None], "dr": ["1", "ungradable"], "type": [None, "b"]}, dtype=object
    )
    labels = TARGETS.to_labels(values)
    assert list(labels) == ["drusen", "dr=0", "dr=1", "dr=2", "type=a", "type=b"]
    unknown = [np.nan]
    np.testing.assert_array_equal(labels, [[1, 0, 1, 0, *unknown * 2], [*unknown * 4, 0, 1]])
    outputs = TARGETS.to_outputs(labels.to_numpy())
    np.testing.assert_array_equal(outputs, [[1, 1, 0, *unknown * 2], [*unknown * 3, 0, 1]])
    assert Targets.from_records(TARGETS.records()) == TARGETS


@given(st.lists(st.floats(0, 1), min_size=5, max_size=5))
def test_a_grades_and_a_classs_probabilities_sum_to_one_and_one_is_called(outputs):
    (probabilities,) = TARGETS.probabilities(np.array([outputs]))
    (calls,) = TARGETS.calls(np.array([outputs]), np.full(5, 0.3))
    assert probabilities.min() >= 0
    assert [probabilities[1:4].sum(), probabilities[4:].sum()] == pytest.approx([1, 1])
    assert probabilities[1:4] @ [0, 1, 2] == pytest.approx(sum(outputs[1:3]))
    assert [calls[0], calls[1:4].sum(), calls[4:].sum()] == [outputs[0] >= 0.3, 1, 1]


def test_the_majority_stands_and_a_tie_is_unknown():
    values = pd.DataFrame({"dr": list("1120132"), "amd": [None] * 6 + ["1"]}, list("aaabbcd"))
    agreed = consensus(as_gradings(values, list("xyzxyxx"))).reindex(list("abcd")).fillna("")
    assert agreed.to_dict("list") == {"dr": ["1", "", "3", "2"], "amd": ["", "", "", "1"]}
