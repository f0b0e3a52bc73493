"""The genetic algorithm: random start, rank selection, uniform crossover and random mutation."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from deepreap.tabular.layers import Genes

# A gene's values: a list to choose from, or {low, high, log}. Whole bounds give whole values.
Space = Mapping[str, Any]


def draw_gene(values: Any, rng: np.random.Generator) -> Any:
    if not isinstance(values, Mapping):
        return values[rng.integers(len(values))]
    low, high = values["low"], values["high"]
    is_whole = isinstance(low, int) and isinstance(high, int)
    high += is_whole
    value = (
        np.exp(rng.uniform(np.log(low), np.log(high))) if values["log"] else rng.uniform(low, high)
    )
    return max(low, int(value)) if is_whole else float(value)


def draw_genes(space: Space, rng: np.random.Generator) -> Genes:
    return Genes(**{name: draw_gene(space[name], rng) for name in Genes._fields if name in space})


def breed(
    parents: Sequence[Genes], space: Space, mutation: float, rng: np.random.Generator
) -> Genes:
    """Take each gene from either of two parents, or with chance `mutation` draw it afresh."""
    pair = rng.choice(len(parents), 2, replace=len(parents) < 2)
    fresh = draw_genes(space, rng)
    sources = [fresh if rng.random() < mutation else parents[int(rng.choice(pair))] for _ in fresh]
    return Genes._make(source[position] for position, source in enumerate(sources))


def evolve(
    fitness: Callable[[list[Genes]], Sequence[float]],
    space: Space,
    rng: np.random.Generator,
    *,
    first_population: int,
    population: int,
    parents: int,
    generations: int,
    mutation: float,
) -> list[list[Genes]]:
    """Return each generation, fittest first. The best-ranked live on beside their children."""
    members = [draw_genes(space, rng) for _ in range(first_population)]
    history = []
    for _ in range(generations):
        ranked = [members[k] for k in np.argsort(-np.array(fitness(members)), kind="stable")]
        history.append(ranked)
        chosen = ranked[:parents]
        members = chosen + [
            breed(chosen, space, mutation, rng) for _ in range(population - len(chosen))
        ]
    return history
