"""The patch head, its training, and when it is used."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import clustered_images, default_config
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

from deepreap.cohort.targets import Finding, Targets
from deepreap.encoders.patches import as_bytes, unusual_patches
from deepreap.encoders.pooling import FeatureMap
from deepreap.models.blend import BlendLearner
from deepreap.models.frozen import FrozenLearner
from deepreap.models.mixing import OutOfFold
from deepreap.models.operating_points import for_use
from deepreap.models.patch_gradients import Batch, gradients
from deepreap.models.patch_head import PatchHead
from deepreap.models.patch_training import fit_patch_head
from deepreap.settings.images import PatchHeadSettings

SHAPES = [(6, 4), (4,), (4, 2), (2,)]


def random_head(rng):
    return PatchHead(*(rng.normal(0, 0.5, shape) for shape in SHAPES))


@pytest.mark.parametrize("seed", range(3))
def test_gradients_match_finite_differences(seed):
    rng = np.random.default_rng(seed)
    head, typical, patches = random_head(rng), rng.random(4), list(rng.normal(size=(4, 9, 6)))
    truth, dropping = (
        np.array([[1, 0], [0, 0], [np.nan, 1], [1, 1]]),
        rng.integers(2, size=(4, 4)) * 1.25,
    )
    # The second output is known only for each pair of images.
    mixing = np.array([np.eye(4), np.kron(np.eye(2), np.full((2, 2), 0.5))])

    def loss(flat):
        parts = np.split(flat, np.cumsum([np.prod(shape) for shape in SHAPES])[:-1])
        filters, biases, readout, offsets = map(np.reshape, parts, SHAPES, strict=True)
        totals = (np.maximum(np.array(patches) @ filters + biases, 0) ** 2).sum(1) / 0.6
        scores = (np.log1p(totals) - typical) * dropping @ readout + offsets
        scores[:, 1] = scores[:, 1].reshape(2, 2).mean(1).repeat(2)
        known = ~np.isnan(truth)
        return log_loss(truth[known], expit(scores[known]), normalize=False) / 4

    found, _ = gradients(head, Batch(patches, truth, mixing, dropping), typical)
    expected = approx_fprime(np.concatenate(head, axis=None), loss, 1e-7)
    np.testing.assert_allclose(np.concatenate(found, axis=None), expected, atol=1e-5)


def test_the_mean_of_heads_and_the_evidence_add_up():
    rng = np.random.default_rng(0)
    heads, patches = [random_head(rng) for _ in range(3)], rng.normal(size=(9, 6))
    joined = PatchHead.mean_of(heads)
    score = joined.score(patches)
    np.testing.assert_allclose(score, np.mean([head.score(patches) for head in heads], 0))
    np.testing.assert_allclose(joined.evidence(patches).sum(0) + joined.offsets, score, atol=1e-6)


def test_the_unusual_half_of_the_patches_is_kept():
    values = np.ones((10, 4), np.float32) + np.outer(np.arange(10) == 7, [3, 0, 0, 0])
    patches, cells = unusual_patches([FeatureMap(values, np.arange(10) + 5, 4, np.zeros(0))] * 2)
    assert (patches.dtype, len(patches), cells[0]) == (np.int8, 5, 12)
    assert list(patches[0]) == [43, 0, 0, 0]


@pytest.fixture
def lesions():
    """A sick eye has one odd patch among 60, which a mean hardly shows. Its fellow eye is healthy."""
    rng, images = np.random.default_rng(0), clustered_images(400, labels=1)
    values = rng.normal(size=(400, 60, 16)) * np.linspace(3, 0.5, 16)
    is_sick = (images.labels[:, 0] == 1) & (np.arange(400) % 2 == 0)
    values[is_sick, 0, -3:] += 3
    return images, as_bytes(values * 8), is_sick


def fitted(images, patches, folder, threads=1):
    readers = [lambda own=own: own for own in patches]
    return fit_patch_head(
        readers, images, PatchHeadSettings(units=8, steps=300), 0, threads, folder
    )


@pytest.mark.parametrize("by_patient", [False, True])
def test_it_finds_one_odd_patch_and_points_at_it(lesions, tmp_path, by_patient):
    images, patches, is_sick = lesions
    labels = images.labels if by_patient else is_sick[:, None] * 1.0
    images = replace(images, labels=labels, targets=Targets([Finding("a", by_patient=by_patient)]))
    head, left_out = fitted(images[:300], patches[:300], tmp_path)
    assert roc_auc_score(is_sick[:300], left_out) > 0.9
    assert roc_auc_score(is_sick[300:], [head.score(own) for own in patches[300:]]) > 0.9
    assert roc_auc_score(is_sick, patches[..., -3:].mean((1, 2))) < 0.85
    assert np.mean([head.evidence(own).argmax() == 0 for own in patches[300:][is_sick[300:]]]) > 0.9


def test_left_out_scores_never_saw_the_patient_and_cores_change_nothing(lesions, tmp_path):
    images, patches, _ = lesions
    # Both photographs of an eye are the same, and the labels have nothing to do with them.
    copies = patches[1::2].repeat(2, 0)
    (head, left_out), (_, on_three) = (fitted(images, copies, tmp_path, n) for n in (1, 3))
    np.testing.assert_array_equal(left_out, on_three)
    assert roc_auc_score(images.labels, left_out) < 0.6
    assert roc_auc_score(images.labels, [head.score(own) for own in copies]) > 0.7


def test_the_second_head_gets_a_share_only_on_evidence():
    shares = []
    for seed in range(10):
        images, rng = clustered_images(100, seed=seed), np.random.default_rng(seed)
        first, second, noise = rng.normal(size=(3, 100, 4))
        judge, signal = OutOfFold.of(images), 1.5 * images.labels
        shares.append(
            [
                judge.best_mix(signal + first, other).shares.max()
                for other in (signal + second, noise)
            ]
        )
    useful, useless = np.transpose(shares)
    assert useful.min() > 0
    assert np.mean(useless > 0) <= 0.2


def test_a_label_of_two_patients_gets_no_weights():
    images = clustered_images(100)
    images.labels[:, 3] = np.arange(100) < 4
    (factors,) = OutOfFold.of(images).best_mix(images.labels + 0.1).factors
    assert factors[3] == 0 < factors[:3].min()


def test_a_label_with_no_calibration_is_still_ranked_but_never_called():
    images, settings = clustered_images(120), default_config()
    # The cases lie in opposite directions, so each one that is left out gets the lowest of scores.
    features, is_case = images.inputs.copy(), np.arange(120) < 8
    features[:8] = np.repeat(8 * np.r_[np.eye(24)[:2], -np.eye(24)[:2]], 2, 0)
    images.labels[:, 3] = is_case
    records = np.array([(row,) for row in features], [("pooled", np.float16, 24)])
    images, learner = replace(images, inputs=records), BlendLearner(FrozenLearner(settings))
    learner.encoder = SimpleNamespace(fine=None)
    model = for_use(learner.fit(images, 0), images, settings.decisions)
    scores = model.scores(records)
    probabilities = model.decisions.probabilities(scores)[:, 3]
    assert probabilities == pytest.approx(8.5 / 121, rel=0.01)
    assert roc_auc_score(is_case, probabilities) > 0.9
    assert not model.decisions.calls(scores)[:, 3].any()


def test_each_label_leans_on_the_head_that_knows_it():
    images, noise = (
        clustered_images(1000, labels=2),
        np.random.default_rng(0).normal(size=(2, 1000, 2)),
    )
    # The heads share most of their errors, as two that see one photograph do.
    first, second = (
        images.labels * own + noise[0] + 0.3 * each
        for own, each in (([2, 1.2], noise[1]), ([1.2, 2], -noise[1]))
    )
    assert list(OutOfFold.of(images).best_mix(first, second).shares) == [0.25, 0.75]
