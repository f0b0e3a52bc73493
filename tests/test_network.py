"""The table study's network, pruning and search."""

from concurrent.futures import ThreadPoolExecutor

import keras
import numpy as np
import pytest
import tensorflow as tf
from conftest import default_config
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import make_classification
from sklearn.utils.estimator_checks import check_estimator

from deepreap.tabular import training
from deepreap.tabular.fitness import Fitness, own_trainer
from deepreap.tabular.folds import outer_folds, row_groups
from deepreap.tabular.genetics import breed, evolve
from deepreap.tabular.layers import Diverged, Genes, Layers, unpack
from deepreap.tabular.network import Network
from deepreap.tabular.pruning import angles, prune
from deepreap.tabular.scaling import fit_scaling
from deepreap.tabular.search import DEFAULT_SPACE, GeneticSearch
from deepreap.tabular.study import run_fold

X, Y = make_classification(300, 8, class_sep=1.5, random_state=0)
SMALL = {"first_population": 12, "population": 5, "generations": 3, "inner_folds": 3, "averaged": 2}


@pytest.mark.parametrize("units", [1, 7, 900])
def test_gradient_matches_keras(units):
    weights = np.random.default_rng(0).normal(0, 0.3, 10 * units + 1).astype(np.float32)
    decay = keras.regularizers.L2(0.01 / 2)
    dense = [
        keras.layers.Dense(n, kind, kernel_regularizer=decay)
        for n, kind in ((units, "relu"), (1, None))
    ]
    model = keras.Sequential([keras.Input((8,)), *dense])
    layers = unpack(weights, 8)
    model.set_weights(layers._replace(output=layers.output[:, None]))
    with tf.GradientTape() as tape:
        entropy = keras.losses.BinaryCrossentropy(from_logits=True)(Y[:, None], model(X))
        loss = entropy + sum(model.losses)
    expected = np.concatenate(
        [np.ravel(part) for part in tape.gradient(loss, model.trainable_variables)]
    )
    found, padded = np.empty_like(weights), np.c_[X, np.ones(300)].astype(np.float32)
    assert training.gradient(
        padded, Y.astype(np.float32), weights, 0.01, found
    ) / 300 == pytest.approx(float(entropy), rel=1e-4)
    found = np.concatenate([part.ravel() for part in unpack(found, 8)])
    np.testing.assert_allclose(found, expected, atol=1e-5)


def updated(name, slopes):
    weights, state = (
        np.ones(slopes.shape[1], np.float32),
        np.zeros((2, slopes.shape[1]), np.float32),
    )
    for step, slope in enumerate(slopes, 1):
        training.update(training.OPTIMISERS.index(name), weights, slope, state, 0.01, step)
    return weights


@pytest.mark.parametrize("name", ["sgd", "adam", "adamax"])
def test_optimisers_match_keras(name):
    slopes = np.random.default_rng(0).normal(size=(30, 9)).astype(np.float32)
    optimiser, variable = (
        type(keras.optimizers.get(name))(0.01),
        keras.Variable(np.ones(9, np.float32)),
    )
    for slope in slopes:
        optimiser.apply([tf.constant(slope)], [variable])
    np.testing.assert_allclose(updated(name, slopes), variable.numpy(), atol=1e-5)


def test_rprop_follows_its_published_update():
    # Steps grow by 1.2 while the sign holds. A turn halves the step and skips one move.
    slopes = np.array([[3], [0.1], [7], [-2], [-5], [-1]], np.float32)
    assert updated("rprop", slopes)[0] == pytest.approx(
        1 - 0.01 - 0.012 - 0.0144 + 0 + 0.0072 + 0.00864
    )


@pytest.mark.parametrize("optimiser", training.OPTIMISERS)
@pytest.mark.parametrize("batches", [1, 4])
def test_every_optimiser_learns(optimiser, batches):
    network = Network(16, 150, batches, 0.05, optimiser, "standard", random_state=0).fit(
        X[:200], Y[:200]
    )
    assert network.score(X[200:], Y[200:]) > 0.85


def test_early_stopping_starts_to_watch_after_its_epoch():
    settings = {"hidden_units": 4, "epochs": 400, "learning_rate": 1e-9, "random_state": 0}
    assert len(Network(**settings).fit(X, Y).losses_) == 400
    assert len(Network(**settings, stop_after=200).fit(X, Y).losses_) == 200 + training.PATIENCE


@pytest.mark.parametrize(
    "estimator", [Network(16, 100, learning_rate=0.02), GeneticSearch(**SMALL | {"inner_folds": 2})]
)
def test_they_are_scikit_learn_estimators(estimator):
    results = check_estimator(estimator, on_skip=None, on_fail=None)
    assert [
        (each["check_name"], each["exception"]) for each in results if each["status"] == "failed"
    ] == []


