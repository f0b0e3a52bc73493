"""The sections of settings for the table study."""

from typing import Annotated, Literal

from pydantic import Field

from deepreap.settings.section import Chance, Count, Natural, Positive, Section, Unique, setting


class WholeRange(Section):
    low: Count
    high: Count
    log: bool


class RealRange(Section):
    low: Positive
    high: Positive
    log: bool


WholeGene = WholeRange | Annotated[list[Count], Field(min_length=1)]
RealGene = RealRange | Annotated[list[Annotated[float, Field(ge=0)]], Field(min_length=1)]


class Genes(Section):
    hidden_units: WholeGene = WholeRange(low=16, high=192, log=True)
    epochs: WholeGene = WholeRange(low=20, high=300, log=True)
    batches: WholeGene = WholeRange(low=1, high=14, log=False)
    learning_rate: RealGene = RealRange(low=0.001, high=0.1, log=True)
    optimiser: list[Literal["sgd", "adam", "rprop", "adamax"]] = setting(
        ["sgd", "adam", "rprop", "adamax"], min_length=1
    )
    scaling: list[Literal["range", "standard", "whiten", "log_whiten"]] = setting(
        ["range", "standard", "whiten", "log_whiten"], min_length=1
    )
    weight_decay: RealGene = RealRange(low=0.0001, high=0.1, log=True)


class Search(Section):
    first_population: Count = 200
    population: Count = 10
    parents: Count = 3
    generations: Count = 10
    mutation: Chance = 0.2
    inner_folds: int = setting(5, ge=2)
    fitness: Literal["accuracy", "log_likelihood"] = setting("log_likelihood", "Or accuracy.")
    survival: Chance = setting(
        0.4, "The share of new candidates that goes on after each inner fold."
    )
    averaged: Count = setting(8, "How many of the best are trained and averaged.")
    most_rows: int = setting(5000, "Fitness is measured on at most this many rows.", ge=100)
    genes: Genes = setting(Genes(), "Each is a list to choose from, or a range.")


class TableStudy(Section):
    folds: int = setting(10, ge=2)
    stop_after: Natural = setting(
        200, "The epoch after which early stopping watches the training loss."
    )
    pruning: list[Annotated[float, Field(ge=0, le=180)]] = setting(
        [15, 165], "Degrees.", min_length=2, max_length=2
    )
    pruned_units: Count = 500
    epoch_counts: Annotated[list[Count], Unique] = setting([5, 50, 200, 1000], min_length=1)
    search: Search = Search()
