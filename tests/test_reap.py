"""The three steps, choosing images and finding wrong labels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import clustered_images, default_config
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score
from sklearn.semi_supervised import LabelSpreading

from deepreap import pairwise
from deepreap.cohort.splits import combinations
from deepreap.cohort.targets import Finding, Grade, Targets
from deepreap.evaluation.validation import hold_out_sites
from deepreap.labelling.suspects import rank_labels
from deepreap.models.frozen import FrozenLearner, closed_form_head
from deepreap.reap.additions import draw_additions, scaled
from deepreap.reap.shared_fits import refit_together
from deepreap.reap.spreading import Spreader, normalised
from deepreap.reap.stages import fit_stage
from deepreap.reap.step_two import step_two
from deepreap.reap.sweep import smallest_fraction, summarise_sweep, sweep_fractions
from deepreap.reap.underfit import falsify, rank_categories, trials

LEARNER = FrozenLearner(default_config())


class Spy:
    def __init__(self):
        self.seen = []

    def fit(self, images, seed, start=None, unlabelled=None):
        self.seen.append(images if unlabelled is None else images + unlabelled)
        return LEARNER.fit(images)


@given(st.integers(0, 1000), st.sampled_from([2, 5, 20]), st.sampled_from([0.2, 0.8]))
def test_spreading_matches_scikit_learn(seed, gamma, alpha):
    images = clustered_images(120, seed=seed)
    points, given = (
        normalised(images.inputs.astype(float)),
        np.random.default_rng(seed).random(120) < 0.5,
    )
    classes, codes = combinations(images.labels)
    reference = LabelSpreading(gamma=gamma, alpha=alpha, max_iter=500, tol=1e-12).fit(
        points, np.where(given, codes, -1)
    )
    spread = Spreader(pairwise.Graph(points).diffusion(gamma, alpha), images.labels)(given)
    np.testing.assert_array_equal(spread, classes[reference.transduction_])


@pytest.mark.parametrize("gamma", [2, 7, 40, 100])
def test_spreading_gives_the_same_labels_from_32_bit_features(gamma):
    images = clustered_images(200, noise=3)
    points, given = normalised(images.inputs), images.groups % 3 == 0
    single, double = (
        Spreader(pairwise.Graph(each).diffusion(gamma, 0.2), images.labels)(given)
        for each in (points, points.astype(float))
    )
    np.testing.assert_array_equal(single, double)


def test_spreading_from_a_growing_set_equals_spreading_anew():
    images = clustered_images(200, noise=3)
    spread = Spreader(pairwise.Graph(normalised(images.inputs)).diffusion(5, 0.2), images.labels)
    masks = [images.groups < count for count in (10, 10, 40, 90)]
    np.testing.assert_array_equal(list(spread.growing(masks)), list(map(spread, masks)))


def test_runs_that_share_a_kernel_predict_as_runs_that_do_not():
    images, rng = clustered_images(300, noise=3), np.random.default_rng(0)
    labels, test = images.label_table(), images[240:]

    def pick(own):
        return images[labels.index.get_indexer(own.index)].with_labels(own.to_numpy())

    sets = {run: labels.iloc[np.r_[:100, 100 + rng.permutation(140)[:30]]] for run in range(3)}
    start, head = LEARNER.fit(images[:100]), closed_form_head(LEARNER.settings)
    apart, _ = fit_stage(LEARNER, "refined", sets, pick, test, 0, start)
    together = refit_together(head, "refined", sets, pick, test, start)
    pd.testing.assert_frame_equal(together, apart, atol=1e-4)
    assert apart.groupby("run").probability.sum().nunique() == 3


def test_the_sparse_graph_agrees_with_the_exact_one():
    images = clustered_images(400, width=300, noise=1.5)
    points, given = normalised(images.inputs), images.groups % 2 == 0
    exact, sparse = (
        Spreader(pairwise.Graph(points, limit).diffusion(20, 0.2), images.labels)(given)
        for limit in (1000, 10)
    )
    assert (exact == sparse).mean() > 0.98


def test_a_row_that_no_label_reaches_is_unknown_not_class_zero():
    points = np.array([[0.0], [0.1], [1000.0]])
    spread = Spreader(pairwise.Graph(points).diffusion(5, 0.2), np.ones((3, 1)))(
        np.array([True, False, False])
    )
    np.testing.assert_array_equal(spread[:, 0], [1, 1, np.nan])


def test_trials_drop_whole_eyes_and_falsify_as_many_as_asked():
    images = clustered_images()
    for trial in trials(images.labels, images.groups, [0.1, 0.8], 9, 2, 0):
        assert (
            (trial.labels != images.labels).any(1).sum()
            == (trial.labels != images.labels).sum()
            == 9 * trial.false_labels
        )
        assert (trial.dropped[0.8] >= trial.dropped[0.1]).all()
        for share, dropped in trial.dropped.items():
            assert dropped.mean() == pytest.approx(share)
            assert not set(images.groups[dropped]) & set(images.groups[~dropped])


def test_repeats_and_a_trained_d_flatter_the_curves_only_when_allowed():
    images = clustered_images(400, noise=300)
    is_initial, settings = (
        np.arange(400) < 200,
        default_config().spreading.changed({"dropped": [0.1], "gamma": 20}),
    )

    def mean_f2(inputs, saw_labels, unflattered):
        own = replace(images, inputs=normalised(inputs))
        return step_two(
            own, is_initial, saw_labels, settings.changed({"unflattered": unflattered}), 5, 0
        ).ranking.mean_f2.mean()

    assert mean_f2(images.inputs, False, True) < 0.45 < 0.8 < mean_f2(images.inputs, False, False)
    memorised = np.hstack([images.inputs / 3000, (images.labels - 0.5) * is_initial[:, None]])
    assert mean_f2(memorised, True, True) < 0.45 < 0.8 < mean_f2(memorised, True, False)


def test_categories_are_ranked_by_both_criteria():
    f2 = {
        "good": [0.9, 0.89],
        "low": [0.5, 0.47],
        "unsteady": [0.8, 0.6],
        "both": [0.6, 0.2],
        "rare": [0, 0],
    }
    rows = [
        (True, p, label, *[value] * 4)
        for label, values in f2.items()
        for p, value in enumerate(values)
    ]
    curves = pd.DataFrame(
        rows, columns=["false_labels", "p", "label", "precision", "recall", "f1", "f2"]
    )
    ranking = rank_categories(curves, pd.Series([50, 50, 50, 50, 1], list(f2)), 5)
    assert ranking.label.tolist() == ["both", "low", "unsteady", "good", "rare"]
    assert ranking.rank_sum.fillna(0).tolist() == [2, 5, 5, 8, 0]


def test_the_sweep_scores_every_fraction_on_the_same_unseen_eyes():
    images, spy = clustered_images(300, noise=2), Spy()
    parts = list(sweep_fractions(spy, images, [0.1, 0.5, 1.0], 5, True, 0))
    for counts, trained in zip(parts, spy.seen, strict=True):
        assert not set(counts.group) & set(trained.groups)
    counts = pd.concat(parts)
    assert all(sorted(own.image) == sorted(images.names) for _, own in counts.groupby("fraction"))
    sweep = summarise_sweep(counts, 0)
    assert sweep.images.tolist() == [30, 150, 240]
    assert sweep.loss_low[0] > 0
    assert smallest_fraction(sweep, 1).fraction == 0.1
    assert smallest_fraction(sweep.assign(loss=[0.05, 0.011, 0]), 0.01).fraction == 1


def test_a_held_out_site_takes_its_patients_with_it():
    images, spy = clustered_images(), Spy()
    sites = pd.Series(np.where(np.arange(240) < 121, "x", "y"), images.names)
    is_hidden = np.arange(240) % 6 == 1
    unlabelled = images[is_hidden].with_labels(np.full((40, 4), np.nan))
    predictions = hold_out_sites(
        spy, images[~is_hidden], unlabelled, sites, default_config().decisions, 0
    )
    for (site, held), trained in zip(predictions.groupby("site"), spy.seen, strict=True):
        assert not set(images.groups[np.isin(images.names, held.image)]) & set(trained.groups)
        assert site not in set(sites[trained.names])
        assert not trained.is_labelled.all()


def test_additions_take_single_pathologies_first_and_count_a_shortfall():
    unused = pd.DataFrame([[1, 1]] * 3 + [[1, 0]] * 2 + [[0, 0]] * 9, columns=["a", "b"])
    spread = pd.DataFrame([[1, 0], [np.nan, np.nan]], ["reached", "not"])
    added = draw_additions(unused, spread, {"a": 3, "b": 5}, 2, np.random.default_rng(0))
    assert [(each["added"], each["single_pathology"]) for each in added.counts] == [(3, 2), (2, 0)]
    assert sorted(added.targeted) == [0, 1, 2, 3, 4]
    assert added.random.nunique() == 5
    assert list(added.spread) == ["reached"]
    assert [scaled(50, 2748), scaled(50, 550), scaled(25, 10), scaled(0, 10)] == [50, 10, 1, 0]


def test_false_labels_are_found_better_than_by_the_models_doubt_alone():
    images = clustered_images(800, noise=2.5)
    given = falsify(images.labels, 40, np.random.default_rng(0))
    model = LEARNER.fit(images.with_labels(given))
    probabilities, is_false = (
        model.decisions.probabilities(model.left_out),
        (given != images.labels).ravel(),
    )
    ranked = rank_labels(images.with_labels(given), probabilities)
    assert ranked.score.is_monotonic_decreasing
    plain = average_precision_score(is_false, np.abs(given - probabilities).ravel())
    assert average_precision_score(is_false, ranked.score.sort_index()) > plain > 0.1


def test_a_false_grade_is_another_grade():
    targets = Targets([Grade("dr", tuple("0123")), Finding("amd")])
    labels = np.c_[np.eye(4)[np.arange(80) % 4], np.zeros(80)]
    false = falsify(labels, 30, np.random.default_rng(0), targets)
    assert (false != labels).any(1).sum() == 30
    assert (false[:, :4].sum(1) == 1).all()
