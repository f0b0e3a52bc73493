"""The measures of grades and classes, against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

from deepreap.cohort.targets import Classes, Grade, Targets
from deepreap.evaluation.clinical import with_truth
from deepreap.evaluation.grades import (
    Cases,
    confusion_table,
    grade_table,
    weighted_agreement,
    with_cuts,
)
from deepreap.models.decisions import Decisions

VALUES = ("0", "1", "2", "3")
NAMES = pd.Index([f"{number:03d}" for number in range(200)], name="image")
# Two photographs of each eye, and two eyes of each patient.
PHOTOGRAPHS = pd.DataFrame(
    {"eye": range(200), "group": np.arange(200) // 4, "side": list("llrr") * 50}, NAMES
)
PHOTOGRAPHS["patient"] = PHOTOGRAPHS.group.astype(str)


def scored_at_random(target, seed):
    rng, targets = np.random.default_rng(seed), Targets([target])
    truth = np.repeat(rng.integers(4, size=100), 2)
    labels = pd.DataFrame(np.eye(4)[truth], NAMES, target.labels)
    scores = (
        3 * targets.to_outputs(labels.to_numpy())
        - 1.5
        + 2 * rng.normal(size=(200, target.output_count))
    )
    ones = np.ones(target.output_count)
    predictions = Decisions(targets, ones, 0 * ones, ones).table(NAMES.to_numpy(), scores)
    return with_truth(predictions, labels, PHOTOGRAPHS.group, targets), truth


@pytest.mark.parametrize(("kind", "weighting"), [(Grade, "quadratic"), (Classes, None)])
@pytest.mark.parametrize("seed", range(3))
def test_the_measures_match_under_any_weights(kind, weighting, seed):
    scored, truth = scored_at_random(target := kind("dr", VALUES), seed)
    cases, weights = Cases.of(scored, target), np.random.default_rng(seed).integers(1, 4, 200)
    expected = {
        "kappa": reference.cohen_kappa_score(
            truth, cases.called, weights=weighting, sample_weight=weights
        ),
        "accuracy": reference.accuracy_score(truth, cases.called, sample_weight=weights),
        "macro_auroc": reference.roc_auc_score(
            truth, cases.probabilities, multi_class="ovr", sample_weight=weights
        ),
    }
    found = weighted_agreement(cases, target, weights[None].astype(float))
    assert {name: value[0] for name, value in found.items()} == pytest.approx(expected)
    counts = confusion_table(scored, Targets([target])).cases.to_numpy().reshape(4, 4)
    np.testing.assert_array_equal(counts, reference.confusion_matrix(truth, cases.called))


def test_an_eye_is_the_mean_of_its_photographs_and_a_cut_adds_up_the_grades_above():
    scored, truth = scored_at_random(target := Grade("dr", VALUES), 0)
    by_image, by_eye = grade_table(scored, Targets([target]), PHOTOGRAPHS, 0).itertuples()
    probabilities = scored.probability.to_numpy().reshape(200, 4)
    called = np.rint(probabilities.reshape(100, 2, 4).mean(1) @ np.arange(4))
    assert (by_eye.by, by_eye.cases) == ("eye", 100)
    assert by_eye.kappa == pytest.approx(
        reference.cohen_kappa_score(truth[::2], called, weights="quadratic")
    )
    _, with_fitted_cuts = grade_table(
        scored, Targets([target]), PHOTOGRAPHS, 0, {"dr": [1, 1.2, 2]}
    ).accuracy
    expected = probabilities.reshape(100, 2, 4).mean(1) @ np.arange(4)
    assert with_fitted_cuts == np.mean((expected[:, None] >= [1, 1.2, 2]).sum(1) == truth[::2])
    assert by_image.kappa_low < by_image.kappa < by_image.kappa_high
    cut = with_cuts(scored, Targets([target])).query("label == 'dr>=2'")
    np.testing.assert_allclose(
        cut[["probability", "truth"]].T, [probabilities[:, 2:].sum(1), truth >= 2]
    )
