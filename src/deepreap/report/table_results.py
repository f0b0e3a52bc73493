"""Gather the outer folds into the Debrecen paper's tables and figures."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from deepreap.report import table_figures, table_scores
from deepreap.report.published import NO_CLAIMS


def table_results(
    predictions: pd.DataFrame,
    targets: pd.Series,
    folds: Sequence[dict[str, Any]],
    final: dict[str, Any],
    is_debrecen: bool,
) -> dict[str, Any]:
    """`targets` is by row. `folds` and `final` hold what each search found."""
    predictions = predictions.assign(target=predictions.row.map(targets))
    scores = table_scores.fold_scores(predictions)
    summary = table_scores.summary(scores, folds)
    confusion = table_scores.confusion(predictions, is_debrecen)
    rows = [(name, *estimate) for name, estimate in summary.items()]
    by_epochs = [model for model in scores.model if model.startswith("epochs_")]
    lines = {
        "figure2": {"mini_batch": "Mini-batches", "full_batch": "One batch"},
        "pruning": {"before_pruning": "Before pruning", "after_pruning": "After pruning"},
        "figure5": {model: f"{model.removeprefix('epochs_')} epochs" for model in by_epochs},
    }
    return {name: table_figures.accuracy_by_fold(scores, each) for name, each in lines.items()} | {
        "fold_scores": scores,
        "summary": pd.DataFrame(rows, columns=["measure", "mean", "mean_low", "mean_high"]),
        "table1": table_scores.genes_found(final, folds, is_debrecen),
        "table2": table_scores.comparison(scores, is_debrecen),
        "confusion": confusion,
        "claims": table_scores.claims(summary) if is_debrecen else NO_CLAIMS,
        "figure7": table_figures.confusion_matrices(confusion),
        "fitness": table_figures.fitness_by_generation(folds, summary["nested_accuracy"][0]),
    }
