"""A shortened search inside each of three outer folds, against three other ways to search."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import optuna
from joblib.externals.loky import get_reusable_executor
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.peer_network import peer_trainer
from benchmarks.samples import table
from benchmarks.timing import Inputs, Row, timed
from deepreap.tabular.fitness import Fitness, own_trainer
from deepreap.tabular.folds import assign_folds, row_groups
from deepreap.tabular.layers import Genes
from deepreap.tabular.network import Network
from deepreap.tabular.scaling import fit_scaling
from deepreap.tabular.search import DEFAULT_SPACE, GeneticSearch

SHORTENED: dict[str, Any] = {"first_population": 60, "generations": 4}
OUTER_FOLDS = 3
Method = Callable[[np.ndarray, np.ndarray, np.ndarray, int], np.ndarray]


def _ours(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, seed: int, cores: int) -> np.ndarray:
    return (
        GeneticSearch(**SHORTENED, n_jobs=cores, random_state=seed)
        .fit(x, y)
        .predict_proba(held_out)[:, 1]
    )


def _plain(x: np.ndarray, y: np.ndarray, held_out: np.ndarray, seed: int, cores: int) -> np.ndarray:
    """The paper's search over the same genes: accuracy as fitness, every fold, one final network."""
    processes = get_reusable_executor(cores, env={"OPENBLAS_NUM_THREADS": "1"})
    best, *_ = GeneticSearch(**SHORTENED, fitness="accuracy", survival=1).search(
        x, y, None, peer_trainer, processes, seed
    )
    scale = fit_scaling(best.scaling, x)
    return peer_trainer(scale(x), y, scale(held_out), best, seed)


def _suggest(trial: optuna.Trial, name: str, values: Any) -> Any:
    if isinstance(values, list):
        return trial.suggest_categorical(name, values)
    suggest: Any = trial.suggest_int if isinstance(values["low"], int) else trial.suggest_float
    return suggest(name, **values)


def _sampled(
    x: np.ndarray,
    y: np.ndarray,
    held_out: np.ndarray,
    seed: int,
    cores: int,
    sampler: Any,
    seconds: float,
) -> np.ndarray:
    """Optuna's sampler, with our network, our fitness and our average of the best, for as long."""
    deadline, study = (
        time.perf_counter() + seconds,
        optuna.create_study(sampler=sampler(seed=seed), direction="maximize"),
    )
    with threadpool_limits(1), ThreadPoolExecutor(cores) as threads:
        fitness = Fitness(
            x,
            y,
            assign_folds(y, row_groups(x), 5, seed),
            own_trainer,
            threads,
            seed,
            "log_likelihood",
        )
        while not fitness.scores or time.perf_counter() < deadline:
            trials = [study.ask() for _ in range(2 * cores)]
            genes = [
                Genes(**{name: _suggest(t, name, values) for name, values in DEFAULT_SPACE.items()})
                for t in trials
            ]
            for trial, value in zip(trials, fitness(genes), strict=True):
                study.tell(trial, max(value, -99))
    best = sorted(
        filter(lambda each: np.isfinite(fitness.of(each)), fitness.scores), key=fitness.of
    )[-GeneticSearch().averaged :]
    return np.mean(
        [
            Network(*each, random_state=seed).fit(x, y).predict_proba(held_out)[:, 1]
            for each in best
        ],
        0,
    )


def measure(inputs: Inputs) -> list[Row]:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    x, y = table(inputs)
    folds = assign_folds(y, row_groups(x), OUTER_FOLDS, 0)
    Network(epochs=1).fit(x, y)  # `mlp_fit` counts the compiling.

    def nested(method: Method) -> str:
        probability = np.empty(len(y))
        for fold in range(OUTER_FOLDS):
            held = folds == fold
            probability[held] = method(x[~held], y[~held], x[held], fold)
        return f"{np.mean((probability >= 0.5) == y):.3f} ({roc_auc_score(y, probability):.3f})"

    ours, our_score = timed(partial(nested, partial(_ours, cores=inputs.cores)))
    theirs, their_score = timed(partial(nested, partial(_plain, cores=inputs.cores)))
    sampled = partial(_sampled, cores=inputs.cores, seconds=ours / OUTER_FOLDS)
    note = f"Nested accuracy (AUC): ours {our_score}, plain {their_score}. In our time: "
    note += f"random search {nested(partial(sampled, sampler=optuna.samplers.RandomSampler))}, "
    note += f"Optuna's TPE {nested(partial(sampled, sampler=optuna.samplers.TPESampler))}."
    return [Row("genetic_search", ours, "the plain search driving MLPClassifier", theirs, note)]
