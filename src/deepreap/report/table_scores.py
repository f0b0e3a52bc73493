"""Scores of the table study, as means over the outer folds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import log_loss, roc_auc_score

from deepreap.evaluation.intervals import Estimate
from deepreap.report.published import PUBLISHED, claim, is_gain, reaches
from deepreap.report.wording import with_interval

COMPARED = ("genetic", "deeper_network", "gradient_boosting", "naive_bayes", "logistic_regression")
PAPER = PUBLISHED["debrecen"]


def fold_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    """`predictions` holds the truth too, in the column `target`."""
    return pd.DataFrame(
        {
            "model": model,
            "fold": fold,
            "accuracy": (rows.predicted == rows.target).mean(),
            "auc": roc_auc_score(rows.target, rows.probability),
            "log_likelihood": -log_loss(rows.target, rows.probability.clip(1e-6, 1 - 1e-6)),
        }
        for (model, fold), rows in predictions.groupby(["model", "fold"], sort=False)
    )


def over_folds(values: Any) -> Estimate:
    """The mean and its 95% interval, widened for overlapping folds (Nadeau and Bengio, 2003)."""
    values = np.asarray(values, float)
    count, mean = len(values), values.mean()
    margin = (
        stats.t.ppf(0.975, count - 1) * values.std(ddof=1) * np.sqrt(1 / count + 1 / (count - 1))
    )
    return mean, mean - margin, mean + margin


def comparison(scores: pd.DataFrame, is_debrecen: bool) -> pd.DataFrame:
    """The paper's Table 2."""
    by_model = scores.pivot(index="fold", columns="model")
    rows = []
    for model in COMPARED:
        gap = over_folds(by_model.accuracy.genetic - by_model.accuracy[model])
        row: dict[str, Any] = {"model": model}
        for measure in ("accuracy", "auc"):
            names = (measure, f"{measure}_low", f"{measure}_high")
            row |= dict(
                zip(names, np.clip(over_folds(by_model[measure][model]), 0, 1), strict=True)
            )
        if model != "genetic":
            row |= dict(zip(("shortfall", "shortfall_low", "shortfall_high"), gap, strict=True))
        rows.append(
            row | ({"published_accuracy": PAPER["accuracy"].get(model)} if is_debrecen else {})
        )
    return pd.DataFrame(rows)


def genes_found(
    final: dict[str, Any], folds: Sequence[dict[str, Any]], is_debrecen: bool
) -> pd.DataFrame:
    """The paper's Table 1: the best genes on all rows, and within each outer fold."""
    rows = {"published": PAPER["genes"]} if is_debrecen else {}
    rows |= {"all rows": final["genes"][0]} | {
        f"fold {n}": f["genes"][0] for n, f in enumerate(folds)
    }
    table = pd.DataFrame(list(rows.values()))
    for rate in ("learning_rate", "weight_decay"):
        table[rate] = table[rate].map("{:.3g}".format, na_action="ignore")
    return pd.concat([pd.Series(list(rows), name="search"), table], axis=1)


def confusion(predictions: pd.DataFrame, is_debrecen: bool) -> pd.DataFrame:
    """The paper's Figure 7, here over all outer folds."""
    rows = []
    for model in ("genetic_5_epochs", "genetic"):
        own = predictions[predictions.model == model]
        rows.append([model, *np.bincount(2 * own.target + own.predicted, minlength=4)[::-1]])
        rows += [[f"{model}, published", *PAPER["confusion"][model]]] * is_debrecen
    counts = ["true_positive", "false_negative", "false_positive", "true_negative"]
    return pd.DataFrame(rows, columns=["model", *counts])


def summary(scores: pd.DataFrame, folds: Sequence[dict[str, Any]]) -> dict[str, Estimate]:
    by_model = scores.pivot(index="fold", columns="model")
    accuracy = by_model.accuracy
    pruned = pd.DataFrame(fold["pruned"] for fold in folds)
    inner = np.array([fold["history"][-1]["accuracy"] for fold in folds])
    per_fold = {
        "nested_accuracy": accuracy.genetic,
        "nested_auc": by_model.auc.genetic,
        "nested_log_likelihood": by_model.log_likelihood.genetic,
        "search_best_fitness": [fold["history"][-1]["fitness"] for fold in folds],
        "search_best_accuracy": inner,
        "optimism": inner - accuracy.genetic,
        "gain_from_search": accuracy.genetic - accuracy.mini_batch,
        "gain_from_mini_batches": accuracy.mini_batch - accuracy.full_batch,
        "share_pruned_by_angle": (pruned.similar + pruned.complementary) / pruned.sum(axis=1),
        "share_dead": pruned.dead / pruned.sum(axis=1),
        "gain_from_pruning": accuracy.after_pruning - accuracy.before_pruning,
        "share_of_epochs_saved": [
            1 - fold["epochs_run"] / fold["epochs_allowed"] for fold in folds
        ],
        "boosting_leads_by": accuracy.gradient_boosting - accuracy.genetic,
    }
    found = {name: over_folds(values) for name, values in per_fold.items()}
    for name, (mean, low, high) in found.items():
        if name.startswith("share") or name.endswith(("accuracy", "auc")):
            found[name] = mean, max(low, 0.0), min(high, 1.0)
    return found


def claims(found: dict[str, Estimate]) -> pd.DataFrame:
    levels = [
        ("Accuracy of the searched network", "nested_accuracy", PAPER["accuracy"]["genetic"]),
        (
            "Share of units that distinctiveness removes",
            "share_pruned_by_angle",
            PAPER["pruned_share"],
        ),
        (
            "Share of epochs that early stopping saves",
            "share_of_epochs_saved",
            PAPER["epochs_saved"],
        ),
    ]
    lead = PAPER["accuracy"]["gradient_boosting"] - PAPER["accuracy"]["genetic"]
    gains = [
        ("Searching beats fixed genes (here Table 1's)", "gain_from_search", "+0.02"),
        ("Mini-batches raise accuracy", "gain_from_mini_batches", "a gain"),
        ("Gradient boosting beats the network", "boosting_leads_by", f"{lead:+.3f}"),
    ]
    rows = [
        claim(text, f"{value:.3f}", with_interval(found[key]), reaches(found[key], value))
        for text, key, value in levels
    ]
    rows += [
        claim(text, value, with_interval(found[key], "+"), is_gain(found[key]))
        for text, key, value in gains
    ]
    cost = found["gain_from_pruning"]
    rows.append(claim("Pruning costs no accuracy", "0", with_interval(cost, "+"), reaches(cost, 0)))
    return pd.DataFrame(rows)
