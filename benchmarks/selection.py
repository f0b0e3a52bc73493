"""What the grading page's choice of images gains, beside a random one and scikit-activeml's.

    python -m benchmarks.selection STUDY.yaml... [--validation]

The study's labels stand in for the grader. Every choice takes one image of each eye before a
second, and trains the same head with the same unlabelled repeats. A seed moves the split, unless
the study gives one, and the first images. `--validation` scores a fifth of the training part
instead of the test part: use that to choose a default. It writes results/selection.csv and .png.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from skactiveml.pool import MaxHerding
from sklearn.metrics import roc_auc_score

import deepreap
from deepreap.cohort.dataset import Dataset
from deepreap.cohort.splits import group_folds
from deepreap.io.files import write_table
from deepreap.labelling.selection import (
    SMALLEST_ROUND,
    Strategy,
    own_strategy,
    random_order,
    select_in_rounds,
)
from deepreap.metrics import micro_f2
from deepreap.models.frozen import closed_form_head
from deepreap.models.kernel_model import scores_together
from deepreap.models.shared_kernel import SharedKernel, standardisation
from deepreap.report.style import MARKERS, figure, save_figure
from deepreap.seeds import generator

SIZES = (50, 100, 150, 200, 300, 350, 450, 600)
FOLDS = 5
RANDOM_DRAWS = 3
RAREST = 4


def with_start(strategy: Strategy, first: np.ndarray) -> Strategy:
    """The page deals a few images at random before its model is ready."""
    return lambda labels, count: first if np.isnan(labels).all() else strategy(labels, count)


def max_herding(
    kernel: SharedKernel, pool: Dataset, count: int, seed: int
) -> dict[str, np.ndarray]:
    """In two forms, among one image of each eye. It reads no label, so one order serves all sizes."""
    rows = random_order(pool.eyes, generator(seed, "herding"))[: len(set(pool.eyes))]
    centre, scale = standardisation(pool.inputs)
    # Points whose inner products are the head's own kernel.
    spreads, axes = np.linalg.eigh(kernel.matrix[np.ix_(rows, rows)])
    forms = {
        "MaxHerding": (
            MaxHerding(metric_dict={"gamma": 1.0}, random_state=seed),
            (pool.inputs[rows] - centre) * scale,
        ),
        "MaxHerding, our kernel": (
            MaxHerding(normalize_samples=False, metric="linear", random_state=seed),
            axes * np.sqrt(spreads.clip(0)),
        ),
    }
    unknown = np.full(len(rows), np.nan)
    return {
        name: rows[peer.query(points, unknown, batch_size=count)]
        for name, (peer, points) in forms.items()
    }


def choices(
    kernel: SharedKernel, pool: Dataset, sizes: list[int], seed: int
) -> Iterator[tuple[str, np.ndarray]]:
    """Each choice's mask of labelled images, at each size."""
    orders = [random_order(pool.eyes, generator(seed, "unchosen", n)) for n in range(RANDOM_DRAWS)]
    ours = with_start(own_strategy(kernel, pool.targets), orders[0][:SMALLEST_ROUND])
    yield from (("Ours", mask) for mask in select_in_rounds(ours, pool.labels, sizes, growth=0))
    named = list(max_herding(kernel, pool, max(sizes), seed).items())
    for name, order in named + [("Random", order) for order in orders]:
        yield from ((name, np.isin(np.arange(len(pool)), order[:size])) for size in sizes)


def measure(pool: Dataset, scored: Dataset, kernel: SharedKernel, seed: int) -> pd.DataFrame:
    sizes = [size for size in SIZES if size <= len(set(pool.eyes))]
    names, masks = zip(*choices(kernel, pool, sizes, seed), strict=True)
    models = [kernel.fit(np.where(m[:, None], pool.labels, np.nan), pool.targets) for m in masks]
    diseases = np.flatnonzero(pool.targets.pathologies())
    rare = diseases[np.argsort(np.nansum(pool.labels[:, diseases], 0), kind="stable")[:RAREST]]
    has_both = np.ptp(scored.labels, axis=0) > 0
    rows = []
    for name, mask, model, scores in zip(
        names, masks, models, scores_together(models, scored.inputs), strict=True
    ):
        chances, truth = model.decisions.probabilities(scores), scored.labels
        rows.append(
            {
                "choice": name,
                "labels": mask.sum(),
                "macro_auroc": roc_auc_score(truth[:, has_both], chances[:, has_both]),
                "micro_f2": micro_f2(truth, model.decisions.calls(scores)),
                "brier": np.mean((chances - truth) ** 2),
                "rare_cases": np.nansum(pool.labels[mask][:, rare]),
                # Of the rarest diseases in the scored part: 1 if the model is calibrated.
                "expected_over_found": chances[:, rare].sum() / truth[:, rare].sum(),
            }
        )
    return pd.DataFrame(rows).assign(seed=seed)


def one_study(settings: dict[str, Any], seeds: int, on_validation: bool) -> pd.DataFrame:
    model, cohort = deepreap.Classifier(**settings), deepreap.read_cohort(**settings)
    head, tables = closed_form_head(model.settings), []
    for seed in range(seeds):
        training, test = cohort.split(model.settings.test_fraction, 0 if on_validation else seed)
        pool = model.encode(training.subset(training.labelled.index))
        if on_validation:
            rng = generator(seed // FOLDS, "selection folds")
            is_held = group_folds(pool.labels, pool.groups, FOLDS, rng) == seed % FOLDS
            pool, scored = pool[~is_held], pool[is_held]
        else:
            scored = model.encode(test)
        scored = scored[~np.isnan(scored.labels).any(1)]
        kernel = head.kernel(pool.inputs, pool.groups, pool.eyes)
        tables.append(measure(pool, scored, kernel, seed))
    return pd.concat(tables)


def draw(found: pd.DataFrame, path: str) -> None:
    studies = found.groupby("study", sort=False)
    with figure(height=5) as drawing:
        panels = drawing.subplots(-(-len(studies) // 2), min(2, len(studies)), squeeze=False)
        for axes, (study, own) in zip(panels.flat, studies, strict=False):
            for (choice, runs), marker in zip(
                own.groupby("choice", sort=False), MARKERS, strict=False
            ):
                axes.plot(
                    runs.groupby("labels").macro_auroc.mean(), marker=marker, ms=4, label=choice
                )
            axes.set(title=study, xlabel="Labels", ylabel="Macro AUROC")
        drawing.legend(handles=panels[0, 0].lines, loc="outside lower center", ncols=4)
    save_figure(drawing, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--validation", action="store_true")
    arguments = parser.parse_args()
    found = pd.concat(
        one_study(yaml.safe_load(study.read_text()), arguments.seeds, arguments.validation).assign(
            study=study.stem
        )
        for study in arguments.studies
    )
    Path("results").mkdir(exist_ok=True)
    write_table(found, "results/selection.csv")
    draw(found, "results/selection.png")
    for name in ("macro_auroc", "micro_f2", "brier", "rare_cases", "expected_over_found"):
        means = found.pivot_table(name, ["study", "choice"], "labels", sort=False)
        print(f"\n{name}\n{means.round(3).to_string()}")


if __name__ == "__main__":
    main()
