"""The frozen learner, its thresholds and its gradients."""

import numpy as np
import pytest
from conftest import clustered_images
from sklearn.kernel_ridge import KernelRidge as ReferenceRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, recall_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from deepreap import pairwise
from deepreap.explain.frozen import frozen_cams
from deepreap.learners.decisions import best_f2_threshold, logistic_line, sensitivity_threshold
from deepreap.learners.familiarity import fit_familiarity
from deepreap.learners.frozen import FrozenLearner
from deepreap.learners.pooling import FeatureMap, channel_gradients, pool

LEARNER = FrozenLearner({"gamma": 0.5, "penalty": 0.2})


def test_scores_and_left_out_scores_match_refitting():
    images = clustered_images(60)
    images.groups[:7] = 0
    model = LEARNER.fit(images)
    points, centred = model.represent(images.inputs).astype(float), images.labels - model.offsets
    reference = ReferenceRidge(alpha=0.2, kernel="rbf", gamma=0.5)
    np.testing.assert_allclose(
        model.scores(images.inputs) - model.offsets,
        reference.fit(points, centred).predict(points),
        atol=1e-4,
    )
    refitted = cross_val_predict(
        reference, points, centred, groups=images.groups, cv=LeaveOneGroupOut()
    )
    np.testing.assert_allclose(model.left_out - model.offsets, refitted, atol=1e-4)


def test_the_low_rank_fit_is_exact_when_every_row_is_a_landmark():
    images, rows = clustered_images(), np.arange(200)
    points = images.inputs / 8
    exact, low_rank = (
        pairwise.KernelRidge(points, 0.5, limit).solve(
            rows, images.labels[rows], images.groups[rows], 0.2
        )
        for limit in (1000, 10)
    )
    kernel = pairwise.rbf(points, points, 0.5)
    np.testing.assert_allclose(kernel @ low_rank[0], kernel @ exact[0], atol=0.01)
    np.testing.assert_allclose(low_rank[1], exact[1], atol=0.01)


def test_an_unknown_label_is_not_a_negative():
    images = clustered_images()
    labels = images.labels.copy()
    labels[:100, 0], labels[:, 3] = np.nan, np.nan
    model = LEARNER.fit(images.with_labels(labels))
    without = LEARNER.fit(images[100:], start=model)
    np.testing.assert_allclose(
        model.scores(images.inputs)[:, 0], without.scores(images.inputs)[:, 0], atol=1e-4
    )
    assert (
        model.decisions.probabilities(model.scores(images.inputs))[:, 3].max()
        < model.decisions.thresholds[3]
    )


def test_thresholds_and_calibration_match_their_references():
    rng = np.random.default_rng(0)
    probability = rng.beta(0.5, 2, 3000)
    truth = (rng.random(3000) < probability).astype(float)
    fitted = LogisticRegression(C=np.inf, tol=1e-9).fit(probability[:, None], truth)
    np.testing.assert_allclose(
        logistic_line(probability, truth), [*fitted.coef_[0], *fitted.intercept_], rtol=1e-4
    )
    best = max(fbeta_score(truth, probability >= cut, beta=2) for cut in np.linspace(0.02, 0.6, 40))
    assert (
        fbeta_score(truth, probability >= best_f2_threshold(probability, truth), beta=2)
        > best - 0.005
    )
    cut = sensitivity_threshold(probability, truth, 0.9)
    assert recall_score(truth, probability > cut) < 0.9 <= recall_score(truth, probability >= cut)


def test_a_saved_head_gives_the_same_scores(tmp_path):
    images = clustered_images()
    model = LEARNER.fit(images)
    model.save(tmp_path)
    np.testing.assert_array_equal(
        LEARNER.load(tmp_path).scores(images.inputs), model.scores(images.inputs)
    )


def test_unfamiliar_images_are_flagged():
    images = clustered_images(1200)
    familiarity = fit_familiarity(images.inputs[:800], images.groups[:800])
    assert familiarity.is_unfamiliar(images.inputs[800:]).mean() < 0.05
    assert familiarity.is_unfamiliar(images.inputs[800:] + 3).all()


@pytest.fixture
def maps_and_model():
    rng = np.random.default_rng(0)
    maps = [
        FeatureMap(rng.normal(size=(12, 3)), np.arange(2, 14), 4, rng.normal(size=k))
        for k in (3, 0)
    ]
    return maps, LEARNER.fit(clustered_images(width=len(pool(maps))))


def test_gradients_match_finite_differences(maps_and_model):
    maps, model = maps_and_model
    for each, gradient in zip(
        maps, channel_gradients(maps, model.gradients(pool(maps))[1]), strict=True
    ):
        for channel in range(3):
            before = model.scores(pool(maps)[None])[0, 1]
            each.values[:, channel] += 1e-6
            assert (model.scores(pool(maps)[None])[0, 1] - before) / 1e-6 == pytest.approx(
                gradient[channel], abs=1e-5
            )


def test_heat_changes_with_random_head_weights(maps_and_model):
    maps, model = maps_and_model
    trained = np.array(frozen_cams(model, maps, range(4)))
    model.weights = np.random.default_rng(0).permutation(model.weights)
    assert trained.min() == 0
    assert np.corrcoef(trained.ravel(), np.ravel(frozen_cams(model, maps, range(4))))[0, 1] < 0.6
