"""Who is in the study, as counts. No table here singles out a patient."""

from collections.abc import Callable, Mapping
from typing import Any

import cv2
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.identifying import patients_and_eyes
from deepreap.cohort.inspection import photographs_in
from deepreap.cohort.targets import Targets
from deepreap.io.photograph import Photograph
from deepreap.models.head import KernelRidgeHead
from deepreap.report.flow import flow_diagram, flow_table
from deepreap.report.participants import participant_table, shareable_levels


def parts_by_site(split: pd.DataFrame, sites: pd.Series, patients: pd.Series) -> pd.DataFrame:
    table = split.assign(site=split.image.map(sites), patient=split.image.map(patients))
    return (
        table.groupby(["part", "site"])
        .agg(patients=("patient", "nunique"), images=("image", "size"))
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
        "targets": cohort.targets.records(),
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
    readable: Callable[[str], str],
) -> dict[str, Any]:
    """The report's tables of who is in the study. The first of `splits` is the headline."""
    groups, labels, split = cohort.photographs.group, cohort.labelled, next(iter(splits.values()))
    sites, combinations = (
        shareable_levels(cohort.photographs.site, groups, are_names=True).astype(str),
        combination_counts(labels),
    )
    training = labels.loc[split.image[split.part == "train"]]
    if sites.nunique() > 1:
        training = training.join(pd.get_dummies(sites[training.index], "site", ": ", dtype=float))
    pictures = map(picture_of, photographs_in(cohort.subset(training.index)))
    small = [cv2.resize(each, (4, 4), interpolation=cv2.INTER_AREA).ravel() for each in pictures]
    patients = patients_and_eyes(cohort.photographs).patient
    apart = {"for training, but of a test patient": len(cohort) - len(split)}
    flow = flow_table({**checked, "excluded": checked["excluded"] | apart}, split, patients)
    parts = {
        name: pd.Index(split.image[split.part == part])
        for name, part in (("training part", "train"), ("test part", "test"))
    }
    return {
        "flow": flow,
        "flow_diagram": flow_diagram(flow),
        "participants": participant_table(cohort, parts, readable),
        "parts": parts_by_site(split, sites, patients),
        "label_counts": label_counts(labels),
        "combinations": combinations,
        "thumbnails": thumbnail_auroc(
            np.array(small, np.float32), training, groups[training.index].to_numpy()
        ),
        "counts": _counts(cohort, splits, len(combinations)),
    }