def test_scaling_is_learned_from_training_rows():
    scaling = fit_scaling("range", np.array([[0.0, 5], [np.nan, 5], [4, 5], [1, 5]]))
    np.testing.assert_allclose(scaling(np.array([[8, 9], [np.nan, 5]])), [[2, 0], [0.25, 0]])
    mixed = X[:, :3] + np.random.default_rng(0).normal(size=(300, 3))
    np.testing.assert_allclose(
        np.cov(fit_scaling("whiten", mixed)(mixed).T, bias=True), np.eye(3), atol=1e-3
    )


def test_angles_match_scipy():
    activations = np.random.default_rng(0).random((40, 6))
    np.testing.assert_allclose(
        angles(activations),
        np.degrees(np.arccos(1 - squareform(pdist(activations.T, "correlation")))),
        atol=1e-5,
    )


def test_pruning_merges_copies_removes_mirrors_and_counts_the_dead():
    x = np.random.default_rng(0).random((200, 3))
    hidden = np.array([[1, 2, 0, 0, 0, 0], [0, 0, 1, -1, 0, 0], [0, 0, 0, 0, 1, 0.0]])
    layers = Layers(
        hidden, np.array([0, 0, 0, 1, 0, -1.0]), np.array([1, -2, 3, 3, 1, 5.0]), np.zeros(1)
    )
    pruned, counts = prune(layers, x)
    assert counts._asdict() == {"dead": 1, "similar": 1, "complementary": 2, "kept": 2}
    np.testing.assert_allclose(pruned.probability(x), layers.probability(x), atol=1e-3)


def test_evolution_keeps_the_best_and_improves():
    settings = {
        "first_population": 20,
        "population": 10,
        "parents": 3,
        "generations": 15,
        "mutation": 0.2,
    }

    def fitness(members):
        return [
            genes.hidden_units / 192 + genes.epochs / 300 + genes.batches / 14 for genes in members
        ]

    history = evolve(fitness, DEFAULT_SPACE, np.random.default_rng(0), **settings)
    best = fitness(members[0] for members in history)
    assert [len(members) for members in history] == [20] + [10] * 14
    assert best == sorted(best)
    assert best[-1] > best[0]


def test_crossover_is_uniform():
    rng, parents = np.random.default_rng(0), [Genes(1, 1, 1), Genes(2, 2, 2)]
    children = [breed(parents, DEFAULT_SPACE, 0, rng)[:3] for _ in range(400)]
    assert all(30 < children.count(child) < 70 for child in set(children))
    assert len(set(children)) == 8


def test_a_diverging_network_gets_the_worst_fitness_and_the_search_goes_on():
    wild = Genes(8, 50, 2, 1e6, "sgd", "standard", 0.1)
    with pytest.raises(Diverged):
        Network(*wild).fit(X, Y)
    with ThreadPoolExecutor(1) as pool:
        worst, fine = Fitness(X, Y, np.arange(300) % 3, own_trainer, pool, 0)(
            [wild, wild._replace(learning_rate=0.1)]
        )
    assert worst == -np.inf
    assert fine > 0.8


def test_the_search_is_the_same_on_any_number_of_threads():
    one, two = (
        GeneticSearch(**SMALL, n_jobs=n, random_state=0).fit(X, Y).predict_proba(X) for n in (1, 2)
    )
    np.testing.assert_array_equal(one, two)


def test_the_estimators_defaults_are_the_configs():
    settings = default_config().table_study.search.model_dump()
    assert settings.pop("genes") == DEFAULT_SPACE
    assert settings.items() <= GeneticSearch().get_params().items()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("is_shuffled", "low", "high"), [(False, 0.85, 1), (True, 0.41, 0.59)])
def test_the_nested_score_falls_to_chance_with_shuffled_targets(is_shuffled, low, high):
    # Every row is there twice, so a fold that parted twins would score far above chance.
    x, y = (
        np.tile(X, (2, 1)),
        np.tile(np.random.default_rng(0).permutation(Y) if is_shuffled else Y, 2),
    )
    settings = default_config().table_study.changed(
        {
            "search": SMALL,
            "epoch_counts": [5],
            "pruned_units": 20,
        }
    )
    groups = row_groups(x)
    folds, right = outer_folds(y, groups, 3, 0), []
    assert (folds[:300] == folds[300:]).all()
    for held in (folds == fold for fold in range(3)):
        probabilities, _ = run_fold(x[~held], y[~held], groups[~held], x[held], settings, 0)
        right += list((probabilities.genetic >= 0.5) == y[held])
    assert low < np.mean(right) <= high
