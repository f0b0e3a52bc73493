"""Rank training labels by the chance that they are wrong."""

import numpy as np
import pandas as pd
from scipy.special import logit

from deepreap.cohort.dataset import Dataset, require_enough
from deepreap.cohort.splits import combinations
from deepreap.models.head import KernelRidgeHead

# The prior chance that any one label is wrong. It scales the scores and barely moves their order.
_ERROR_RATE = 0.01
_MOST_ROWS_FOR_EXPECTED = 2000


def _combination_evidence(labels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Log odds for a flip, from how common the flipped combination is against the given one.

    Each is counted among the other images, relative to what independent labels would give. So
    "normal" beside a disease is suspect, though the model takes each label alone.
    """
    distinct, codes = combinations(np.where(np.isnan(labels), probabilities > 0.5, labels))
    counts = dict(zip(map(bytes, distinct), np.bincount(codes), strict=True))
    sample = probabilities[:: len(labels) // _MOST_ROWS_FOR_EXPECTED + 1]

    def lift(vectors: np.ndarray, own: int) -> np.ndarray:
        expected = np.exp(vectors @ logit(sample).T + np.log1p(-sample).sum(1)).mean(1) * len(
            labels
        )
        seen = np.array([counts.get(bytes(vector), 0) - own for vector in vectors])
        return np.log((seen + 0.5) / (expected + 0.5))

    flipped = [lift(np.abs(distinct - flip), 0) for flip in np.eye(labels.shape[1])]
    return (np.column_stack(flipped) - lift(distinct, 1)[:, None])[codes]


def _repeat_evidence(labels: np.ndarray, against: np.ndarray, eyes: np.ndarray) -> np.ndarray:
    """Log odds for a flip, from how other photographs of the same eye were labelled."""
    sums = pd.DataFrame(labels).groupby(eyes)
    others = sums.transform("count").to_numpy() - 1
    positives = sums.transform("sum").to_numpy() - labels
    has_repeat = (others > 0) & ~np.isnan(labels)
    share = np.where(has_repeat, positives / np.maximum(others, 1), 0)
    # How often a repeat is positive when this photograph is, and when it is not.
    rates = [
        ((share * (labels == v)).sum(0) + 1) / ((has_repeat & (labels == v)).sum(0) + 2)
        for v in (1, 0)
    ]
    for_positive = share * np.log(rates[0] / rates[1]) + (1 - share) * np.log(
        (1 - rates[0]) / (1 - rates[1])
    )
    return np.where(has_repeat, against * for_positive, 0)


def _finding_blame(labels: np.ndarray, probabilities: np.ndarray, eyes: np.ndarray) -> np.ndarray:
    against = 1 - 2 * labels
    odds = logit(_ERROR_RATE) + against * logit(probabilities)
    odds += _combination_evidence(labels, probabilities) + _repeat_evidence(labels, against, eyes)
    # One wrong label explains an odd combination, so an image's labels compete for the blame.
    return np.exp(odds) / (1 + np.nansum(np.exp(odds), axis=1, keepdims=True))


def _value_blame(labels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """For a class or a grade, only the value that was given can be wrong, and any other be right."""
    if_wrong = _ERROR_RATE * (1 - probabilities) / (labels.shape[1] - 1)
    return np.where(labels == 1, if_wrong / (if_wrong + (1 - _ERROR_RATE) * probabilities), np.nan)


def rank_labels(images: Dataset, probabilities: np.ndarray) -> pd.DataFrame:
    """`probabilities` must come from models that did not see the image's group."""
    labels, probabilities = images.labels, probabilities.clip(1e-4, 1 - 1e-4)
    blame, findings = np.full(labels.shape, np.nan), []
    for target, own, _ in images.targets.columns():
        if target.has_threshold:
            findings.append(own.start)
        else:
            blame[:, own] = _value_blame(labels[:, own], probabilities[:, own])
    if findings:
        own_labels = np.ascontiguousarray(labels[:, findings])
        blame[:, findings] = _finding_blame(own_labels, probabilities[:, findings], images.eyes)
    # A patient's label is not wrong for standing on a healthy fellow eye.
    blame[np.isnan(images.targets.scored_labels(labels, probabilities, images.groups))] = np.nan
    rows, columns = np.nonzero(~np.isnan(blame))
    table = pd.DataFrame(
        {
            "image": images.names[rows],
            "label": np.array(images.targets.labels)[columns],
            "given": labels[rows, columns].astype(int),
            "score": blame[rows, columns],
        }
    )
    return table.sort_values("score", ascending=False, kind="stable")


def suspect_labels(head: KernelRidgeHead, images: Dataset) -> pd.DataFrame:
    """Every label of `images`, the likeliest to be wrong first."""
    require_enough(images.groups)
    fitted = head.fit(images.inputs, images.labels, images.groups, targets=images.targets)
    return rank_labels(images, fitted.left_out_)
