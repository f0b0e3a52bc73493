"""Cross-validate the model that users keep, inside the training part of each of some studies.

    python -m benchmarks.accuracy STUDY.yaml... [--config SETTINGS.yaml]

It writes results/accuracy.csv. No test part is scored, so it can be used to choose a default.
`--config` is laid over every study, to try other settings of the learner.
"""

import argparse
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from sklearn.metrics import roc_auc_score

import deepreap
from deepreap.cohort.targets import Finding
from deepreap.evaluation.clinical import with_truth
from deepreap.evaluation.grades import grade_table
from deepreap.evaluation.validation import cross_validate
from deepreap.io.files import write_table
from deepreap.metrics import micro_f2

FOLDS = 5


def measure(settings: dict[str, Any]) -> dict[str, float]:
    model = deepreap.Classifier(**settings)
    seed, cohort = model.settings.seed, deepreap.read_cohort(**settings)
    training, _ = cohort.split(model.settings.test_fraction, seed)
    images = model.inputs_of(training)
    labelled, unlabelled = images[images.is_labelled], images[~images.is_labelled]
    predictions = cross_validate(
        model.learner, labelled, unlabelled, FOLDS, model.settings.decisions, seed
    )
    scored = with_truth(predictions, training.labels, training.photographs.group, training.targets)

    found: dict[str, float] = {"images": len(labelled)}
    for row in grade_table(scored, training.targets, training.photographs, seed).itertuples():
        found[f"kappa of {row.target} by {row.by}"] = row.kappa
        found[f"macro AUROC of {row.target} by {row.by}"] = row.macro_auroc
    findings = scored[
        scored.label.isin([t.name for t in training.targets if isinstance(t, Finding)])
    ]
    aurocs = {
        f"AUROC of {label}": roc_auc_score(own.truth, own.probability)
        for label, own in findings.groupby("label", sort=False)
        if own.truth.nunique() == 2
    }
    if aurocs:
        found["micro F2"] = micro_f2(
            findings[["truth"]].to_numpy(), findings[["predicted"]].to_numpy()
        )
        found["macro AUROC"] = pd.Series(aurocs).mean()
    return found | aurocs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", type=Path)
    parser.add_argument("--config", type=Path)
    arguments = parser.parse_args()
    changes = yaml.safe_load(arguments.config.read_text()) if arguments.config else {}
    rows = [
        (study.stem, name, value)
        for study in arguments.studies
        for name, value in measure(yaml.safe_load(study.read_text()) | changes).items()
    ]
    table = pd.DataFrame(rows, columns=["study", "measure", "value"])
    Path("results").mkdir(exist_ok=True)
    write_table(table, "results/accuracy.csv")
    print(table.round(3).to_string(index=False))


if __name__ == "__main__":
    main()
