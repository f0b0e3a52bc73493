"""One label's clinical measures and calibration, with 95% intervals that resample patients."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import logit

from deepreap.cohort.targets import Targets
from deepreap.evaluation.intervals import FEWER_RESAMPLES, as_columns, interval, resampled_weights
from deepreap.metrics import ratio
from deepreap.models.decisions import logistic_line
from deepreap.settings.report import Report

# A 95% interval of a normal distribution reaches this many standard errors either side.
_Z = 1.959964
_LEAST_TO_RESAMPLE = 5
OF_CALLS = ("sensitivity", "specificity", "ppv", "npv")
ALL_MEASURES = ("auroc", "average_precision", *OF_CALLS, "brier", "calibration_slope")


def weighted_ranking(
    truth: np.ndarray, probability: np.ndarray, weights: np.ndarray
) -> dict[str, np.ndarray]:
    """AUROC and average precision, for each row of `weights`."""
    order = np.argsort(-probability, kind="stable")
    ties = np.flatnonzero(np.diff(probability[order], prepend=np.inf))
    positives, negatives = (
        np.add.reduceat((weights * (truth == t))[:, order], ties, axis=1) for t in (1, 0)
    )
    found, alarms = positives.cumsum(1), negatives.cumsum(1)
    all_positives, all_negatives = found[:, -1], alarms[:, -1]
    return {
        "auroc": ratio((negatives * (found - positives / 2)).sum(1), all_positives * all_negatives),
        "average_precision": ratio(
            np.nansum(positives * ratio(found, found + alarms), 1), all_positives
        ),
    }


def _weighted_slope(truth: np.ndarray, probability: np.ndarray, weights: np.ndarray) -> np.ndarray:
    odds = logit(probability.clip(1e-6, 1 - 1e-6))
    if 0 < truth.sum() < len(truth) and np.ptp(odds) > 0:
        return logistic_line(odds, truth, weights)[:, 0]
    return np.full(len(weights), np.nan)


def weighted_measures(
    truth: np.ndarray,
    probability: np.ndarray,
    predicted: np.ndarray,
    weights: np.ndarray,
    wanted: Sequence[str] = ALL_MEASURES,
) -> dict[str, np.ndarray]:
    """Each wanted measure, for each row of `weights`."""
    tp, fp, fn, tn = (
        weights @ ((truth == t) & (predicted == p)) for t, p in ((1, 1), (0, 1), (1, 0), (0, 0))
    )
    found = {
        "sensitivity": ratio(tp, tp + fn),
        "specificity": ratio(tn, tn + fp),
        "ppv": ratio(tp, tp + fp),
        "npv": ratio(tn, tn + fn),
        "brier": ratio(weights @ (probability - truth) ** 2, weights.sum(1)),
    }
    if {"auroc", "average_precision"} & set(wanted):
        found |= weighted_ranking(truth, probability, weights)
    if "calibration_slope" in wanted:
        found["calibration_slope"] = _weighted_slope(truth, probability, weights)
    return {name: found[name] for name in wanted}


def by_chance(truth: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """What a model gets that ignores the picture: it knows the prevalence, and calls as often."""
    prevalence, called = truth.mean(), predicted.mean()
    return {
        "auroc": 0.5,
        "average_precision": prevalence,
        "sensitivity": called,
        "specificity": 1 - called,
        "ppv": prevalence,
        "npv": 1 - prevalence,
        "brier": prevalence * (1 - prevalence),
    }


def net_benefit(truth: np.ndarray, probability: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Vickers and Elkin's: hits less false alarms at each threshold's odds, for each image."""
    called = probability >= thresholds[:, None]
    return (called @ truth - called @ (1 - truth) * thresholds / (1 - thresholds)) / len(truth)


def wilson(share: float, count: float) -> tuple[float, float]:
    middle = share + _Z**2 / (2 * count)
    margin = _Z * np.sqrt(share * (1 - share) / count + _Z**2 / (4 * count**2))
    low, high = np.clip((middle + np.array([-margin, margin])) / (1 + _Z**2 / count), 0, 1)
    return low, high


def _variance(resampled: np.ndarray) -> float:
    known = resampled[~np.isnan(resampled)]
    return known.var() if len(known) else np.nan


