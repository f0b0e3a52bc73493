"""F2 against labels read, beside two of scikit-activeml's strategies. All train the same learner.

Run `python -m benchmarks.selection SPLIT OUTDIR...` after a study, with an OUTDIR for each seed.
It writes results/selection_SPLIT.csv and .png.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import MaxHerding, UncertaintySampling
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from benchmarks.finished import part_of_study
from deepreap.cohort.splits import combinations
from deepreap.io.files import read_table, write_table
from deepreap.labelling.selection import Strategy, select_in_rounds
from deepreap.metrics import micro_f2
from deepreap.models.head import KernelRidgeHead
from deepreap.models.shared_kernel import standardisation
from deepreap.reap.selected import predict_from_each
from deepreap.report.style import MARKERS, figure, save_figure

OURS = {"selected": "Ours", "random": "Random", "refined": "The paper's method"}


def strategies(features: np.ndarray, classes: int) -> dict[str, Strategy]:
    """The library takes one class for each image, so each combination of labels is one."""
    centre, scale = standardisation(features)
    points = PCA(256, random_state=0).fit_transform((features - centre) * scale)
    classifier = SklearnClassifier(
        LogisticRegression(C=10, max_iter=500), classes=range(classes), random_state=0
    )
    margin = UncertaintySampling("margin_sampling", random_state=0)
    herding = MaxHerding(random_state=0)
    return {
        "Margin sampling": lambda y, count: margin.query(
            points, y[:, 0], classifier, batch_size=count
        ),
        "MaxHerding": lambda y, count: herding.query(points, y[:, 0], batch_size=count),
    }


def one_study(split: str, outdir: str) -> pd.DataFrame:
    ours = read_table(f"{outdir}/images/{split}/labels_read.csv")
    sizes = sorted(ours.labels_read[ours.choice == "selected"])
    pool, test = (part_of_study(outdir, split, part) for part in ("train", "test"))
    classes, codes = combinations(pool.labels)
    masks = {
        (name, size): mask
        for name, strategy in strategies(pool.inputs, len(classes)).items()
        for size, mask in zip(sizes, select_in_rounds(strategy, codes[:, None], sizes), strict=True)
    }
    kernel = KernelRidgeHead().kernel(pool.inputs, pool.groups, pool.eyes)
    called = predict_from_each(kernel, pool, masks, test).groupby(["stage", "run"]).predicted
    theirs = called.agg(lambda own: micro_f2(test.labels, own.to_numpy().reshape(len(test), -1)))
    theirs = theirs.rename_axis(["choice", "labels_read"]).reset_index(name="f2")
    return pd.concat([ours.assign(choice=ours.choice.map(OURS))[theirs.columns], theirs])


def main(split: str, *outdirs: str) -> None:
    found = pd.concat(one_study(split, outdir) for outdir in outdirs)
    means = found.groupby(["choice", "labels_read"], sort=False).f2.mean().reset_index()
    Path("results").mkdir(exist_ok=True)
    write_table(means, f"results/selection_{split}.csv")
    with figure() as drawing:
        axes = drawing.subplots()
        for (choice, own), marker in zip(
            means.groupby("choice", sort=False), MARKERS, strict=False
        ):
            axes.plot(own.labels_read, own.f2, marker=marker, label=choice)
        axes.set(xlabel="Labels read", ylabel=f"Micro F2 on the {split} test part")
        drawing.legend(loc="outside right upper")
    save_figure(drawing, f"results/selection_{split}.png")
    print(means.pivot(index="choice", columns="labels_read", values="f2").round(3))


if __name__ == "__main__":
    main(*sys.argv[1:])
