"""Gather the outer folds into the paper's tables and figures."""

import numpy as np
import pandas as pd
from adapter import Job, run

from deepreap.io.files import read_json, read_table, write_table
from deepreap.report import table_figures, table_scores
from deepreap.report.style import save_table


def main(job: Job) -> None:
    out, data = job.output, np.load(job.input.data)
    is_debrecen = read_json(job.input.about)["is_debrecen"]
    folds = [read_json(path) for path in job.input.found]
    predictions = pd.concat(map(read_table, job.input.predictions))
    write_table(predictions, out.predictions)
    predictions["target"] = predictions.row.map(pd.Series(data["y"], data["rows"]))

    scores = table_scores.fold_scores(predictions)
    summary = table_scores.summary(scores, folds)
    confusion = table_scores.confusion(predictions, is_debrecen)
    save_table(scores, out.fold_scores)
    rows = [(name, *estimate) for name, estimate in summary.items()]
    save_table(
        pd.DataFrame(rows, columns=["measure", "mean", "mean_low", "mean_high"]), out.summary
    )
    save_table(table_scores.genes_found(read_json(job.input.final), folds, is_debrecen), out.table1)
    save_table(table_scores.comparison(scores, is_debrecen), out.table2)
    save_table(confusion, out.confusion)

    lines = {
        out.figure2: {"mini_batch": "Mini-batches", "full_batch": "One batch"},
        out.pruning: {"before_pruning": "Before pruning", "after_pruning": "After pruning"},
        out.figure5: {m: f"{m[7:]} epochs" for m in scores.model if m.startswith("epochs_")},
    }
    for png, models in lines.items():
        table_figures.accuracy_by_fold(scores, models, png)
    table_figures.confusion_matrices(confusion, out.figure7)
    table_figures.fitness_by_generation(folds, summary["nested_accuracy"][0], out.fitness)


run(main)
