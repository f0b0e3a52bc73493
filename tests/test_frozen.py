"""The frozen learner, its thresholds and its gradients."""

import numpy as np
import pytest
from conftest import clustered_images
from scipy.linalg import sqrtm
from sklearn.kernel_ridge import KernelRidge as ReferenceRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, recall_score, roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from deepreap import pairwise
from deepreap.encoders.pooling import Covariance, FeatureMap, pool
from deepreap.models.decisions import best_f2_threshold, logistic_line, sensitivity_threshold
from deepreap.models.expansion import Expansion
from deepreap.models.frozen import FrozenLearner
from deepreap.models.frozen_heat import covariances_of, frozen_cams, place_effects
from deepreap.models.head import KernelRidgeHead
from deepreap.models.kernel_model import scores_together
from deepreap.models.ridge import KernelRidge
from deepreap.settings import Settings

LEARNER = FrozenLearner(Settings())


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
        KernelRidge(points, 0.5, limit).solve(rows, images.labels[rows], images.groups[rows], 0.2)
        for limit in (1000, 10)
    )
    kernel = pairwise.rbf(points, points, 0.5)
    np.testing.assert_allclose(kernel @ low_rank[0], kernel @ exact[0], atol=0.01)
    np.testing.assert_allclose(low_rank[1], exact[1], atol=0.01)


def test_a_tied_fit_minimises_its_stated_loss():
    images = clustered_images(60)
    eyes = np.r_[np.arange(45) // 3, np.arange(45, 60)]
    points, rows = images.inputs / 8, np.arange(0, 60, 2)
    ridge = KernelRidge(points, 0.5)
    groups = eyes // 2
    ridge.tie(eyes, groups, 0.05)
    weights, predicted = ridge.solve(rows, images.labels[rows], groups[rows], 0.2)
    kernel, same = rbf_kernel(points.astype(float), gamma=0.5), eyes[:, None] == eyes

    def least_squares(without=None):
        rows = np.flatnonzero((np.arange(60) % 2 == 0) & (groups != without))
        from_means = (np.eye(60) - same / same.sum(1, keepdims=True)) * (groups != without)
        terms = [kernel[rows] / 0.2**0.5, from_means @ kernel / 0.05**0.5, sqrtm(kernel).real]
        wanted = np.vstack([images.labels[rows] / 0.2**0.5, np.zeros((120, 4))])
        return kernel @ np.linalg.lstsq(np.vstack(terms), wanted)[0]

    np.testing.assert_allclose(kernel @ weights, least_squares(), atol=1e-4)
    np.testing.assert_allclose(predicted[1::2], least_squares()[1::2], atol=1e-4)
    left_out = [least_squares(groups[row])[row] for row in rows]
    np.testing.assert_allclose(predicted[rows], left_out, atol=1e-4)


def test_unlabelled_repeats_teach_what_the_camera_changes():
    images, rng = clustered_images(800, noise=0.5), np.random.default_rng(0)
    camera = 3 * rng.normal(size=(800, 12)) @ rng.normal(size=(12, 24))
    images.inputs[:] += camera
    labelled, test = images[:80:2], images[600:]
    unlabelled = images[80:600].with_labels(np.full((520, 4), np.nan))

    def auc(eyes):
        images.eyes[:] = eyes
        model = LEARNER.fit(labelled, unlabelled=unlabelled)
        return roc_auc_score(test.labels, model.scores(test.inputs)), len(model.support)

    (without, unused), (tied, used) = auc(np.arange(800)), auc(images.groups)
    assert (unused, used) == (40, 560)
    assert tied > without + 0.05


def test_models_of_one_kernel_score_together_as_they_do_alone():
    images = clustered_images()
    kernel = KernelRidgeHead().kernel(images.inputs, images.groups, images.eyes)
    models = [
        kernel.fit(labels, images.targets) for labels in (images.labels, 1 - images.labels[::-1])
    ]
    alone = [model.scores(images.inputs) for model in models]
    np.testing.assert_allclose(scores_together(models, images.inputs), alone, atol=1e-6)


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
    fitted = LogisticRegression(alpha=0, tol=1e-9).fit(probability[:, None], truth)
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
        LEARNER.load(tmp_path, images.targets).scores(images.inputs), model.scores(images.inputs)
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_expansion_scores_new_images_as_the_kernel_does(seed):
    images = clustered_images(600, width=200, seed=seed, noise=2)
    model, new = LEARNER.fit(images[:400]), images.inputs[400:]
    expansion, exact = (
        Expansion.of(model, images.inputs[:400], images.groups[:400]),
        model.scores(new),
    )
    errors = expansion.scores(new) - exact
    assert errors.std() < 0.08 * exact.std()
    linear = expansion._replace(curvatures=0 * expansion.curvatures)
    assert errors.std() < (linear.scores(new) - exact).std() / 2
    factors = np.arange(4.0)
    np.testing.assert_allclose(
        expansion.scaled(factors, 1).scores(new), expansion.scores(new) * factors + 1, atol=1e-4
    )


@pytest.mark.parametrize(("depth", "depths"), [(0, 1), (1, 2)])
def test_covariance_pooling_matches_scipys_matrix_root(depth, depths):
    values = np.random.default_rng(0).normal(2, 1, (40, 25))
    frequencies = np.arange(1 + depth, 25, depths).reshape(4, -1)
    expected = []
    for block in frequencies:
        cosines = np.cos(np.pi * (np.arange(25)[:, None] + 0.5) * block / 25) * (2 / 25) ** 0.5
        root = sqrtm(np.cov(values @ cosines, rowvar=False, bias=True))
        expected += list(root[np.triu_indices(len(block))])
    np.testing.assert_allclose(Covariance(values, depth, depths).roots(), expected, atol=1e-9)


def test_a_mirrored_maps_cells_are_the_pictures_own():
    picture = np.arange(16).reshape(4, 4)
    seen = FeatureMap(picture[:, ::-1].ravel()[2:9], np.arange(2, 9), 4, np.zeros(0)).mirrored()
    np.testing.assert_array_equal(seen.cells, seen.values)


@pytest.fixture
def views_and_model():
    rng = np.random.default_rng(0)
    views = [
        [
            FeatureMap(rng.normal(size=(12, 17)), np.arange(2, 14), 4, rng.normal(size=k))
            for k in (3, 0)
        ]
        for _ in range(2)
    ]
    return views, LEARNER.fit(clustered_images(width=len(pool(views))))


def test_gradients_match_finite_differences(views_and_model):
    views, model = views_and_model
    effects = place_effects(views[0], covariances_of(views[0]), model.gradients(pool(views))[1])
    for each, effect in zip(views[0], effects, strict=True):
        for place in range(12):
            before = model.scores(pool(views)[None])[0, 1]
            each.values[place] += 1e-6 * (each.values[place] - each.values.mean(0))
            assert (model.scores(pool(views)[None])[0, 1] - before) / 1e-6 == pytest.approx(
                effect[place] / len(views), abs=1e-6, rel=1e-3
            )


def test_heat_changes_with_random_head_weights(views_and_model):
    views, model = views_and_model
    trained = np.array(frozen_cams(model.patterns(pool(views)), views))
    model.weights = np.random.default_rng(0).permutation(model.weights)
    assert trained.min() == 0
    assert (
        np.corrcoef(trained.ravel(), np.ravel(frozen_cams(model.patterns(pool(views)), views)))[
            0, 1
        ]
        < 0.6
    )
