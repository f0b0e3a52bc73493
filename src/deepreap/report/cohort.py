"""Who is in the study, as counts. No table here singles out a patient."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from deepreap.cohort.dataset import Images
from deepreap.io.sheets import is_number
from deepreap.metrics import MEASURES, interval, outcomes, resampled_scores, scores
from deepreap.models.frozen import FrozenLearner

# A level that fewer patients share might name one of them.
LEAST_PATIENTS = 5
_MOST_NUMERIC_LEVELS = 6


def shareable_levels(values: pd.Series, groups: pd.Series) -> pd.Series:
    """Numbers in three bands, and rare values pooled."""
    given = values.dropna()
    if given.nunique() > _MOST_NUMERIC_LEVELS and given.map(is_number).all():
        numbers = given.str.replace(",", ".").astype(float)
        low, high = (float(f"{cut:.2g}") for cut in numbers.quantile([1 / 3, 2 / 3]))
        bands = [f"less than {low:g}", f"from {low:g} to under {high:g}"]
        given = pd.Series(
            np.select([numbers < low, numbers < high], bands, f"{high:g} or more"), given.index
        )
    patients = groups[given.index].groupby(given).transform("nunique")
    return (
        given.where(patients >= LEAST_PATIENTS, "other (rare values)")
        .reindex(values.index)
        .fillna("not given")
    )


def flow(data: Mapping[str, Any], analysed: int, split: pd.DataFrame) -> pd.DataFrame:
    parts = split.part.value_counts()
    rows = [
        ("Named in the sheet, with no file", data["named_without_file"]),
        ("Image files", data["files"]),
    ]
    rows += [
        (f"Left out: {kind}", data["excluded"].get(kind, 0))
        for kind in ("unreadable", "conflicting", "ungradable")
    ]
    rows += [
        ("Left out: for training, but of a test patient", analysed - len(split)),
        ("Analysed", len(split)),
    ]
    rows += [(f"Of these, {part}", parts.get(part, 0)) for part in ("train", "test", "unlabelled")]
    return pd.DataFrame(rows, columns=["step", "images"])


def parts_by_site(split: pd.DataFrame, sites: pd.Series, groups: pd.Series) -> pd.DataFrame:
    table = split.assign(site=split.image.map(sites), group=split.image.map(groups))
    return (
        table.groupby(["part", "site"])
        .agg(patients=("group", "nunique"), images=("image", "size"))
        .reset_index()
    )


def label_counts(labels: pd.DataFrame) -> pd.DataFrame:
    counts = {
        "positive": labels.eq(1).sum(),
        "negative": labels.eq(0).sum(),
        "unknown": labels.isna().sum(),
    }
    return pd.DataFrame(counts).rename_axis("label").reset_index()


def combination_counts(labels: pd.DataFrame) -> pd.DataFrame:
    names = [" + ".join(labels.columns[row]) or "(none)" for row in labels.eq(1).to_numpy()]
    return pd.Series(names).value_counts().rename_axis("combination").reset_index(name="images")


def thumbnail_auroc(thumbnails: np.ndarray, targets: pd.DataFrame, groups: np.ndarray) -> pd.Series:
    """What 4×4 pixels alone predict for patients that were left out: colour and framing, no lesion."""
    images = Images(
        targets.index.to_numpy(), thumbnails, targets.to_numpy(float), groups, tuple(targets)
    )
    left_out = FrozenLearner({"gamma": 0.5, "penalty": 1.0}).fit(images).left_out
    found = {}
    for (name, truth), score in zip(targets.items(), left_out.T, strict=True):
        known = truth.notna().to_numpy()
        found[name] = roc_auc_score(truth[known], score[known]) if truth.nunique() == 2 else np.nan
    return pd.Series(found, dtype=float)


def scores_by_level(scored: pd.DataFrame, levels: pd.Series, seed: int) -> pd.DataFrame:
    """Micro scores within each level. `scored` comes from `with_truth`, and `levels` is by image."""
    rows = []
    for level, own in scored.groupby(scored.image.map(levels)):
        counts = outcomes(own.truth.to_numpy(), own.predicted.to_numpy())
        resampled = resampled_scores(counts[:, None], own.group.to_numpy(), seed)
        row = {"level": level, "patients": own.group.nunique(), "images": own.image.nunique()}
        for name in MEASURES:
            bounds = interval(resampled[name])
            row |= {
                name: scores(counts.sum(0))[name],
                f"{name}_low": bounds[0],
                f"{name}_high": bounds[1],
            }
        rows.append(row)
    return pd.DataFrame(rows)
