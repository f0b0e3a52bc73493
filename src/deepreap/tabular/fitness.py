"""Cross-validated fitness of candidate genes."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import cache, partial

import numpy as np

from deepreap.tabular.layers import Diverged, Genes, train_layers
from deepreap.tabular.scaling import fit_scaling

# Takes scaled training inputs, their targets, scaled held-out inputs, the genes and a seed.
# Returns the held-out probabilities.
Trainer = Callable[[np.ndarray, np.ndarray, np.ndarray, Genes, int], np.ndarray]
MEASURES = ("accuracy", "log_likelihood")


def own_trainer(
    x: np.ndarray,
    y: np.ndarray,
    held_out: np.ndarray,
    genes: Genes,
    seed: int,
    stop_after: int | None = None,
) -> np.ndarray:
    return train_layers(x, y, genes, seed, stop_after)[0].probability(held_out)


def _measures(
    trainer: Trainer, data: tuple[np.ndarray, ...], genes: Genes, seed: int
) -> tuple[float, float]:
    x, y, held_out, truth = data
    try:
        probability = trainer(x, y, held_out, genes, seed)
    except Diverged:
        return -np.inf, -np.inf
    likelihood = np.where(truth, probability, 1 - probability).clip(1e-6)
    return np.mean((probability >= 0.5) == truth), np.log(likelihood).mean()


class Fitness:
    """Scores candidates fold by fold, and remembers each score.

    After each fold only the best `survival` share of the new candidates goes on, but never fewer
    than `finalists`. One that is dropped, or that diverges, has the worst fitness: minus infinity.
    """

    def __init__(
        self,
        x: np.ndarray,
        y: np.ndarray,
        folds: np.ndarray,
        trainer: Trainer,
        pool: Executor,
        seed: int,
        measure: str = "accuracy",
        survival: float = 1.0,
        finalists: int = 1,
    ) -> None:
        self._x, self._y, self._folds = x, y, folds
        self._trainer, self._pool, self._seed = trainer, pool, seed
        self._measure, self._survival, self._finalists = measure, survival, finalists
        self._fold_names = np.unique(folds)
        self._scaled = cache(self._scale)
        self.scores: dict[Genes, list[tuple[float, float]]] = defaultdict(list)

    def _scale(self, kind: str, fold: int) -> tuple[np.ndarray, ...]:
        held = self._folds == fold
        scaled = fit_scaling(kind, self._x[~held])(self._x).astype(np.float32)
        return scaled[~held], self._y[~held], scaled[held], self._y[held]

    def _so_far(self, genes: Genes, measure: str) -> float:
        return float(np.mean(self.scores[genes], axis=0)[MEASURES.index(measure)])

    def of(self, genes: Genes, measure: str | None = None) -> float:
        finished = len(self.scores[genes]) == len(self._fold_names)
        return self._so_far(genes, measure or self._measure) if finished else -np.inf

    def __call__(self, candidates: Sequence[Genes]) -> list[float]:
        running = [genes for genes in dict.fromkeys(candidates) if genes not in self.scores]
        for fold in self._fold_names:
            # The longest first, so that no core waits for one at the end.
            queue = sorted(running, key=lambda genes: -genes.hidden_units * genes.epochs)
            data = [self._scaled(genes.scaling, fold) for genes in queue]
            score = partial(_measures, self._trainer, seed=self._seed + int(fold))
            for genes, result in zip(queue, self._pool.map(score, data, queue), strict=True):
                self.scores[genes].append(result)
            running.sort(key=lambda genes: -self._so_far(genes, self._measure))
            running = running[: max(self._finalists, round(len(running) * self._survival))]
        return [self.of(genes) for genes in candidates]