def _share_interval(share: float, resampled: np.ndarray, patients: int) -> tuple[float, float]:
    """Wilson's interval, for as many independent cases as the resamples' variance implies.

    Percentiles of resamples are too narrow near 0 and 1, and have no width at all there. Then
    each of the `patients` behind the share counts as one case, as it does if they are too few for
    resamples to show how they vary.
    """
    if np.isnan(share):
        return np.nan, np.nan
    variance = _variance(resampled)
    is_resampled = variance > 1e-12 and patients >= _LEAST_TO_RESAMPLE
    return wilson(share, share * (1 - share) / variance if is_resampled else patients)


def label_measures(
    truth: np.ndarray,
    probability: np.ndarray,
    predicted: np.ndarray,
    groups: np.ndarray,
    seed: int,
    wanted: Sequence[str] = ALL_MEASURES,
) -> dict[str, float]:
    """The counts, and each measure with `_low`, `_high` and, where there is one, `_chance`."""
    counted = {"tp": (1, 1), "fp": (0, 1), "fn": (1, 0), "tn": (0, 0)}
    row: dict[str, float] = {"images": len(truth), "positives": int(truth.sum())}
    row |= {name: int(((truth == t) & (predicted == p)).sum()) for name, (t, p) in counted.items()}
    blocks = [
        weighted_measures(truth, probability, predicted, weights.astype(float), wanted)
        for weights in resampled_weights(groups, np.random.default_rng(seed), FEWER_RESAMPLES)
    ]
    chance = by_chance(truth, predicted)
    behind = {"specificity": truth == 0, "ppv": predicted == 1, "npv": predicted == 0}
    behind["auroc"] = truth == (truth.mean() <= 0.5)
    for name, (value,) in weighted_measures(
        truth, probability, predicted, np.ones((1, len(truth))), wanted
    ).items():
        resampled = np.concatenate([block[name] for block in blocks])
        if name == "brier":
            low, high = interval(resampled)
        elif name == "calibration_slope":
            # A fitted slope is biased upwards, and percentiles of resamples would double that.
            low, high = value + np.array([-_Z, _Z]) * _variance(resampled) ** 0.5
        else:
            low, high = _share_interval(
                value, resampled, len(set(groups[behind.get(name, truth == 1)]))
            )
        row |= as_columns(name, (value, low, high))
        if name in chance:
            row[f"{name}_chance"] = np.nan if np.isnan(value) else chance[name]
    return row


def with_truth(
    predictions: pd.DataFrame, labels: pd.DataFrame, groups: pd.Series, targets: Targets
) -> pd.DataFrame:
    """Add `truth` and `group` to one model's predictions, and drop the rows that are not scored."""
    predictions = predictions[predictions.label.isin(targets.labels)]
    rows, images = pd.factorize(predictions.image)
    columns = pd.Index(targets.labels).get_indexer(predictions.label)
    probabilities = np.zeros((len(images), len(targets.labels)))
    probabilities[rows, columns] = predictions.probability
    known = labels.reindex(images, columns=targets.labels).to_numpy(float)
    truth = targets.scored_labels(known, probabilities, groups[images].to_numpy())[rows, columns]
    return predictions.assign(truth=truth, group=predictions.image.map(groups)).dropna(
        subset="truth"
    )


def columns_of(scored: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`truth`, `probability` and `predicted`."""
    truth, probability, predicted = scored[["truth", "probability", "predicted"]].to_numpy(float).T
    return truth, probability, predicted


def fewest_patients(scored: pd.DataFrame) -> int:
    """Of one label: the patients with it or those without it, whichever are fewer."""
    return min(scored.group[scored.truth == value].nunique() for value in (0, 1))


def clinical_table(scored: pd.DataFrame, settings: Report, seed: int) -> pd.DataFrame:
    """A row for each label of `scored`, which comes from `with_truth`.

    `more_labels` is how many more random images would narrow sensitivity's interval to the width
    that the settings name.
    """
    least_cases, width, rows = settings.least_cases, settings.interval_width, []
    for label, own in scored.groupby("label", sort=False):
        row = label_measures(*columns_of(own), own.group.to_numpy(), seed)
        fewest = fewest_patients(own)
        # An interval's width falls with the square root of the sample.
        needed = len(own) * ((row["sensitivity_high"] - row["sensitivity_low"]) / width) ** 2
        needed = np.maximum(needed, len(own) * least_cases / fewest if fewest else np.nan)
        rows.append(
            {
                "label": label,
                **row,
                "too_few_cases": fewest < least_cases,
                "more_labels": np.ceil(np.maximum(needed - len(own), 0)),
            }
        )
    if not rows:
        return pd.DataFrame(columns=["label"])
    return pd.DataFrame(rows).astype({"more_labels": "Int64"})
