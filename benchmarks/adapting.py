"""Adapt a model with a few of another study's training labels, and score it on that study's test part.

    python -m benchmarks.adapting MODEL STUDY.yaml [--labels 50] [--draws 5]

The measure is the AUROC for the labels that refer a patient, such as grade 2 or worse.
"""

import argparse
from pathlib import Path

import pandas as pd
import yaml
from sklearn.metrics import roc_auc_score

import deepreap
from deepreap.models.adapting import adapt_predictor
from deepreap.models.interface import Predictor
from deepreap.seeds import generator


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("study", type=Path)
    parser.add_argument("--labels", type=int, default=50)
    parser.add_argument("--draws", type=int, default=5)
    given = parser.parse_args()
    model = deepreap.Classifier.load(given.model)
    training, test = deepreap.read_cohort(**yaml.safe_load(given.study.read_text())).split()
    if training.targets.labels != model.targets.labels:
        parser.error("The model and the study must have the same labels.")
    base, scored, refers = model.trained.predictor, model.inputs_of(test), model.targets.referable()

    def auroc(predictor: Predictor) -> float:
        probabilities = predictor.decisions.probabilities(predictor.scores(scored.inputs))
        return roc_auc_score(scored.labels[:, refers].max(1), probabilities[:, refers].sum(1))

    rows = []
    for draw in range(given.draws):
        names = training.labelled.sample(
            given.labels, random_state=generator(draw, "adapting")
        ).index
        few = model.inputs_of(training.subset(names))
        adapted = adapt_predictor(base, few, base.scores(few.inputs))
        rows.append(
            {"adapted": auroc(adapted), "those labels alone": auroc(model.learner.fit(few, draw))}
        )
    table = pd.DataFrame(rows).assign(unadapted=auroc(base))
    print(table.agg(["mean", "min", "max"]).round(3).to_string())


if __name__ == "__main__":
    main()
