"""The genetic search as a scikit-learn estimator, so that it nests inside cross-validation."""

from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from deepreap.settings.table import Search
from deepreap.tabular.fitness import Fitness, Trainer, own_trainer
from deepreap.tabular.folds import assign_folds, row_groups
from deepreap.tabular.genetics import Space, evolve
from deepreap.tabular.layers import Diverged, Genes
from deepreap.tabular.network import BinaryClassifier, Network

DEFAULT_SPACE = Search().genes.model_dump()


class GeneticSearch(BinaryClassifier):
    """Search for a network's genes, then train the best `averaged` on all rows and average them.

    config/config.yaml explains each parameter, under `table_study.search`. After `fit`,
    `networks_` holds the networks, best first, and `history_` the scores of each generation.
    """

    def __init__(
        self,
        genes: Space | None = None,
        first_population: int = 200,
        population: int = 10,
        parents: int = 3,
        generations: int = 10,
        mutation: float = 0.2,
        inner_folds: int = 5,
        fitness: str = "log_likelihood",
        survival: float = 0.4,
        averaged: int = 8,
        most_rows: int = 5000,
        stop_after: int | None = 200,
        pruning: tuple[float, float] | None = (15, 165),
        n_jobs: int = 1,
        random_state: Any = None,
    ) -> None:
        self.genes = genes
        self.first_population = first_population
        self.population = population
        self.parents = parents
        self.generations = generations
        self.mutation = mutation
        self.inner_folds = inner_folds
        self.fitness = fitness
        self.survival = survival
        self.averaged = averaged
        self.most_rows = most_rows
        self.stop_after = stop_after
        self.pruning = pruning
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        X, y, seed = self._training_data(X, y)
        trainer = partial(own_trainer, stop_after=self.stop_after)
        with threadpool_limits(1), ThreadPoolExecutor(self.n_jobs) as pool:
            ranked = self.search(X, y, groups, trainer, pool, seed)

            def trained(rank: int) -> Network | None:
                with suppress(Diverged):
                    return Network(*ranked[rank], self.stop_after, self.pruning, seed + rank).fit(
                        X, y
                    )
                return None

            self.networks_: list[Network] = []
            waiting = iter(range(len(ranked)))
            # The next best take the places of any that diverge.
            while ranks := list(islice(waiting, self.averaged - len(self.networks_))):
                self.networks_ += filter(None, pool.map(trained, ranks))
        if not self.networks_:
            raise Diverged("Every candidate diverged. Lower the range of the learning rate.")
        return self

    def search(
        self, X: np.ndarray, y: np.ndarray, groups: Any, trainer: Trainer, pool: Executor, seed: int
    ) -> list[Genes]:
        """The candidates that went through every inner fold, fittest first."""
        rng = np.random.default_rng(seed)
        rows = np.sort(rng.permutation(len(X))[: self.most_rows])
        groups = row_groups(X, None if groups is None else np.asarray(groups))[rows]
        folds = assign_folds(y[rows], groups, self.inner_folds, seed)
        fitness = Fitness(
            X[rows], y[rows], folds, trainer, pool, seed, self.fitness, self.survival, self.parents
        )
        history = evolve(
            fitness,
            self.genes or DEFAULT_SPACE,
            rng,
            first_population=self.first_population,
            population=self.population,
            parents=self.parents,
            generations=self.generations,
            mutation=self.mutation,
        )
        self.history_ = pd.DataFrame(
            {
                "generation": number,
                "fitness": fitness.of(best),
                "accuracy": fitness.of(best, "accuracy"),
            }
            for number, (best, *_) in enumerate(history, 1)
        )
        finished = [genes for genes in fitness.scores if np.isfinite(fitness.of(genes))]
        return sorted(finished, key=lambda genes: -fitness.of(genes))

    def _positive(self, X: np.ndarray) -> np.ndarray:
        return np.mean([network.predict_proba(X)[:, 1] for network in self.networks_], axis=0)
