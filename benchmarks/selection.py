"""F2 against labels read, beside two of scikit-activeml's strategies. All train the same learner.

Run `python -m benchmarks.selection SPLIT OUTDIR...` after a study, with an OUTDIR for each seed.
It writes results/selection_SPLIT.csv and .png.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import MaxHerding, UncertaintySampling
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from benchmarks.finished import DEFAULT_HEAD, part_of_study
from deepreap.cohort.splits import combinations
from deepreap.io.files import read_table, write_table
from deepreap.labelling.selection import ROUNDS, predict_from_each
from deepreap.metrics import micro_f2
from deepreap.models.frozen import Design, FrozenLearner, standardisation
from deepreap.report.style import MARKERS, figure

# Takes the classes read so far, with NaN for the rest, and how many rows to choose.
Strategy = Callable[[np.ndarray, int], np.ndarray]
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
        "Margin sampling": lambda y, count: margin.query(points, y, classifier, batch_size=count),
        "MaxHerding": lambda y, count: herding.query(points, y, batch_size=count),
    }


def in_rounds(strategy: Strategy, codes: np.ndarray, sizes: Sequence[int]) -> Iterator[np.ndarray]:
    read, step = np.full(len(codes), np.nan), -(-max(sizes) // ROUNDS)
    for size in sizes:
        while missing := size - int(np.isfinite(read).sum()):
            rows = strategy(read, min(step, missing))
            read[rows] = codes[rows]
        yield np.isfinite(read)


def one_study(split: str, outdir: str) -> pd.DataFrame:
    ours = read_table(f"{outdir}/images/{split}/labels_read.csv")
    sizes = sorted(ours.labels_read[ours.choice == "selected"])
    (pool, eyes), (test, _) = (part_of_study(outdir, split, part) for part in ("train", "test"))
    classes, codes = combinations(pool.labels)
    masks = {
        (name, size): mask
        for name, strategy in strategies(pool.inputs, len(classes)).items()
        for size, mask in zip(sizes, in_rounds(strategy, codes, sizes), strict=True)
    }
    design = Design(FrozenLearner(DEFAULT_HEAD), pool, eyes)
    called = predict_from_each(design, pool, masks, test).groupby(["stage", "run"]).predicted
    theirs = called.agg(lambda own: micro_f2(test.labels, own.to_numpy().reshape(len(test), -1)))
    theirs = theirs.rename_axis(["choice", "labels_read"]).reset_index(name="f2")
    return pd.concat([ours.assign(choice=ours.choice.map(OURS))[theirs.columns], theirs])


def main(split: str, *outdirs: str) -> None:
    found = pd.concat(one_study(split, outdir) for outdir in outdirs)
    means = found.groupby(["choice", "labels_read"], sort=False).f2.mean().reset_index()
    Path("results").mkdir(exist_ok=True)
    write_table(means, f"results/selection_{split}.csv")
    with figure(f"results/selection_{split}.png") as drawing:
        axes = drawing.subplots()
        for (choice, own), marker in zip(
            means.groupby("choice", sort=False), MARKERS, strict=False
        ):
            axes.plot(own.labels_read, own.f2, marker=marker, label=choice)
        axes.set(xlabel="Labels read", ylabel=f"Micro F2 on the {split} test part")
        drawing.legend(loc="outside right upper")
    print(means.pivot(index="choice", columns="labels_read", values="f2").round(3))


if __name__ == "__main__":
    main(*sys.argv[1:])
