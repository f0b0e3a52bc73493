"""Who is in the study, as counts. No table here singles out a patient."""

from collections.abc import Callable, Mapping
from typing import Any

import cv2
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.inspection import photographs_in
from deepreap.cohort.targets import Targets
from deepreap.io.cells import is_number
from deepreap.io.photograph import Photograph
from deepreap.models.head import KernelRidgeHead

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
        ("Other files, passed over", data["passed_over"]),
        ("Image files", data["files"]),
    ]
    rows += [
        (f"Left out: {kind}", data["excluded"].get(kind, 0))
        for kind in dict.fromkeys(["unreadable", "conflicting", "ungradable", *data["excluded"]])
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


def thumbnail_auroc(
    thumbnails: np.ndarray, labels: pd.DataFrame, groups: np.ndarray
) -> pd.DataFrame:
    """What 4×4 pixels alone predict for patients that were left out: colour and framing, no lesion."""
    kernel = KernelRidgeHead(gamma=0.5, penalty=1.0).kernel(thumbnails, groups)
    left_out = kernel.fit(labels.to_numpy(float), Targets.findings(labels)).left_out
    rows = []
    for (name, truth), score in zip(labels.items(), left_out.T, strict=True):
        known, has_both = truth.notna().to_numpy(), truth.nunique() == 2
        rows.append((name, roc_auc_score(truth[known], score[known]) if has_both else np.nan))
    return pd.DataFrame(rows, columns=["label", "auroc"])


def _counts(
    cohort: Cohort, splits: Mapping[str, pd.DataFrame], combinations: int
) -> dict[str, Any]:
    photographs, labelled = cohort.photographs, cohort.photographs.loc[cohort.labelled.index]

    def share_of_test_eyes_in_training(split: pd.DataFrame) -> float:
        test, train = (
            photographs.eye[split.image[split.part == part]] for part in ("test", "train")
        )
        return test.isin(train).mean()

    return {
        "labelled": len(labelled),
        "combinations": combinations,
        "kinds": sorted({target.kind for target in cohort.targets}),
        "by_patient": [target.name for target in cohort.targets if target.by_patient],
        "eyes": labelled.eye.nunique(),
        "groups": labelled.group.nunique(),
        "repeats": labelled.eye.duplicated(keep=False).sum(),
        "largest_group": photographs.group.value_counts().max(),
        "test_eyes_in_training": {
            name: share_of_test_eyes_in_training(split) for name, split in splits.items()
        },
    }


def describe_cohort(
    cohort: Cohort,
    checked: Mapping[str, Any],
    splits: Mapping[str, pd.DataFrame],
    picture_of: Callable[[Photograph], np.ndarray],
) -> dict[str, Any]:
    """The report's tables of who is in the study. The first of `splits` is the headline."""
    groups, labels, split = cohort.photographs.group, cohort.labelled, next(iter(splits.values()))
    sites, combinations = (
        shareable_levels(cohort.photographs.site, groups),
        combination_counts(labels),
    )
    training = labels.loc[split.image[split.part == "train"]]
    if sites.nunique() > 1:
        training = training.join(pd.get_dummies(sites[training.index], "site", ": ", dtype=float))
    pictures = map(picture_of, photographs_in(cohort.subset(training.index)))
    small = [cv2.resize(each, (4, 4), interpolation=cv2.INTER_AREA).ravel() for each in pictures]
    return {
        "flow": flow(checked, len(cohort), split),
        "parts": parts_by_site(split, sites, groups),
        "label_counts": label_counts(labels),
        "combinations": combinations,
        "thumbnails": thumbnail_auroc(
            np.array(small, np.float32), training, groups[training.index].to_numpy()
        ),
        "counts": _counts(cohort, splits, len(combinations)),
    }
