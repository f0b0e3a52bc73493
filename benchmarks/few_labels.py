"""With few labels, is the model that users keep as good as the closed-form head alone?

    python -m benchmarks.few_labels STUDY.yaml... [--labels 100] [--draws 5]

Each draw trains on whole patients of a training part, and is scored on its other patients.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from sklearn.metrics import roc_auc_score

import deepreap
from deepreap.cohort.dataset import Dataset
from deepreap.cohort.splits import draw_groups
from deepreap.models.frozen import FrozenLearner
from deepreap.models.interface import Predictor
from deepreap.seeds import generator

_MOST_SCORED = 1000


def macro_auroc(predictor: Predictor, images: Dataset) -> float:
    probabilities = predictor.decisions.probabilities(predictor.scores(images.inputs))
    columns = zip(images.labels.T, probabilities.T, ~np.isnan(images.labels.T), strict=True)
    aurocs = [roc_auc_score(t[known], p[known]) for t, p, known in columns if np.ptp(t[known])]
    return float(np.mean(aurocs))


def measure(study: Path, labels: int, draws: int) -> pd.Series:
    settings = yaml.safe_load(study.read_text())
    model = deepreap.Classifier(**settings)
    training, _ = deepreap.read_cohort(**settings).split(model.settings.test_fraction)
    training = training.subset(training.labelled.index)
    kinds = {
        "saved model": (model.learner, model.inputs_of(training)),
        "closed-form head": (FrozenLearner(model.settings), model.encode(training)),
    }
    rows = []
    for draw in range(draws):
        rng, row = generator(draw, "few labels"), {}
        groups = training.photographs.group.to_numpy()
        is_drawn = draw_groups(training.labels.to_numpy(), groups, labels, rng)
        scored = rng.permutation(np.flatnonzero(~is_drawn))[:_MOST_SCORED]
        for name, (learner, images) in kinds.items():
            predictor = learner.fit(images[is_drawn], draw, None, images[:0])
            row[name] = macro_auroc(predictor, images[scored])
            row.setdefault("with patch head", bool(getattr(predictor, "patch_head", None)))
        rows.append(row)
    return pd.DataFrame(rows).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", type=Path)
    parser.add_argument("--labels", type=int, default=100)
    parser.add_argument("--draws", type=int, default=5)
    given = parser.parse_args()
    found = {each.stem: measure(each, given.labels, given.draws) for each in given.studies}
    print(pd.DataFrame(found).T.round(3).to_string())


if __name__ == "__main__":
    main()
